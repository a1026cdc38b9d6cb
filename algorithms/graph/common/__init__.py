"""What the algorithms for graphs share."""
