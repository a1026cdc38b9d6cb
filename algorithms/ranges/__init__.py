"""Algorithms that release a histogram for range queries, one to a file."""
