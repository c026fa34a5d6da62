"""Runs bandit and semgrep."""
