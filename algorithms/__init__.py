"""The contestants. They release data; they never score themselves."""
