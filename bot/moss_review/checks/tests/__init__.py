"""Whether tests reach the change, and whether the change weakens them."""
