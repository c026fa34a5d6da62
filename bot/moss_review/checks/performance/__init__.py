"""Slow library calls in places that multiply their cost."""
