import ast
import fcntl
import os
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import closing
from itertools import chain, repeat
from pathlib import Path
from types import SimpleNamespace

import pytest

from moss_review.git import compare
from moss_review.git.repository import Repository
from moss_review.model.diff import Tree
from moss_review.model.errors import ReviewError
from moss_review.model.running import Order
from moss_review.model.settings import Settings
from moss_review.tools.runner import probe
from moss_review.tools.runner.copies import import_roots
from moss_review.tools.runner.environment import allowed_variables
from moss_review.tools.runner.probe.statements import statements
from moss_review.tools.runner.scratch import open_runner
from support.repository import MOSS_REVIEW


def run(repo, command="", **order):
    with Repository(repo.path) as repository:
        diff = compare.commits(repository, "HEAD~", "HEAD")
        with closing(open_runner(repository, diff, Settings(test_command=command))) as runner:
            return runner.run(Order(**{"tests": None, "seconds": 120, "seconds_each": 60} | order))


def outcomes(done):
    assert not done.refusal
    return {test.partition("::")[2]: result.outcome for test, result in done.results.items()}


FINDER = """\
import sys
from importlib.util import spec_from_file_location

class Finder:
    def find_spec(name, path, target=None):
        return spec_from_file_location(name, {init!r}) if name == "shop" else None

sys.meta_path.insert(0, Finder)
"""


@pytest.mark.parametrize("install", ["path", "finder", "copy"])
def test_the_copy_is_imported_however_the_project_is_installed(repo, install):
    test = """
        import subprocess, sys
        import shop, shop._version

        def test_here():
            assert shop.SIDE == "head"

        def test_in_a_child():
            subprocess.run([sys.executable, "-c", "import shop; assert shop.side() == 'head'"], cwd="/", check=True)
    """
    source = "SIDE = '{}'\ndef side():\n    return SIDE\n"
    init = "code/shop/__init__.py"
    repo.commit({".gitignore": ".venv\n_version.py", "test_it.py": test, init: source.format("base")})
    repo.commit({init: source.format("head")})
    # An editable install must be redirected even where the change gives no hint of the package's root.
    if install != "copy":
        repo.commit({"README": ""})
    repo.write({init: source.format("work tree"), "code/shop/_version.py": ""})
    venv.create(repo.path / ".venv", symlinks=True)
    (site,) = repo.path.glob(".venv/lib/*/site-packages")
    (site / "pytest.pth").write_text(sysconfig.get_path("purelib"))
    if install == "copy":
        (site / "shop.py").write_text(source.format("installed"))
    else:
        (site / "finder.py").write_text(FINDER.format(init=str(repo.path / init)))
        (site / "shop.pth").write_text("import finder" if install == "finder" else str(repo.path / "code"))
    done = run(repo, "PYTHONPATH=elsewhere .venv/bin/python -m pytest", watch={init: {3}})
    assert outcomes(done) == {"test_here": "passed", "test_in_a_child": "passed"}
    assert [result.executed for result in done.results.values()] == [{}, {init: {3}}]
    assert not list(repo.path.glob("code/**/__pycache__"))


def test_pytest_is_looked_for_in_the_active_environment_then_in_the_work_tree_then_on_the_path(
    repo, tmp_path, monkeypatch
):
    repo.commit({".gitignore": ".venv"})
    repo.commit()
    folders = [tmp_path / "active", repo.path / ".venv", tmp_path / "path"]
    for folder in folders:
        (folder / "bin").mkdir(parents=True)
        (folder / "bin/pytest").write_text(f"#!/bin/sh\necho {folder.name}; exit 4")
        (folder / "bin/pytest").chmod(0o755)
    (tmp_path / "path/bin/git").symlink_to(subprocess.getoutput("command -v git"))
    monkeypatch.setenv("VIRTUAL_ENV", str(folders[0]))
    monkeypatch.setenv("PATH", str(folders[2] / "bin"))
    for folder in folders:
        assert run(repo).refusal == folder.name
        (folder / "bin/pytest").unlink()
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(tmp_path))
    with pytest.raises(ReviewError, match="test-command"):
        run(repo)
    assert "without running pytest" in run(repo, "true").refusal


