"""Range queries in the explorer, which computes what a view lacks."""
