"""What the change does to the code that depends on it."""
