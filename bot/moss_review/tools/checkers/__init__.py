"""ty and ruff, run as witnesses on a scratch copy of a few files."""