def test_a_hang_ends_with_its_children_and_neither_it_nor_a_crash_stops_the_rest(repo, tmp_path):
    lock = tmp_path / "lock"
    tests = f"""
        import fcntl, os, subprocess, time

        def test_hangs():
            held = open({str(lock)!r}, "w")
            fcntl.flock(held, fcntl.LOCK_EX)
            for detached in (False, {sys.platform == "linux"}):
                subprocess.Popen(["sleep", "100"], stdout=held, start_new_session=detached)
            time.sleep(100)

        def test_crashes():
            os._exit(0)

        def test_passes():
            pass
    """
    repo.commit()
    repo.commit({"test_it.py": tests})
    assert outcomes(run(repo, seconds_each=2)) == {
        "test_hangs": "hung",
        "test_crashes": "failed",
        "test_passes": "passed",
    }
    # The children hold the lock for as long as they live.
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_the_tests_end_when_the_review_is_killed(repo, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    test = f"""
        import time

        def test_it():
            with open({str(pipe)!r}, "w") as held:
                time.sleep(100)
                held.write("alive")
    """
    repo.commit()
    repo.write({"test_it.py": test})
    command = [MOSS_REVIEW, "--run-tests", "--only", "failing-test"]
    with (
        subprocess.Popen(command, cwd=repo.path, env=os.environ | {"TMPDIR": str(tmp_path)}) as review,
        pipe.open() as held,
    ):
        review.kill()
        assert held.read() == ""


def test_the_projects_options_hold_but_cannot_stop_or_spread_the_run(repo, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "anything")
    tests = """
        import os, pytest, unittest

        def test_fails(): raise ValueError(chr(0xDCFF))
        def test_sees_no_token(): assert "GITHUB_TOKEN" not in os.environ
        def test_not_chosen(): pass
        @pytest.mark.slow
        def test_deselected(): pass
        @pytest.mark.xfail
        def test_expected(): assert False

        class TestOld(unittest.TestCase):
            def test_fails(self): self.assertEqual(1, 2)
    """
    settings = "[pytest]\naddopts = -x -p xdist.plugin -n 2 -m 'not slow' --ignore test_ignored.py\nmarkers = slow"
    repo.commit()
    repo.commit({"app/test_it.py": tests, "app/test_ignored.py": "1 / 0", "app/pytest.ini": settings})
    names = ["test_fails", "test_sees_no_token", "test_deselected", "test_expected", "TestOld"]
    chosen = [f"app/test_it.py::{name}" for name in names] + ["app/test_ignored.py"]
    assert outcomes(run(repo, "cd app && pytest", tests=chosen)) == {
        "test_fails": "failed",
        "test_sees_no_token": "passed",
        "test_expected": "skipped",
        "TestOld::test_fails": "failed",
    }
    done = run(repo, "cd app && pytest", tests=chosen[::-1], until_failure=True)
    assert outcomes(done) == {"TestOld::test_fails": "failed"}


@pytest.mark.parametrize(
    ("files", "changed", "roots"),
    [
        ("bot/app/__init__.py", "bot/app/a.py", ["", "bot", "src"]),
        ("api/pyproject.toml api/src/space/app/__init__.py", "api/src/space/app/a.py", ["api/src", "src", ""]),
        ("src/__init__.py", "src/a.py", [""]),
        ("src/types.py", "src/a.py", [""]),
        ("src/app/__init__.py", "tests/test_a.py", ["src", ""]),
    ],
)
def test_import_roots(files, changed, roots):
    assert import_roots(Tree("", dict.fromkeys(files.split(), "")), [changed]) == roots


def test_only_known_variables_and_those_asked_for_are_passed():
    passed = ["PATH", "HOME", "CI", "DJANGO_SETTINGS_MODULE", "DATABASE_URL", "SHOP_MODE"]
    withheld = ["GH_TOKEN", "DBPASS", "JAVA_OPTS", "GITHUB_ENV", "GIT_INDEX_FILE", "MOSS_REVIEW_LLM_KEY", "MY_SHOP_ID"]
    variables = dict.fromkeys(passed + withheld, "x")
    assert list(allowed_variables(variables, ["DATABASE_URL", "SHOP_*", "MOSS_*"])) == passed


def test_a_pause_of_the_review_is_not_counted_against_the_tests(repo, monkeypatch):
    repo.commit()
    repo.commit({"test_it.py": "import time\n\ndef test_it():\n    time.sleep(0.3)\n"})
    started = time.monotonic()
    # The clock leaps by an hour while the tests start.
    clock = SimpleNamespace(monotonic=iter(chain([started] * 2, repeat(started + 3600))).__next__)
    monkeypatch.setattr("moss_review.tools.runner.scratch.time", clock)
    assert outcomes(run(repo)) == {"test_it": "passed"}


def test_statements_are_those_that_can_run_and_are_not_excused():
    source = b"""\
@decorated
def f(a):
    "Documentation."
    global g
    total = sum(
        a,
    )
    if a:  # pragma: no cover
        return 1
    elif total:
        return 2
    else:  # pragma: no cover
        return 3
if typing.TYPE_CHECKING:
    import this
"""
    assert statements(source) == [[1, 2], [5, 6, 7], [10], [11]]


def test_the_probe_is_written_for_python_3_8():
    trees = [ast.parse(file.read_bytes(), feature_version=(3, 8)) for file in Path(probe.__file__).parent.glob("*.py")]
    imported = {node.module for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert not any((name or "").startswith("moss_review") for name in imported)
