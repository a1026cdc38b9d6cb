"""Private publishers: each turns labelled records into a generalised table of noisy counts."""
