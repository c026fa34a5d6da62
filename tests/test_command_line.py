"""The command as a person or a script runs it."""

import json
import os
import pty
import re
import signal
import subprocess

import pytest

from moss_review.version import VERSION
from support.repository import MOSS_REVIEW

BEFORE = {"billing.py": "def charge(amount): ...\n", "shop.py": "from billing import charge\n\ncharge(5)\n"}
BREAK = {"billing.py": "def charge(amount, currency): ...\n"}
UNUSED = {"extra.py": "def _spare(): ...\n"}


@pytest.fixture
def shop(repo):
    repo.commit(BEFORE)
    return repo


def rules(done):
    return [finding["rule"] for finding in json.loads(done.stdout)["findings"] if finding["check"] != "tests"]


def state(repo):
    return {
        path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file() and "moss-review" not in path.parts
    }


def on_terminal(repo, *arguments, **env):
    leader, follower = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    with subprocess.Popen([MOSS_REVIEW, *arguments], cwd=repo.path, stdout=follower, stderr=follower, env=environment):
        os.close(follower)
        output = b""
        try:
            while chunk := os.read(leader, 4096):
                output += chunk
        except OSError:
            return output.decode()
    return output.decode()


def test_every_way_in_gives_the_same_findings(shop, tmp_path):
    shop.git("checkout", "--quiet", "-b", "change")
    shop.write(BREAK)
    patch = tmp_path / "change.patch"
    patch.write_text(shop.git("diff") + "\n")
    untouched = state(shop)
    runs = [
        shop.run("--format", "json"),
        shop.run("--base", "main", "--format", "json"),
        shop.run(patch, "--format", "json"),
        shop.run("-", "--format", "json", stdin=patch.read_text()),
    ]
    assert state(shop) == untouched
    shop.git("add", "--all")
    runs.append(shop.run("--staged", "--format", "json"))
    shop.commit()
    runs += [shop.run("--base", "main", "--head", "change", "--format", "json"), shop.run(patch, "--format", "json")]

    findings = [json.loads(done.stdout)["findings"] for done in runs]
    assert [done.returncode for done in runs] == [1] * 7
    assert (findings[0][0]["rule"], findings[0][0]["path"], findings[0][0]["line"]) == ("broken-call", "shop.py", 3)
    assert all(each == findings[0] for each in findings)


def test_the_report_keeps_its_contract(shop):
    base = shop.git("rev-parse", "HEAD")
    head = shop.commit(BREAK)
    report = json.loads(shop.run("--base", base, "--head", head, "--format", "json").stdout)

    assert (report["schema"], report["base"], report["head"], report["complete"]) == (1, base, head, True)
    assert report["changes"][0].keys() >= {"symbol", "path", "line", "kind", "drift", "risk", "tests"}
    assert report["findings"][0].keys() >= {
        *("check", "rule", "severity", "path", "line", "end_line", "symbol", "message", "evidence", "fingerprint")
    }
    assert report["findings"][0]["evidence"] == [{"path": "billing.py", "line": 1, "note": "`currency` added here"}]


def test_an_empty_change_still_gives_a_report(shop):
    done = shop.run("--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["complete"], report["changes"], report["findings"]) == (0, True, [], [])


@pytest.mark.parametrize(("level", "code"), [("critical", 0), ("warning", 1), ("suggestion", 1), ("never", 0)])
def test_fail_on_sets_the_exit_code(shop, level, code):
    shop.write(UNUSED)
    assert shop.run("--fail-on", level).returncode == code


def test_only_and_skip_take_checks_and_rules(shop):
    shop.write(BREAK | UNUSED)
    assert rules(shop.run("--only", "dead-code", "--format", "json")) == ["unused-new"]
    assert rules(shop.run("--only", "broken-call,dead-code", "--skip", "unused-new", "--format", "json")) == [
        "broken-call"
    ]


def test_output_goes_to_the_file_alone(shop, tmp_path):
    shop.write(BREAK)
    done = shop.run("--format", "markdown", "--output", tmp_path / "comment.md")
    assert (done.returncode, done.stdout) == (1, "")
    assert "now requires" in (tmp_path / "comment.md").read_text()


def test_a_terminal_gets_colour_and_source_unless_told_otherwise(shop):
    shop.write(BREAK)
    coloured = on_terminal(shop)
    assert "\x1b[" in coloured
    assert "charge(5)" in re.sub(r"\x1b\[[\d;]*m", "", coloured)
    assert "\x1b[" not in on_terminal(shop, NO_COLOR="1")
    assert "\x1b[" not in shop.run().stdout


def test_index_shows_progress_only_on_a_terminal(shop):
    assert "Indexing" in on_terminal(shop, "index")
    done = shop.run("index")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--base", "nowhere"], "`nowhere` is not a branch"),
        (["missing.patch"], "no patch file or command `missing.patch`"),
        (["expalin"], "Did you mean `explain`?"),
        (["shop.py"], "patch"),
        (["--only", "calers"], "Did you mean `callers`?"),
        (["--only", "secret", "--skip", "secret"], "leave no rule"),
        (["--format", "pdf"], "invalid choice"),
        (["--staged", "--base", "main"], "takes no patch"),
        (["--coverage", "nowhere.xml"], "Cannot read the coverage file"),
        (["--output", "no/such/folder"], "Cannot write"),
        (["explain", "orphan"], "Did you mean `orphaned`?"),
    ],
)
def test_bad_input_exits_2_with_one_message(shop, arguments, cause):
    done = shop.run(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr


def test_outside_a_repository(tmp_path):
    done = subprocess.run([MOSS_REVIEW], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "repository" in done.stderr
    assert "Traceback" not in done.stderr


def test_version_help_and_explain_need_no_repository(tmp_path):
    def output(*arguments):
        return subprocess.run(
            [MOSS_REVIEW, *arguments], cwd=tmp_path, capture_output=True, text=True, check=True
        ).stdout

    assert output("--version") == f"moss-review {VERSION}\n"
    assert len(output("--help").splitlines()) < 45
    assert "It cannot see" in output("explain", "broken-call")


def test_a_closed_pipe_is_not_a_pass(shop):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([MOSS_REVIEW], cwd=shop.path, stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_no_traceback_and_no_files(shop, tmp_path, stop):
    patch, scratch = tmp_path / "fifo", tmp_path / "scratch"
    os.mkfifo(patch)
    scratch.mkdir()
    environment = {**os.environ, "TMPDIR": str(scratch)}
    # A shell that puts the tests in the background has them ignore interrupts, and their children too.
    options = {"env": environment, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([MOSS_REVIEW, patch], cwd=shop.path, stderr=subprocess.PIPE, **options) as process:
        with patch.open("w"):
            process.send_signal(stop)
            process.wait()
        assert process.returncode not in (0, 1)
        assert b"Traceback" not in process.stderr.read()
    assert list(scratch.iterdir()) == []


def test_replay_reviews_past_changes(shop):
    shop.commit(BREAK, "Take a currency")
    shop.commit({"README.md": "Hello\n"}, "Add a readme")
    done = shop.run("replay", "2")
    assert done.returncode == 0
    assert re.search(r"Take a currency\n  critical broken-call shop.py:3", done.stdout)
    assert "2 changes: 1 with a critical, 1 with nothing above a suggestion." in done.stdout
