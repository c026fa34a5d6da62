"""What the queries share. Every module beside this folder is one query."""
