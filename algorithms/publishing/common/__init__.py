"""What the publishers share."""
