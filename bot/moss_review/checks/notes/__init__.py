"""What the team wrote down about the code being changed."""
