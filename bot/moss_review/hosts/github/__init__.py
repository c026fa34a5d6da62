"""GitHub: the Actions job, the API and the runner."""
