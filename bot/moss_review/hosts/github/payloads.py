"""The parts of GitHub's events and replies that we read."""

from msgspec import Struct


class User(Struct):
    login: str = ""
    type: str = "User"


class GitHubRepository(Struct):
    full_name: str = ""


class Branch(Struct):
    sha: str
    ref: str = ""
    repo: GitHubRepository | None = None


class Pull(Struct):
    number: int
    head: Branch
    base: Branch
    user: User | None = None
    draft: bool = False


class MergeGroup(Struct):
    head_sha: str
    base_sha: str
    head_ref: str = ""
    base_ref: str = ""


class WorkflowRun(Struct):
    head_sha: str
    id: int = 0
    head_repository: GitHubRepository | None = None
    head_branch: str | None = None


class Event(Struct):
    pull_request: Pull | None = None
    merge_group: MergeGroup | None = None
    workflow_run: WorkflowRun | None = None


class Commit(Struct):
    sha: str


class CommitComparison(Struct):
    merge_base_commit: Commit


class Posted(Struct):
    """An issue comment or a review comment."""

    id: int
    body: str = ""
    user: User | None = None
    path: str = ""
    in_reply_to_id: int | None = None


class Permission(Struct):
    permission: str


class Viewer(Struct):
    viewer: User


class Opening(Struct, rename="camel"):
    body: str
    viewer_did_author: bool


class Openings(Struct):
    nodes: list[Opening]


class ReviewThread(Struct, rename="camel"):
    id: str
    is_resolved: bool
    comments: Openings
    resolved_by: User | None = None


class PageInfo(Struct, rename="camel"):
    has_next_page: bool
    end_cursor: str | None = None


class ReviewThreads(Struct, rename="camel"):
    nodes: list[ReviewThread]
    page_info: PageInfo


class PullThreads(Struct, rename="camel"):
    review_threads: ReviewThreads


class RepositoryThreads(Struct, rename="camel"):
    pull_request: PullThreads


class ThreadsReply(Struct):
    repository: RepositoryThreads
