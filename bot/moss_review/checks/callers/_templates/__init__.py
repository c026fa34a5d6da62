"""The parts of `broken-template`: one module for each sort of thing that a template can lose."""
