"""Reviews a change: by default the work tree, against its merge base with the default branch."""

import argparse
import sys
from pathlib import Path

from moss_review.cli.main import command_names
from moss_review.cli.options import add_review_options, open_project, review_options, write_report
from moss_review.model.errors import ReviewError
from moss_review.model.prose import nearest
from moss_review.version import VERSION

EPILOGUE = """commands (each takes --help):
  on pull requests  ci, post, init, replay
  about the code    search, show, impact, graph, tests, dead, drift, patterns, health, task, onboard
  and               explain, index, batch, mcp

exit code: 0 passed, 1 a finding at or over --fail-on, 2 could not review"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [PATCH | - | --staged | --base REF [--head REF]] [options]\n       %(prog)s COMMAND ..."
    parser.epilog = EPILOGUE
    add = parser.add_argument
    add("patch", nargs="?", metavar="PATCH", help="a diff file, applied already or not; - for standard input")
    add("--staged", action="store_true", help="review what is about to be committed")
    add("--base", metavar="REF", help="the branch or commit to compare with")
    add("--head", metavar="REF", help="the commit to review (default: the work tree)")
    add("--strip", type=int, metavar="N", help="leading folders to drop from a patch's paths")
    add("--directory", metavar="DIR", help="the folder that a patch's paths start from")
    add_review_options(parser)
    add("--version", action="version", version=f"moss-review {VERSION}")


def run(arguments: argparse.Namespace) -> int:
    options = review_options(arguments)
    options["patch"] = _patch(arguments.patch)
    options["strip"], options["directory"] = arguments.strip, arguments.directory
    options["staged"], options["base"], options["head"] = arguments.staged, arguments.base, arguments.head
    with open_project(arguments) as project:
        report = project.review(**options)
        write_report(report, arguments, project.last_templates)
    return report.exit_code(arguments.fail_on)


def _patch(name: str | None) -> bytes | Path | None:
    if name == "-":
        from moss_review.git.patch import LARGEST_PATCH

        return sys.stdin.buffer.read(LARGEST_PATCH + 1)
    if name is not None and not Path(name).exists():
        hint = nearest(name, command_names()) if name.isalpha() else ""
        raise ReviewError(
            f"There is no patch file or command `{name}`.{hint or ' To compare with a branch, use `--base`.'}"
        )
    return None if name is None else Path(name)
