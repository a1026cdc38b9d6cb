"""The search for the lowest level of privacy that meets a target, for any task."""
