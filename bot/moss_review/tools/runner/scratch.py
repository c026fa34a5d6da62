"""Starts the project's pytest or `manage.py test` in a copy of base or head with our probe inside it."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import msgspec

from moss_review.git.repository import Repository
from moss_review.model.diff import Diff
from moss_review.model.errors import ReviewError
from moss_review.model.running import Order, Outcome, Run, Side, Stop
from moss_review.model.secrets import mask
from moss_review.model.settings import Settings
from moss_review.system.folders import TemporaryFolder
from moss_review.tools.runner import probe
from moss_review.tools.runner.commands import Launch, launches
from moss_review.tools.runner.copies import import_roots, make_copy
from moss_review.tools.runner.environment import allowed_variables
from moss_review.tools.runner.log import Log
from moss_review.tools.runner.process import started

PROBE = "_moss_review_probe"
# Reaches the interpreters that tests start. The environment's own `sitecustomize` still gets its turn.
SITE_CUSTOMIZE = f"""\
import os, sys
from importlib.machinery import PathFinder

if sys.version_info >= (3, 8) and "{probe.PLAN_VARIABLE}" in os.environ:
    from {PROBE}.startup import tracer

    if "MOSS_REVIEW_TEST" in os.environ:
        tracer.begin()
    elif "test" in getattr(sys, "argv", ()):
        from {PROBE}.imports import DjangoHook

        tracer.begin()
        sys.meta_path.insert(0, DjangoHook())
spec = PathFinder.find_spec(__name__, [entry for entry in sys.path if entry != os.path.dirname(__file__)])
if spec:
    exec(spec.loader.get_code(__name__))
