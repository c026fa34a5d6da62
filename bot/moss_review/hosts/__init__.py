"""Posts a report to GitHub or GitLab."""
