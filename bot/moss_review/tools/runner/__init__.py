"""Runs a project's own tests, with pytest or Django's runner, in a scratch copy."""
