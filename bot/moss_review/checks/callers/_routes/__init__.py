"""What `broken-link` says of routes, beyond a lost name."""
