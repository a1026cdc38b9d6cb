"""From a user's data and options to a plan. Every way in shares this, and none of it is Django."""
