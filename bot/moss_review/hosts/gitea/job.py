"""A Gitea Actions or Forgejo Actions job."""

from moss_review.hosts.gitea.client import GiteaClient
from moss_review.hosts.gitea.pull_request import GiteaPullRequest
from moss_review.hosts.github.job import GitHubJob
from moss_review.hosts.github.pull_request import PullRequest


class GiteaJob(GitHubJob):
    host = "gitea"
    remedy_for_denial = "A token of your own needs the scopes `read:user`, `write:issue` and `write:repository`."
    source_view = "?display=source"
    blob_path = "src/commit"

    def _connect(self, repository: str) -> GiteaClient:
        self._gitea = GiteaClient(repository, self._token)
        return self._gitea

    def _pull_request(self, number: int) -> PullRequest:
        return GiteaPullRequest(self._gitea, number)

    def _ask_merge_base(self, target: str) -> None:
        """Gitea works out its `merge_base` some time after a push, so only the history can be trusted."""
