"""The one judge of links, and what is read from it: liveness and test reach."""
