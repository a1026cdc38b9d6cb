"""What was asked for, what is still owed, and what was measured."""
