"""A job in a merge request pipeline or a branch pipeline, as its variables describe it."""

import os
from functools import cached_property

from msgspec import Struct

from moss_review.hosts.checkout import Checkout
from moss_review.hosts.failures import HostError, patiently
from moss_review.hosts.gitlab.client import GitLabClient
from moss_review.hosts.gitlab.merge_request import MergeRequest
from moss_review.hosts.job import Job, SupersededError, commit_id, run_number, take_token, variable
from moss_review.model.errors import ReviewError


class OpenRequest(Struct):
    iid: int
    project_id: int
    target_branch: str
    source_project_id: int | None = None


class GitLabJob(Job):
    host = "gitlab"
    remedy_for_denial = "GITLAB_TOKEN needs the `api` scope and the Developer role, and must not have expired."

    def __init__(self, project_url: str, head: str) -> None:
        self._token = take_token("GITLAB_TOKEN")
        self._server = _server()
        self._project_url = project_url
        self.head = commit_id(head)
        self.run = run_number("CI_PIPELINE_ID")
        self.queued = _request("EVENT_TYPE") == "merge_train"
        self.blob_url = f"{project_url}/-/blob"

    def _authorise(self, checkout: Checkout) -> None:
        if authority := os.getenv("CI_SERVER_TLS_CA_FILE"):
            checkout.configure(f"http.{self._server}/.sslCAInfo", authority)
        checkout.authorise(self._server, "gitlab-ci-token", os.getenv("CI_JOB_TOKEN", ""))

    @cached_property
    def _client(self) -> GitLabClient:
        if not self._token:
            raise ReviewError(
                "GITLAB_TOKEN holds no token, and the job's own token cannot comment. "
                "Add a token with the `api` scope as a masked, unprotected CI/CD variable."
            )
        return GitLabClient(
            os.getenv("CI_API_V4_URL", "").rstrip("/").removesuffix("/api/v4") or self._server, self._token
        )


class RequestJob(GitLabJob):
    """In a merge request pipeline, whose variables say everything."""

    def __init__(self) -> None:
        path = _request("PROJECT_PATH") or os.getenv("CI_PROJECT_PATH", "")
        # With merged results, the commit that is checked out is a temporary merge.
        head = _request("SOURCE_BRANCH_SHA") or variable("CI_COMMIT_SHA")
        super().__init__(_request("PROJECT_URL") or f"{_server()}/{path}", head)

    def base_and_target(self, checkout: Checkout) -> tuple[str, str]:
        self._authorise(checkout)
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
        return MergeRequest(self._client, variable("CI_MERGE_REQUEST_PROJECT_ID"), _request("IID"))


class BranchJob(GitLabJob):
    """In a branch pipeline, which knows at most the number of its request.

    Opening a request starts no new pipeline, so the one from the push before decides whether it may merge.
    A branch with no request yet is therefore reviewed too, against the default branch.
    """

    def __init__(self) -> None:
        self._branch = os.getenv("CI_COMMIT_BRANCH", "")
        if not self._branch:
            raise ReviewError(
                "This pipeline belongs to no merge request and no branch, so there is no change to review."
            )
        self._path = os.getenv("CI_PROJECT_PATH", "")
        # Such as "acme/shop!7,acme/shop!3". A request into another project is that project's to review.
        listed = [entry.rpartition("!") for entry in os.getenv("CI_OPEN_MERGE_REQUESTS", "").split(",")]
        self._numbers = [number for path, _, number in listed if path == self._path and number.isdecimal()]
        super().__init__(f"{_server()}/{self._path}", variable("CI_COMMIT_SHA"))

    def base_and_target(self, checkout: Checkout) -> tuple[str, str]:
        self._authorise(checkout)
        branch = self._target_branch()
        checkout.require(self.head, refs=[f"refs/heads/{self._branch}"])
        target = checkout.require_tip(branch)
        return checkout.merge_base(target, self.head), target

    def conversation(self) -> MergeRequest:
        if not self._numbers and not self._token:
            raise SupersededError("This branch had no merge request when it was pushed.")
        request = self._open_request()
        if request is None:
            raise SupersededError("This branch has no open merge request.")
        return MergeRequest(self._client, str(request.project_id), str(request.iid))

    def _target_branch(self) -> str:
        """Only the API knows a request's target. Where it will not say, the default branch stands in."""
        try:
            request = self._open_request() if self._token else None
        except HostError:
            request = None
        return request.target_branch if request else variable("CI_DEFAULT_BRANCH")

    def _open_request(self) -> OpenRequest | None:
        client, project = self._client, variable("CI_PROJECT_ID")
        path = f"/projects/{project}/merge_requests"
        if self._numbers:
            # The oldest, so that the comment stays in one place when a second request is opened.
            return patiently(lambda: client.get(f"{path}/{min(self._numbers, key=int)}", OpenRequest))
        # It may have been opened since the push. A fork can have a branch of the same name.
        listed = patiently(lambda: client.get_all(path, OpenRequest, state="opened", source_branch=self._branch))
        own = [request for request in listed if request.source_project_id == request.project_id]
        return min(own, key=lambda request: request.iid, default=None)


def gitlab_job() -> GitLabJob:
    return RequestJob() if _request("IID") else BranchJob()


def _server() -> str:
    return variable("CI_SERVER_URL").rstrip("/")


def _request(name: str) -> str:
    return os.getenv(f"CI_MERGE_REQUEST_{name}", "")
