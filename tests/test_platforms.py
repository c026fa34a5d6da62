"""Where a dependency has no wheel, the review still runs, and names the step that it could not."""

import json
import subprocess
import sys

import pytest

# Python takes a module that is set to None for one that is not installed.
WITHOUT = """
import sys
sys.modules.update(dict.fromkeys(sys.argv.pop(1).split(",")))
from moss_review.cli.main import main
main()
"""


def run_without(packages, repo, *arguments):
    command = [sys.executable, "-I", "-c", WITHOUT, packages, *arguments]
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True)


def test_a_review_without_semgrep_names_it_and_keeps_the_other_findings(repo):
    base = repo.commit({"lib.py": "def fee(amount): ...\n", "shop.py": "from lib import fee\n\nfee(1)\n"})
    repo.commit({"lib.py": "def fee(amount, rate): ...\n", "run.js": "module.exports = (code) => eval(code);\n"})
    done = run_without("semgrep", repo, "--base", base, "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["complete"]) == (1, True)
    assert "broken-call" in [finding["rule"] for finding in report["findings"]]
    assert [skipped["step"] for skipped in report["skipped"]] == ["semgrep"]
    assert "semgrep" in run_without("semgrep", repo, "--base", base).stdout.splitlines()[-1]


@pytest.mark.parametrize("missing", ["fastembed,huggingface_hub", "sqlite_vec"])
def test_search_without_embeddings_goes_by_words_and_embedding_says_why_not(repo, missing):
    repo.commit({"billing.py": "def refund_payment(amount): ...\n"})
    assert "refund_payment" in run_without(missing, repo, "search", "refund a payment").stdout
    done = run_without(missing, repo, "index", "--embed")
    assert done.returncode == 2
    assert "no build for this platform" in done.stderr
