"""The rules. A check is a folder, and a rule is one function in one file of it."""
