"""Algorithms for a graph's degrees and counts, under edge and node privacy."""
