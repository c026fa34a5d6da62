"""From names to symbols: the resolver, inheritance, and whether arguments fit."""
