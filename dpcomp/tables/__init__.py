"""Reading tables and turning their columns into histograms."""
