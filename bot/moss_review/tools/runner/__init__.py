"""Runs a project's own pytest in a scratch copy."""
