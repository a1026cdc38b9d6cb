"""The papers' experiments, run again, with their figures beside ours."""
