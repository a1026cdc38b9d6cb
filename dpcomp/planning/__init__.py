"""From what a user asks for to a plan of trials, the same for every way in."""
