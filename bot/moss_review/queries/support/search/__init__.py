"""Finds symbols by their words and by their meaning."""
