"""Pauses, kills and limits, with real processes."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import psutil
import pytest

from moss_review.api import review
from moss_review.index import launch, pool
from moss_review.model.errors import ReviewError
from moss_review.system import limits
from moss_review.system.folders import LOCK
from moss_review.system.limits import Command

SPIN = "while True: pass"


@pytest.fixture(autouse=True)
def frequent_polls(monkeypatch):
    monkeypatch.setattr(limits, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(pool, "POLL_SECONDS", 0.02)


def finish(folder, program):
    with closing(Command("tool", [sys.executable, "-S", "-c", program], folder, cpu_seconds=0.3)) as command:
        return command.finish()


def dying(counter, times, name="SIGKILL"):
    """A program that dies on its first few starts."""
    return (
        f"import os\nwith open({str(counter)!r}, 'ab', 0) as file:\n    file.write(b'x')\n"
        f"    if file.tell() <= {times}: os.kill(os.getpid(), {getattr(signal, name)})\n"
    )


def test_waiting_does_not_count_against_a_command(tmp_path):
    assert finish(tmp_path, "import time; time.sleep(0.6); print('done')").output == b"done\n"


@pytest.mark.parametrize("program", [SPIN, f"import subprocess, sys; subprocess.run([sys.executable, '-c', {SPIN!r}])"])
def test_its_own_work_counts_and_so_does_its_childrens(tmp_path, program):
    with pytest.raises(ReviewError, match="seconds of CPU time"):
        finish(tmp_path, program)


def test_a_command_that_waits_for_ever_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_IDLE_POLLS", 3)
    with pytest.raises(ReviewError, match="stopped working"):
        finish(tmp_path, "import time; time.sleep(600)")


def test_a_killed_command_is_run_again_and_its_first_output_is_dropped(tmp_path):
    assert finish(tmp_path, "print(1, flush=True)\n" + dying(tmp_path / "once", 1)).output == b"1\n"
    with pytest.raises(ReviewError, match="was killed 3 times"):
        finish(tmp_path, dying(tmp_path / "always", 99))


@pytest.fixture
def broken_call(repo):
    repo.commit({"billing.py": "def charge(amount): ...\n", "shop.py": "import billing\nbilling.charge(1)\n"})
    repo.write({"billing.py": "def charge(amount, currency): ...\n"})
    return lambda: review(repo.path, only=["broken-call"])


def test_a_paused_parser_still_reads_its_file(broken_call, monkeypatch):
    start = pool.Worker.__init__

    def paused(worker):
        start(worker)
        worker.process.send_signal(signal.SIGSTOP)
        threading.Timer(2.5, worker.process.send_signal, [signal.SIGCONT]).start()

    monkeypatch.setattr(pool.Worker, "__init__", paused)
    monkeypatch.setattr(pool, "CPU_SECONDS", 2)
    assert broken_call().exit_code() == 1


@pytest.mark.parametrize(("deaths", "exit_code"), [(2, 1), (999, 2)])
def test_a_killed_parser_never_ends_as_a_pass(broken_call, monkeypatch, tmp_path, deaths, exit_code):
    monkeypatch.setattr(launch, "PROGRAM", dying(tmp_path / "count", deaths) + launch.PROGRAM)
    report = broken_call()
    assert report.exit_code() == exit_code
    assert any("was killed" in error for error in report.errors) == (exit_code == 2)


@pytest.mark.parametrize("program", [SPIN, "import os; os.abort()"])
def test_a_file_that_hangs_or_crashes_the_parser_has_no_facts(monkeypatch, tmp_path, program):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(launch, "PROGRAM", program)
    monkeypatch.setattr(pool, "CPU_SECONDS", 0.1)
    with closing(pool.Pool()) as workers:
        assert list(workers.extract([("key", "python", b"")], 0, lambda: None)) == [("key", None)]


def test_a_bug_in_a_reader_costs_only_the_file(repo, monkeypatch):
    faulty = "import moss_review.languages.go as go; type(go.LANGUAGE).facts = lambda *_: [][0]\n"
    monkeypatch.setattr(launch, "PROGRAM", launch.PROGRAM.replace("serve()", f"\n{faulty}serve()"))
    repo.commit({"a.go": "package a\n", "b.py": "x = 1\n"})
    repo.write({"a.go": "package a\nvar A = 1\n", "b.py": "def f():\n    return y\n"})
    report = review(repo.path, only=["undefined-name"])
    assert [each.path for each in report.findings] == ["b.py"]
    assert [(each.path, each.changed_source) for each in report.skipped if "IndexError" in each.reason] == [
        ("a.go", True)
    ]


def test_only_the_folders_of_dead_runs_are_swept(tmp_path):
    def start():
        program = "from moss_review.system.folders import *; f = TemporaryFolder(); print(f.path, flush=True); input()"
        pipe, variables = subprocess.PIPE, os.environ | {"TMPDIR": str(tmp_path)}
        return subprocess.Popen([sys.executable, "-c", program], stdin=pipe, stdout=pipe, env=variables, text=True)

    (tmp_path / "moss-review-notes").mkdir()
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept" / LOCK).touch()
    (tmp_path / "moss-review-link").symlink_to(tmp_path / "kept")
    strangers = {str(path) for path in tmp_path.iterdir()}
    with start() as live, start() as dead:
        live_folder, dead_folder = live.stdout.readline().strip(), dead.stdout.readline().strip()
        dead.kill()
        dead.wait()
        assert (tmp_path / dead_folder).is_dir()
        with start() as later:
            expected = {*strangers, live_folder, later.stdout.readline().strip()}
            assert {str(path) for path in tmp_path.iterdir()} == expected
    assert (tmp_path / "kept" / LOCK).exists()


def test_a_tool_ends_with_the_review_that_was_killed(tmp_path):
    program = (
        "import sys\nfrom moss_review.system.limits import Command\n"
        "command = Command('tool', [sys.executable, '-S', '-c', 'import time; time.sleep(60)'], '.', cpu_seconds=60)\n"
        "print(command._process.pid, flush=True)\ncommand.finish()"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        tool = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    with suppress(psutil.NoSuchProcess):
        # Where nothing reaps orphans, a dead process stays listed.
        for _ in range(600):
            if tool.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.05)
        tool.kill()
        pytest.fail("the tool outlived its parent")
