"""Control flow within a function, and what rests on it: guards and taint."""
