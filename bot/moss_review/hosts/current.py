"""Tells the hosts apart, and imports only the client library that is needed."""

import os

from moss_review.hosts.job import Job
from moss_review.model.errors import ReviewError


def current_job() -> Job:
    if os.getenv("GITLAB_CI") or os.getenv("CI_MERGE_REQUEST_IID"):
        from moss_review.hosts.gitlab.job import gitlab_job

        return gitlab_job()
    # These set GitHub's variables too.
    if os.getenv("GITEA_ACTIONS") or os.getenv("FORGEJO_ACTIONS"):
        from moss_review.hosts.gitea.job import GiteaJob

        return GiteaJob()
    if os.getenv("GITHUB_ACTIONS") or os.getenv("GITHUB_EVENT_PATH"):
        from moss_review.hosts.github.job import GitHubJob

        return GitHubJob()
    raise ReviewError(
        "This is not a job of GitHub, GitLab, Gitea or Forgejo. "
        "Elsewhere, run `moss-review --base BRANCH --format markdown`."
    )
