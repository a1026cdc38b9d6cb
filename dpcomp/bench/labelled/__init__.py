"""What the tasks on labelled records share."""
