"""Neighbouring tables, and the statistics that may tell them apart."""
