"""Reads source files. Each language is one folder that lowers its syntax to shared facts."""
