"""The built-in tasks, one to a folder. Shared code reaches them through entry points alone."""
