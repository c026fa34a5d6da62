"""The habits that code shows, learned by counting."""
