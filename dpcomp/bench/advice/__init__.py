"""Finding the least epsilon, or the fewest records, at which an algorithm meets a target."""
