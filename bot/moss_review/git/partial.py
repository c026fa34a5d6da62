"""Fills the gaps of a partial clone in one request, where git would fetch blob by blob."""

from moss_review.git.process import Git
from moss_review.model.errors import ReviewError


def fetch_missing(git: Git, revision: str) -> None:
    """Fetches what a commit or tree lacks, into the temporary object directory."""
    # A treeless clone needs a round for the trees, and another for the blobs that they name.
    for _ in range(2):
        listing = git("rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", revision)
        missing = [line[1:] for line in listing.split() if line.startswith(b"?")]
        if not missing:
            return
        quiet = {"fetch.negotiationAlgorithm": "noop", "fetch.writeCommitGraph": "false"}
        fetcher = git.with_settings(quiet).with_environment(GIT_TERMINAL_PROMPT="0")
        fetched = fetcher.attempt(
            "fetch",
            "--no-tags",
            "--no-prune",
            "--no-write-fetch-head",
            "--no-auto-gc",
            "--recurse-submodules=no",
            "--filter=blob:none",
            "--stdin",
            "--",
            _promisor(git),
            stdin=b"\n".join(missing),
        )
        if fetched.status:
            raise ReviewError(
                f"This partial clone lacks files of {revision[:12]}, and fetching them failed: "
                f"{fetched.complaint}. Make the remote reachable, or clone without `--filter`."
            )


def _promisor(git: Git) -> str:
    names = git.attempt("config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$").text.split()
    return names[0].removeprefix("remote.").removesuffix(".promisor") if names else "origin"
