"""Runs the rules, and turns their claims into a report."""
