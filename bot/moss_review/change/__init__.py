"""What a change did: its symbols, moves and drift, gathered in a `Review`."""
