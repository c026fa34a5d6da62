"""Snapshots of a tree: facts by blob and a word table, cached in SQLite and filled on demand."""
