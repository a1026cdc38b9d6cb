"""The `dpcomp` command."""
