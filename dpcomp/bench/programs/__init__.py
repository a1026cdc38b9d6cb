"""Algorithms that come as programs: their files, their processes and the messages they exchange."""
