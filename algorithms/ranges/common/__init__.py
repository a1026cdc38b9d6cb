"""What range-query algorithms share: their contract, queries, blocks and trees."""
