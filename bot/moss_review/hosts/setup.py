"""The files that set the bot up in a repository, filled in from the templates."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from msgspec import Struct

from moss_review.git.location import user_environment
from moss_review.git.process import Git
from moss_review.git.repository import Repository
from moss_review.hosts.gitlab.pipeline import GITLAB_JOB, Placement
from moss_review.hosts.job import Host
from moss_review.model.errors import ReviewError
from moss_review.report.templates import FOLDER

# No account can have this name, so a file that was left unfinished runs nobody's code.
PLACEHOLDER = "FILL_IN_OWNER/moss-review"
ADDRESS = re.compile(
    r"(?:(?:git\+)?(?P<scheme>https?|ssh|git)://)?(?:[^/]*@)?(?P<server>[\w.-]+)(?P<port>:\d+(?=/))?[:/]"
    r"(?P<path>[\w.-]+(?:/[\w.-]+)+)/?",
    re.ASCII,
)
REF = re.compile(r"\w[\w./-]*", re.ASCII)


class Source(Struct, frozen=True):
    """The repository that holds moss-review."""

    server: str
    path: str
    ref: str = "main"


def parse_source(text: str, ref: str = "main") -> Source | None:
    """From `owner/repository` or a git URL. Any credentials in it are dropped."""
    found = ADDRESS.fullmatch(f"github.com/{text}" if re.fullmatch(r"[\w-]+/[\w.-]+", text) else text)
    if not found or text.startswith("."):
        return None
    scheme = found["scheme"] or ""
    server = f"{scheme}://{found['server']}{found['port'] or ''}" if "http" in scheme else f"https://{found['server']}"
    return Source(server, found["path"].removesuffix(".git"), ref)


def installed_source() -> Source | None:
    """Where this copy was installed from: a git URL, or a clone of one."""
    record = json.loads(distribution("moss-review").read_text("direct_url.json") or "{}")
    url = urlsplit(record.get("url", ""))
    if url.scheme != "file":
        return parse_source(url.geturl(), record["vcs_info"]["commit_id"]) if "vcs_info" in record else None
    clone = Path(url2pathname(url.path))
    if not (clone / ".git").exists():
        return None
    git = Git(clone, user_environment())
    pushed = git.attempt("merge-base", "HEAD", "origin/HEAD").text
    return parse_source(git.attempt("remote", "get-url", "origin").text, pushed or "main")


def detect_host(repository: Repository, root: Path) -> Host:
    origin = parse_source(repository.git.attempt("remote", "get-url", "origin").text)
    signs: dict[Host, str] = {"gitlab": ".gitlab-ci.yml", "github": ".github"}
    by_name = [host for host in signs if origin and host in origin.server.lower()]
    by_files = [host for host, sign in signs.items() if (root / sign).exists()]
    if len(hosts := by_name or by_files) == 1:
        return hosts[0]
    raise ReviewError("Nothing here tells GitHub from GitLab. Pass `--host github` or `--host gitlab`.")


def default_branch_name(repository: Repository) -> str:
    remote = repository.git.attempt("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").text
    if remote:
        return remote.removeprefix("refs/remotes/origin/")
    return "master" if repository.find_commit("master") and not repository.find_commit("main") else "main"


def github_files(source: Source, branch: str) -> dict[str, str]:
    blanks = {f"{PLACEHOLDER}@main": f"{source.path}@{source.ref}", '["main"]': json.dumps([branch])}
    return {
        ".github/workflows/moss-review.yml": _filled("github-review.yml", blanks),
        ".github/workflows/moss-review-forks.yml": _filled("github-forks.yml", blanks),
    }


def gitlab_files(source: Source, placement: Placement) -> dict[str, str]:
    blanks = {
        f"https://github.com/{PLACEHOLDER}.git": f"{source.server}/{source.path}.git",
        'default: "main"': f'default: "{source.ref}"',
        'default: "any"': f'default: "{placement.pipeline}"',
        'default: ".post"': f"default: {json.dumps(placement.stage)}",
    }
    return {GITLAB_JOB: _filled("gitlab.yml", blanks)}


def _filled(template: str, blanks: dict[str, str]) -> str:
    text = (FOLDER / template).read_text(encoding="utf-8")
    for blank, value in blanks.items():
        text = text.replace(blank, value)
    return text
