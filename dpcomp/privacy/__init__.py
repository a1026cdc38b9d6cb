"""What privacy means here: guarantees, neighbours, budgets and noise. It depends on nothing."""
