"""Text and code that a change left behind, and copies of code."""
