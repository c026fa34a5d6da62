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
from moss_review.hosts.gitlab.pipeline import GITLAB_JOB, PIPELINE, JobPlacement
from moss_review.hosts.job import Host
from moss_review.model.errors import ReviewError
from moss_review.report.templates import FOLDER

# No account can have this name, so a file that was left unfinished runs nobody's code.
PLACEHOLDER = "FILL_IN_OWNER/moss-review"
BARE_NAME = re.compile(r"[\w-]+/[\w.-]+")
ADDRESS = re.compile(
    r"(?:(?:git\+)?(?P<scheme>https?|ssh|git)://)?(?:[^/]*@)?(?P<server>[\w.-]+)(?P<port>:\d+(?=/))?[:/]"
    r"(?P<path>[\w.-]+(?:/[\w.-]+)+)/?",
    re.ASCII,
)
GITHUB = "https://github.com"
SERVER_NAMES: dict[Host, tuple[str, ...]] = {
    "github": ("github", ".ghe.com"),
    "gitlab": ("gitlab",),
    "gitea": ("gitea",),
    "forgejo": ("forgejo", "codeberg"),
}
HOST_FILES: dict[Host, str] = {"github": ".github", "gitlab": PIPELINE, "gitea": ".gitea", "forgejo": ".forgejo"}
REF = re.compile(r"\w[\w./-]*", re.ASCII)


class InstallSource(Struct, frozen=True):
    """The repository that holds moss-review."""

    server: str
    path: str
    ref: str = "main"


def parse_source(text: str, ref: str = "main") -> InstallSource | None:
    """From `owner/repository` or a git URL. Any credentials in it are dropped."""
    found = ADDRESS.fullmatch(f"github.com/{text}" if BARE_NAME.fullmatch(text) else text)
    if not found or text.startswith("."):
        return None
    scheme = found["scheme"] or ""
    server = f"{scheme}://{found['server']}{found['port'] or ''}" if "http" in scheme else f"https://{found['server']}"
    return InstallSource(server, found["path"].removesuffix(".git"), ref)


def installed_source() -> InstallSource | None:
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


def origin_server(repository: Repository) -> str:
    origin = parse_source(repository.git.attempt("remote", "get-url", "origin").text)
    return origin.server.lower() if origin else ""


def detect_host(server: str, root: Path) -> Host:
    by_files = [host for host, sign in HOST_FILES.items() if (root / sign).exists()]
    # Projects on these two often keep a `.github` folder as well.
    telling = [host for host in by_files if host in ("gitea", "forgejo")]
    if len(hosts := _hosts_named(server) or telling or by_files) == 1:
        return hosts[0]
    raise ReviewError("Nothing here tells which host this is. Pass `--host` with github, gitlab, gitea or forgejo.")


def is_action_on(source: InstallSource, server: str) -> bool:
    """Whether a bare `owner/name` means this source in a workflow on the server. Elsewhere anyone may own that name."""
    # A name without a dot is an alias in somebody's SSH settings.
    is_enterprise = _hosts_named(server) == ["github"] and "." in server and not server.endswith(".github.com")
    return source.server.lower() == (server if is_enterprise else GITHUB)


def _hosts_named(server: str) -> list[Host]:
    return [host for host, names in SERVER_NAMES.items() if any(name in server for name in names)]


def default_branch_name(repository: Repository) -> str:
    remote = repository.git.attempt("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").text
    if remote:
        return remote.removeprefix("refs/remotes/origin/")
    return "master" if repository.find_commit("master") and not repository.find_commit("main") else "main"


def github_files(source: InstallSource, branch: str) -> dict[str, str]:
    blanks = {f"{PLACEHOLDER}@main": f"{source.path}@{source.ref}", '["main"]': json.dumps([branch])}
    return {
        ".github/workflows/moss-review.yml": _filled("github-review.yml", blanks),
        ".github/workflows/moss-review-forks.yml": _filled("github-forks.yml", blanks),
    }


def gitea_files(source: InstallSource, branch: str, host: Host, root: Path) -> dict[str, str]:
    blanks = {
        f"{GITHUB}/{PLACEHOLDER}@main": f"{source.server}/{source.path}@{source.ref}",
        '["main"]': json.dumps([branch]),
    }
    folders = [".gitea/workflows", ".github/workflows"]
    if host == "forgejo":
        folders.insert(0, ".forgejo/workflows")
        blanks["ubuntu-latest"] = "docker"
    # Only the first of these that exists is read, so a new folder would switch off the project's own workflows.
    folder = next((folder for folder in folders if (root / folder).is_dir()), folders[0])
    return {f"{folder}/moss-review.yml": _filled("gitea.yml", blanks)}


def gitlab_files(source: InstallSource, placement: JobPlacement) -> dict[str, str]:
    blanks = {
        f"{GITHUB}/{PLACEHOLDER}.git": f"{source.server}/{source.path}.git",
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
