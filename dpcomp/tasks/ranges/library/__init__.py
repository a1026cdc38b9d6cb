"""Workloads that users share, and synthetic histograms that they design."""
