"""Real releases. `docs/releasing.md` says what to check in each file, and in which order."""
