"""The long tail: languages whose functions and classes are read, each from one table of its grammar's names."""
