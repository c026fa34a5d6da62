"""GitLab: the pipeline and the API."""
