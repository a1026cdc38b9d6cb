"""What the two tasks on tables with a class column share. It is no task itself."""
