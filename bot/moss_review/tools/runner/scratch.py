"""The test runner: the project's pytest, started in a copy of base or head with our probe inside it."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import msgspec

from moss_review.git.repository import Repository
from moss_review.model.diff import Diff
from moss_review.model.errors import ReviewError
from moss_review.model.running import Order, Outcome, Run, Side
from moss_review.model.secrets import mask
from moss_review.model.settings import Settings
from moss_review.tools.runner import probe
from moss_review.tools.runner.copies import import_roots, make_copy
from moss_review.tools.runner.environment import project_scripts, shell_command, without_credentials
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
spec = PathFinder.find_spec(__name__, [entry for entry in sys.path if entry != os.path.dirname(__file__)])
if spec:
    exec(spec.loader.get_code(__name__))
"""
MOST_RESTARTS = 2
POLL_SECONDS = 0.05
LAST_WORDS = 1500


class ScratchRunner:
    def __init__(self, repository: Repository, diff: Diff, settings: Settings) -> None:
        self._repository, self._diff, self._settings = repository, diff, settings
        self._temporary = tempfile.TemporaryDirectory(prefix="moss-review-", ignore_cleanup_errors=True)
        self._folder = Path(self._temporary.name).resolve()
        self._tracked = {path.partition("/")[0] for tree in (diff.base, diff.head) for path in tree.files}
        self._serial = count(1)
        site = self._folder / "site"
        shutil.copytree(Path(probe.__file__).parent, site / PROBE, ignore=shutil.ignore_patterns("__pycache__"))
        (site / "sitecustomize.py").write_text(SITE_CUSTOMIZE)

    def close(self) -> None:
        self._temporary.cleanup()

    def run(self, order: Order) -> Run:
        run, deadline = Run(), time.monotonic() + order.seconds
        copy = self._copy(order.side)
        with self._edited(copy, order.edits):
            # A test that hangs or crashes takes pytest with it, so the others need a new one.
            for _ in range(1 + MOST_RESTARTS):
                was_interrupted = self._attempt(order, copy, run, deadline)
                if not was_interrupted or not run.left or order.until_failure or time.monotonic() > deadline:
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

    def _attempt(self, order: Order, copy: Path, run: Run, deadline: float) -> bool:
        """Starts pytest once. True if a test ended it."""
        folder = self._folder / str(next(self._serial))
        variables = self._variables(order.side, copy, self._write_plan(order, copy, run, folder))
        command = shell_command(self._settings.test_command, self._repository.root, copy, variables["PATH"])
        with (folder / "log").open("rb") as file:
            log = Log(file, run)
            with started(command, copy, variables, folder / "output") as process:
                waited = _follow(process, log, order.seconds_each, deadline)
                status = process.returncode
            log.catch_up()
        if log.collected is None or (log.collected and not log.steps and status and not run.bad):
            run.refusal = _refusal(folder / "output", copy, status)
            return False
        if (current := log.running) and not current.is_bad:
            if status is not None:
                lines = _last_words(folder / "output", copy).splitlines()
                said = next((line.strip("! ") for line in lines if line.startswith(("!!!", "Fatal Python"))), "")
                current.outcome = Outcome.FAILED
                current.error = said or f"pytest ended in this test, with status {status}"
            elif waited >= order.seconds_each:
                current.outcome, current.seconds = Outcome.HUNG, waited
            else:
                del run.results[current.id]
        run.left = [test for test in log.collected if test not in run.results]
        return current is not None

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
        (folder / "tests").write_bytes(msgspec.json.encode([order.tests, list(run.results)]))
        (folder / "plan").write_bytes(msgspec.json.encode(plan))
        return folder / "plan"

    def _variables(self, side: Side, copy: Path, plan: Path) -> dict[str, str]:
        variables = without_credentials(os.environ)
        changed = [path for file in self._diff.files for path in (file.old_path, file.new_path) if path]
        roots = import_roots(self._diff.head if side == "head" else self._diff.base, changed)
        scripts = project_scripts(self._repository.root, self._tracked)

        def before(name: str, *entries: object, separator: str = os.pathsep) -> dict[str, str]:
            return {name: separator.join(str(entry) for entry in (*entries, variables.get(name)) if entry)}

        # Bytecode is written, since it stays in the copy and makes every later start faster.
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        return (
            variables
            | before("PATH", scripts)
            | before("PYTHONPATH", self._folder / "site", *(copy / root for root in roots))
            | before("PYTEST_PLUGINS", f"{PROBE}.plugin", separator=",")
            | {probe.PLAN_VARIABLE: str(plan), "PWD": str(copy), "PY_COLORS": "0"}
        )


def _follow(process: subprocess.Popen[bytes], log: Log, seconds_each: float, deadline: float) -> float:
    """Waits until pytest ends or is too late. Returns how long its last step has taken."""
    steps, since = 0, time.monotonic()
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_SECONDS)
        log.catch_up()
        now = time.monotonic()
        if log.steps != steps:
            steps, since = log.steps, now
        if process.returncode is not None or now > deadline or (steps and now - since >= seconds_each):
            return now - since


def _refusal(output: Path, copy: Path, status: int | None) -> str:
    if status is None:
        return "it was still collecting tests when the time was up"
    if status == 0:
        return "the command ended without running pytest, or hid `PYTHONPATH` and `PYTEST_PLUGINS` from it"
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
