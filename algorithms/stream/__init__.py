"""Algorithms that release a running total, or a window's sum, after each step of a stream."""
