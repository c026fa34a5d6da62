"""What all web frameworks share: paths, the table of routes, and the requests that are made of it."""
