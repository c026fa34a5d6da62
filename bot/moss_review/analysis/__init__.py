"""What the facts mean: changed symbols, resolved calls, reach and liveness."""
