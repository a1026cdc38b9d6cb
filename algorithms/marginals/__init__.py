"""Algorithms that release a table's marginals, or synthetic rows."""
