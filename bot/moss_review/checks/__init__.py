"""The rules. A check is a folder with an `introduction.md`, and a rule is one function in one file of it."""
