"""Vectors for text: the model that computes them, and the cache that keeps them."""
