"""Who may change things: the local owner, sign-in links and API tokens."""
