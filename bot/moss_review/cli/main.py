"""Picks the command, and turns whatever happens into an exit code."""

import gc
import os
import signal
import sys
from importlib import import_module
from pathlib import Path

from moss_review.cli.console import ArgumentParser, remark, use_utf8
from moss_review.index.launch import start_early
from moss_review.model.errors import ReviewError, describe_crash

FAILED = 2
INTERRUPTED = 130
WORKERS = {"": 1, "index": 2}
"""How many a review and `index` are all but sure to need."""


def command_names() -> list[str]:
    """Each is a module here, with `add_arguments` and `run`, or else a query."""
    queries = [file.stem for file in (Path(__file__).parent.parent / "queries").glob("[!_]*.py")]
    return ["ci", "post", "init", "index", "explain", "replay", "batch", "mcp", *queries]


def dispatch(words: list[str]) -> int:
    name = words[0] if words and words[0] in command_names() else ""
    if name and not Path(__file__).with_name(f"{name}.py").exists():
        from moss_review.cli.query import run_query

        return run_query(name, words[1:])
    start_early(WORKERS.get(name, 0))
    command = import_module(f"moss_review.cli.{name or 'review'}")
    parser = ArgumentParser(prog=f"moss-review {name}".strip(), description=command.__doc__)
    command.add_arguments(parser)
    return int(command.run(parser.parse_args(words[bool(name) :])))


def main() -> None:
    # Facts are millions of small objects that live to the end, so a usual review is over before the first collection.
    gc.set_threshold(1_000_000, 20, 100)
    use_utf8()
    # On Windows this keeps our children, too, from taking a program from the reviewed folder.
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(FAILED))
    try:
        code = dispatch(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = INTERRUPTED
    except BrokenPipeError:
        # Whoever closed the pipe did not get the whole answer. This keeps Python from complaining at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = FAILED
    except Exception as error:
        remark(f"error: {explain(error)}")
        code = FAILED
    gc.freeze()
    sys.exit(code)


def explain(error: Exception) -> str:
    if isinstance(error, ReviewError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}{f': {error.filename}' if error.filename else ''}. Mend that and run it again."
    return describe_crash(error)
