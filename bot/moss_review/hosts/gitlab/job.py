"""A job in a merge request's pipeline, as its variables describe it."""

import os

from moss_review.hosts.checkout import Checkout
from moss_review.hosts.gitlab.merge_request import MergeRequest
from moss_review.hosts.job import Job, commit_id, run_number, take_token, variable
from moss_review.model.errors import ReviewError


class GitLabJob(Job):
    host = "gitlab"
    remedy_for_denial = "GITLAB_TOKEN needs the `api` scope and the Developer role, and must not have expired."

    def __init__(self) -> None:
        if not _request("IID"):
            raise ReviewError(
                "This pipeline belongs to no merge request. "
                'Give the job the rule `if: $CI_PIPELINE_SOURCE == "merge_request_event"`.'
            )
        self._token = take_token("GITLAB_TOKEN")
        self._server = variable("CI_SERVER_URL").rstrip("/")
        path = _request("PROJECT_PATH") or os.getenv("CI_PROJECT_PATH", "")
        self._project_url = _request("PROJECT_URL") or f"{self._server}/{path}"
        # With merged results, the commit that is checked out is a temporary merge.
        self.head = commit_id(_request("SOURCE_BRANCH_SHA") or variable("CI_COMMIT_SHA"))
        self.run = run_number("CI_PIPELINE_ID")
        self.queued = _request("EVENT_TYPE") == "merge_train"
        self.blob_url = f"{self._project_url}/-/blob"

    def base_and_target(self, checkout: Checkout) -> tuple[str, str]:
        if authority := os.getenv("CI_SERVER_TLS_CA_FILE"):
            checkout.configure(f"http.{self._server}/.sslCAInfo", authority)
        checkout.authorise(self._server, "gitlab-ci-token", os.getenv("CI_JOB_TOKEN", ""))
        base = commit_id(variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"))
        branch = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
        refs = [f"refs/merge-requests/{_request('IID')}/head", f"refs/heads/{branch}"]
        if source := _request("SOURCE_BRANCH_NAME"):
            refs.append(f"refs/heads/{source}")
        checkout.require(base, self.head, refs=refs)

        # In a fork's pipeline, origin is the fork, whose branch of that name is not the target.
        in_fork = os.getenv("CI_PROJECT_ID", "") not in ("", _request("PROJECT_ID"))
        remote = f"{self._project_url}.git" if in_fork else "origin"
        stated = _request("TARGET_BRANCH_SHA")
        if stated and checkout.obtain(commit_id(stated), remote=remote):
            return base, stated
        return base, checkout.tip(branch, remote) or base

    def conversation(self) -> MergeRequest:
        if not self._token:
            raise ReviewError(
                "GITLAB_TOKEN holds no token, and the job's own token cannot comment. "
                "Add a token with the `api` scope as a masked, unprotected CI/CD variable."
            )
        server = os.getenv("CI_API_V4_URL", "").rstrip("/").removesuffix("/api/v4") or self._server
        return MergeRequest(server, self._token, variable("CI_MERGE_REQUEST_PROJECT_ID"), _request("IID"))


def _request(name: str) -> str:
    return os.getenv(f"CI_MERGE_REQUEST_{name}", "")
