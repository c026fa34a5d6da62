"""Write the workflows or the job that review this repository's pull requests."""

import argparse
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from moss_review.git.repository import Repository
from moss_review.hosts import setup
from moss_review.hosts.gitlab.pipeline import GITLAB_JOB, PIPELINE, placement
from moss_review.hosts.job import Host
from moss_review.model.errors import ReviewError

INCLUDE = f"include:\n  - local: {GITLAB_JOB}\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", choices=get_args(Host), help="default: told from the remote")
    add(
        "--source",
        metavar="OWNER/REPOSITORY|URL",
        help="where moss-review is kept (default: whence it was installed)",
    )
    add("--ref", help="its commit, tag or branch (default: the installed commit, or main)")
    add("--force", action="store_true", help="replace files that an earlier run wrote")


def run(arguments: argparse.Namespace) -> int:
    source = _source(arguments)
    with Repository(Path()) as repository:
        if (root := repository.root) is None:
            raise ReviewError("This repository is bare. Run `moss-review init` in a checkout.")
        server = setup.origin_server(repository)
        branch = setup.default_branch_name(repository)
    host = arguments.host or setup.detect_host(server, root)
    is_bare_name = bool(setup.BARE_NAME.fullmatch(arguments.source or ""))
    advice = ""

    if host == "github":
        if not is_bare_name and source.path != setup.PLACEHOLDER and not setup.is_action_on(source, server):
            advice = (
                f"GitHub runs only the actions that it hosts, so push a copy of {source.server}/{source.path} there. "
            )
            source = replace(source, path=setup.PLACEHOLDER)
        files = setup.github_files(source, branch)
    elif host == "gitlab":
        files = setup.gitlab_files(source, placement(root))
        if not (root / PIPELINE).exists():
            files[PIPELINE] = INCLUDE
    elif is_bare_name:
        raise ReviewError("That `--source` could be on this server or on GitHub. Give its whole URL.")
    else:
        files = setup.gitea_files(source, branch, host, root)
    _write(root, files, arguments.force)

    if source.path == setup.PLACEHOLDER:
        print(
            f"\n{advice}Replace {setup.PLACEHOLDER} with the repository that holds your copy of moss-review, "
            "or run this again with `--force` and `--source`."
        )
    if host == "gitlab":
        if GITLAB_JOB.encode() not in (root / PIPELINE).read_bytes():
            print(f"\nAdd this to {PIPELINE}:\n\n{INCLUDE}", end="")
        print("\nFor comments, add a masked, unprotected CI/CD variable GITLAB_TOKEN with the `api` scope.")
    return 0


def _source(arguments: argparse.Namespace) -> setup.InstallSource:
    if arguments.source is None:
        source = setup.installed_source() or setup.InstallSource(setup.GITHUB, setup.PLACEHOLDER)
    elif named := setup.parse_source(arguments.source):
        source = named
    else:
        raise ReviewError("`--source` is not a repository. Give OWNER/REPOSITORY on GitHub, or a git URL.")
    if arguments.ref and not setup.REF.fullmatch(arguments.ref):
        raise ReviewError("`--ref` is not a commit, tag or branch. Use letters, digits and `_./-`.")
    return replace(source, ref=arguments.ref or source.ref)


def _write(root: Path, files: dict[str, str], force: bool) -> None:
    for name, text in files.items():
        file = root / name
        if not force and file.exists() and file.read_bytes().replace(b"\r\n", b"\n") != text.encode():
            raise ReviewError(f"{name} exists and differs, so nothing was written. Pass `--force` to replace it.")
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
        print(f"Wrote {name}")
