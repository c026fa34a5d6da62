"""Which tests reach a symbol. `search.Reach` is the way in."""
