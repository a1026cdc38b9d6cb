"""What the algorithms for streams share."""