"""
MOST_RESTARTS = 2
POLL_SECONDS = 0.05
LONGEST_POLL = 0.5
"""A poll that took longer was paused, and the tests most likely with it, so the rest does not count."""
LAST_WORDS = 1500
KILLED_STATUS = 128
"""A shell adds this to the number of the signal that ended a command."""


class ScratchRunner:
    def __init__(self, repository: Repository, diff: Diff, settings: Settings) -> None:
        self._repository, self._diff, self._settings = repository, diff, settings
        self._temporary = TemporaryFolder()
        self._folder = self._temporary.path
        self._launch: Launch | None = None
        self._tracked = {path.partition("/")[0] for tree in (diff.base, diff.head) for path in tree.files}
        self._serial = count(1)
        site = self._folder / "site"
        shutil.copytree(Path(probe.__file__).parent, site / PROBE, ignore=shutil.ignore_patterns("__pycache__"))
        (site / "sitecustomize.py").write_text(SITE_CUSTOMIZE)

    def close(self) -> None:
        self._temporary.close()

    def run(self, order: Order) -> Run:
        if self._launch:
            return self._run(order, self._launch)
        # The first run settles how the tests are started, for base too.
        for launch in launches(self._settings.test_command, self._repository.root, self._tracked, self._copy("head")):
            self._launch, run = launch, self._run(order, launch)
            if run.results or run.left or run.refusal:
                break
        return run

    def _run(self, order: Order, launch: Launch) -> Run:
        run, copy = Run(), self._copy(order.side)
        with self._edited(copy, order.edits):
            # A test that hangs or crashes takes the runner with it, so the others need a new one.
            for _ in range(1 + MOST_RESTARTS):
                self._attempt(order, launch, copy, run)
                if run.stop is not Stop.CRASHES or order.until_failure:
                    break
        return run

    def _copy(self, side: Side) -> Path:
        # Some projects depend on the name of their folder.
        copy = self._folder / side / (self._repository.root or Path("project")).name
        if not copy.exists():
            make_copy(self._repository, self._diff.head if side == "head" else self._diff.base, copy)
        return copy

    @contextmanager
    def _edited(self, copy: Path, edits: Mapping[str, bytes]) -> Iterator[None]:
        originals = {path: (copy / path).read_bytes() for path in edits}
        try:
            self._write(copy, edits)
            yield
        finally:
            self._write(copy, originals)

    def _write(self, copy: Path, files: Mapping[str, bytes]) -> None:
        for path, content in files.items():
            (copy / path).write_bytes(content)
            # Python trusts its bytecode while a file's size and second stay the same.
            stamp = 1_000_000_000 + next(self._serial)
            os.utime(copy / path, (stamp, stamp))

    def _attempt(self, order: Order, launch: Launch, copy: Path, run: Run) -> None:
        """Starts the runner once."""
        folder = self._folder / str(next(self._serial))
        variables = self._variables(order.side, launch, copy, self._write_plan(order, copy, run, folder))
        with (folder / "log").open("rb") as file:
            log = Log(file, run)
            with started(launch.command, copy, variables, folder / "output") as process:
                waited = _follow(process, log, order, run)
                status = process.returncode
            log.catch_up()
        if log.collected is None or (log.collected and not log.steps and status and not run.bad):
            run.refusal = _refusal(folder / "output", copy, status)
            run.stop = Stop.LATE if status is None else None
            return
        if (current := log.running) and not current.is_bad:
            run.was_interrupted = True
            if status is not None:
                lines = _last_words(folder / "output", copy).splitlines()
                said = next((line.strip("! ") for line in lines if line.startswith(("!!!", "Fatal Python"))), "")
                current.outcome = Outcome.FAILED
                current.error = said or f"the runner ended in this test, with status {status}"
            elif waited >= order.seconds_each:
                current.outcome, current.seconds = Outcome.HUNG, waited
            else:
                del run.results[current.id]
        run.left = [test for test in log.collected if test not in run.results]
        if not run.left:
            run.stop = None
        elif run.seconds > order.seconds or (status is None and not current):
            run.stop = Stop.LATE
        elif current or not 0 <= (status or 0) < KILLED_STATUS:
            run.stop = Stop.CRASHES
        else:
            run.stop = Stop.DECLINED

    def _write_plan(self, order: Order, copy: Path, run: Run, folder: Path) -> Path:
        plan = probe.Plan(
            copy=str(copy),
            original=str(self._repository.root or ""),
            tracked=sorted(self._tracked),
            log=str(folder / "log"),
            tests=str(folder / "tests"),
            watch={path: sorted(lines) for path, lines in order.watch.items()},
            until_failure=order.until_failure,
        )
        folder.mkdir()
        (folder / "log").touch()
        (folder / "tests").write_bytes(msgspec.json.encode([order.tests, [*order.without, *run.results]]))
        (folder / "plan").write_bytes(msgspec.json.encode(plan))
        return folder / "plan"

    def _variables(self, side: Side, launch: Launch, copy: Path, plan: Path) -> dict[str, str]:
        variables = allowed_variables(os.environ, self._settings.test_variables)
        changed = [path for file in self._diff.files for path in (file.old_path, file.new_path) if path]
        roots = import_roots(self._diff.head if side == "head" else self._diff.base, changed)

        def before(name: str, *entries: object, separator: str = os.pathsep) -> dict[str, str]:
            return {name: separator.join(str(entry) for entry in (*entries, variables.get(name)) if entry)}

        return (
            variables
            | before("PATH", launch.scripts)
            | before("PYTHONPATH", self._folder / "site", *(copy / root for root in roots))
            | before("PYTEST_PLUGINS", f"{PROBE}.plugin", separator=",")
            | {probe.PLAN_VARIABLE: str(plan), "PWD": str(copy), "PY_COLORS": "0"}
        )


def _follow(process: subprocess.Popen[bytes], log: Log, order: Order, run: Run) -> float:
    """Waits until the runner ends or is too late. Returns how long its last step has taken."""
    steps, waited, last_poll = 0, 0.0, time.monotonic()
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_SECONDS)
        log.catch_up()
        now = time.monotonic()
        passed, last_poll = min(now - last_poll, LONGEST_POLL), now
        run.seconds += passed
        waited = waited + passed if log.steps == steps else 0
        steps = log.steps
        if process.returncode is not None or run.seconds > order.seconds or (steps and waited >= order.seconds_each):
            return waited


def _refusal(output: Path, copy: Path, status: int | None) -> str:
    if status is None:
        return "it was still collecting tests when the time was up"
    if status == 0:
        return "the command ended without running pytest or Django's tests, or hid `PYTHONPATH` or `PYTEST_PLUGINS`"
    return _last_words(output, copy) or f"it ended with status {status}"


def _last_words(output: Path, copy: Path) -> str:
    with output.open("rb") as file:
        file.seek(max(0, output.stat().st_size - 16 * LAST_WORDS))
        said = mask(file.read().decode(errors="replace")).replace(f"{copy}/", "").strip()
    return said[-LAST_WORDS:].split("\n", 1)[-1] if len(said) > LAST_WORDS else said


def open_runner(repository: Repository, diff: Diff, settings: Settings) -> ScratchRunner:
    if os.name != "posix":
        raise ReviewError("`--run-tests` and `--mutate` need Linux or macOS. On Windows, run them under WSL.")
    return ScratchRunner(repository, diff, settings)
