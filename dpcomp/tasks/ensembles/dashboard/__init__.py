"""The form and the pages of an experiment."""
