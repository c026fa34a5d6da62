"""Gitea and Forgejo, which share an API, and whose jobs imitate those of GitHub Actions."""
