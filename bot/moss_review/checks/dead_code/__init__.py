"""Code that the change adds or leaves with nothing to use it."""
