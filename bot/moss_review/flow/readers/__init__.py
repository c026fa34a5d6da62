"""Turns each grammar's syntax tree into the shared one of `flow/tree.py`."""
