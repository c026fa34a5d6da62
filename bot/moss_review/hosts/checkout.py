"""Fetches what a CI checkout lacks. No ref moves, and a complete clone stays complete."""

import re
from base64 import b64encode
from pathlib import Path

from moss_review.git.location import locate, user_environment
from moss_review.git.process import Git, printable
from moss_review.git.repository import OBJECT_ID, UNSHALLOW
from moss_review.model.errors import ReviewError

FETCH = (
    "fetch",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-auto-gc",
    "--recurse-submodules=no",
    "--refmap=",
)


class Checkout:
    def __init__(self, path: Path) -> None:
        location = locate(path)
        self._shallow_file = location.common_dir / "shallow"
        self._environment = user_environment() | {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_LAZY_FETCH": "1"}
        self._git = Git(location.root or location.git_dir, self._environment)
        self._complaint = "the remote does not offer it"

    @property
    def is_shallow(self) -> bool:
        return self._shallow_file.exists()

    @property
    def settings(self) -> dict[str, str]:
        """The variables that let another git command fetch as ours do."""
        return {name: value for name, value in self._environment.items() if name.startswith("GIT_CONFIG_")}

    def configure(self, name: str, value: str) -> None:
        """A setting for our own git commands. It goes by the environment, as arguments are public."""
        count = int(self._environment.get("GIT_CONFIG_COUNT") or 0)
        self._environment |= {
            f"GIT_CONFIG_KEY_{count}": name,
            f"GIT_CONFIG_VALUE_{count}": value,
            "GIT_CONFIG_COUNT": str(count + 1),
        }
        self._git = self._git.with_environment(**self._environment)

    def authorise(self, server: str, user: str, token: str) -> None:
        """Offers the token to this server alone, unless the checkout kept credentials: two are refused."""
        kept = self._git.attempt("config", "--get-urlmatch", "http.extraheader", f"{server}/").text
        if token and not kept.lower().startswith("authorization:"):
            credentials = b64encode(f"{user}:{token}".encode()).decode()
            self.configure(f"http.{server}/.extraheader", f"Authorization: Basic {credentials}")

    def has(self, commit: str) -> bool:
        return not self._git.attempt("cat-file", "-e", f"{commit}^{{commit}}").status

    def obtain(self, *commits: str, remote: str = "origin") -> bool:
        """Fetches by id those that are missing, and says whether all are there now."""
        if missing := sorted({commit for commit in commits if not self.has(commit)}):
            self._fetch(remote, missing, "--depth=1")
        return all(map(self.has, missing))

    def require(self, *commits: str, refs: list[str]) -> None:
        """Some servers give nothing by id. Then the history of `refs` should hold the commits."""
        if not self.obtain(*commits):
            self._fetch_history(refs)
        if missing := [commit for commit in commits if not self.has(commit)]:
            raise ReviewError(
                f"Commit {missing[0][:12]} is not in this checkout and could not be fetched: "
                f"{self._complaint}. {UNSHALLOW}"
            )

    def parents(self, commit: str) -> list[str]:
        """Read from the commit itself, because a shallow clone hides them from other commands."""
        header = self._git.text("cat-file", "commit", commit).partition("\n\n")[0]
        return re.findall(r"^parent (\w+)$", header, re.MULTILINE)

    def tip(self, branch: str, remote: str = "origin") -> str | None:
        """The commit at the tip of a remote branch or, if the remote is out of reach, its last known one."""
        listing = self._git.attempt("ls-remote", "--", remote, f"refs/heads/{branch}").text
        if found := re.search(rf"^(\w+)\trefs/heads/{re.escape(branch)}$", listing, re.MULTILINE):
            return found[1] if self.obtain(found[1], remote=remote) else None
        known = self._git.attempt("rev-parse", "--verify", "--quiet", f"refs/remotes/{remote}/{branch}").text
        return known if OBJECT_ID.fullmatch(known) else None

    def require_tip(self, branch: str) -> str:
        if tip := self.tip(branch):
            return tip
        raise ReviewError(f"The target branch `{printable(branch)}` could not be fetched: {self._complaint}.")

    def merge_base(self, target: str, head: str) -> str:
        """In part of a history git may name the wrong commit, so a shallow clone is completed first."""
        if self.is_shallow and not self._fetch("origin", [target, head], "--unshallow"):
            raise ReviewError(
                f"This shallow checkout does not show the merge base, and its history could not be fetched: "
                f"{self._complaint}. {UNSHALLOW}"
            )
        if base := self._git.attempt("merge-base", target, head).text:
            return base
        raise ReviewError("The change shares no history with its target branch. Rebase it on that branch.")

    def _fetch_history(self, refs: list[str]) -> None:
        # One at a time, since a ref that is gone fails the whole fetch.
        for ref in refs:
            self._fetch("origin", [ref], "--unshallow")

    def _fetch(self, remote: str, wanted: list[str], depth_if_shallow: str) -> bool:
        depth = [depth_if_shallow] if self.is_shallow else []
        outcome = self._git.attempt(*FETCH, *depth, "--", remote, *wanted)
        if outcome.status:
            self._complaint = re.sub(r"://[^/\s]*@", "://", outcome.complaint)
        return not outcome.status
