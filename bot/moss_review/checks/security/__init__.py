"""What the change made unsafe."""
