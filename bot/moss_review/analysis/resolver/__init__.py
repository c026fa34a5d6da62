"""Says what a name or an expression stands for. One resolver serves every language, through its hooks."""
