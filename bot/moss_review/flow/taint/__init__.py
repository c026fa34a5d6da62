"""Follows request data through Python functions, by interpreting them on abstract values."""
