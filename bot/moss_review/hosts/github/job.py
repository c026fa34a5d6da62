"""A GitHub Actions job, as its event and variables describe it."""

import os
import re
from contextlib import suppress
from pathlib import Path

import msgspec

from moss_review.git.repository import OBJECT_ID
from moss_review.hosts.checkout import Checkout
from moss_review.hosts.failures import HostError, patiently
from moss_review.hosts.github.client import GitHubClient
from moss_review.hosts.github.payloads import CommitComparison, Event, Pull, WorkflowRun
from moss_review.hosts.github.pull_request import PullRequest
from moss_review.hosts.job import Host, Job, SupersededError, commit_id, run_number, take_token, variable
from moss_review.model.errors import ReviewError


class GitHubJob(Job):
    host: Host = "github"
    blob_path = "blob"
    remedy_for_denial = "That is normal for a pull request from a fork; otherwise give the job `pull-requests: write`."

    def __init__(self) -> None:
        self._event = event = _read_event()
        self._server = (os.getenv("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
        self._token = take_token("GITHUB_TOKEN")
        self._client = self._connect(variable("GITHUB_REPOSITORY"))
        self.blob_url = f"{self._server}/{self._client.repository}/{self.blob_path}"
        self.queued = event.merge_group is not None
        self.relayed = event.workflow_run is not None
        self.trusted_commit = os.getenv("GITHUB_SHA", "") if self.relayed else ""
        self.run = event.workflow_run.id if event.workflow_run else run_number("GITHUB_RUN_ID")
        if event.pull_request:
            self.head = commit_id(event.pull_request.head.sha)
        elif other := event.merge_group or event.workflow_run:
            self.head = commit_id(other.head_sha)
        else:
            raise ReviewError("This job's event belongs to no pull request. Run it on `pull_request` or `merge_group`.")

    def base_and_target(self, checkout: Checkout) -> tuple[str, str]:
        checkout.authorise(self._server, "x-access-token", self._token)
        if group := self._event.merge_group:
            checkout.require(commit_id(group.base_sha), self.head, refs=[group.head_ref])
            return group.base_sha, group.base_sha
        pull = self._event.pull_request
        if pull is None:
            raise ReviewError("A `workflow_run` job only posts. Run `moss-review post REPORT` in it.")
        target = commit_id(self._target(pull, checkout))
        refs = [f"refs/pull/{pull.number}/head", f"refs/heads/{pull.base.ref}"]
        checkout.require(target, self.head, refs=refs)
        if checkout.is_shallow and (base := self._ask_merge_base(target)):
            checkout.require(base, refs=refs)
            return base, target
        return checkout.merge_base(target, self.head), target

    def conversation(self) -> PullRequest:
        if not self._token:
            raise ReviewError("GITHUB_TOKEN holds no token. Set it to `${{ github.token }}`.")
        return self._pull_request(self._number())

    def _connect(self, repository: str) -> GitHubClient:
        return GitHubClient(repository, self._token)

    def _pull_request(self, number: int) -> PullRequest:
        return PullRequest(self._client, number)

    def _target(self, pull: Pull, checkout: Checkout) -> str:
        """The event's `base.sha` can be long out of date, so it is the last resort."""
        merge = os.getenv("GITHUB_SHA", "")
        if merge != self.head and OBJECT_ID.fullmatch(merge) and checkout.obtain(merge):
            parents = checkout.parents(merge)
            if parents[1:] == [self.head]:
                return parents[0]
        return checkout.tip(pull.base.ref) or pull.base.sha

    def _ask_merge_base(self, target: str) -> str | None:
        """Spares fetching the whole history."""
        with suppress(HostError):
            reply = self._client.get(f"compare/{target}...{self.head}", CommitComparison, per_page=1)
            return commit_id(reply.merge_base_commit.sha)
        return None

    def _number(self) -> int:
        event = self._event
        if event.pull_request:
            return event.pull_request.number
        if event.workflow_run:
            return self._number_of_run(event.workflow_run)
        if event.merge_group and (found := re.search(r"/pr-(\d+)-\w+$", event.merge_group.head_ref)):
            return int(found[1])
        raise SupersededError("The merge group names no pull request.")

    def _number_of_run(self, run: WorkflowRun) -> int:
        """The event lists no pull request for a fork, and a number in the report could be forged."""
        if run.head_repository:
            owner = run.head_repository.full_name.partition("/")[0]
            narrowed = {"head": f"{owner}:{run.head_branch}"} if run.head_branch else {}
            for pull in patiently(lambda: self._client.get_all("pulls", Pull, state="open", **narrowed)):
                if pull.head.sha == self.head and pull.head.repo == run.head_repository:
                    return pull.number
        raise SupersededError(f"No open pull request is at commit {self.head[:12]} any more.")


def _read_event() -> Event:
    try:
        return msgspec.json.decode(Path(variable("GITHUB_EVENT_PATH")).read_bytes(), type=Event)
    except (OSError, msgspec.DecodeError) as error:
        raise ReviewError(
            f"The job's event cannot be read: {error}. In a container, mount the file at GITHUB_EVENT_PATH."
        ) from error
