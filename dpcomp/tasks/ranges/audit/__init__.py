"""Neighbouring histograms, and the statistics that may tell them apart."""
