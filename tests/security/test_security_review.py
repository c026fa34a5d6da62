"""What fixtures cannot hold: credentials, other tools' files, and failures."""

import json
import runpy
from pathlib import Path

from support.credentials import GITHUB_TOKEN, TOKENS, private_key


def review(repo, before, after, *options):
    base = repo.commit(before)
    repo.commit(after)
    run = repo.run("--base", base, "--head", "HEAD", "--format", "json", *(options or ("--only", "security")))
    return run, json.loads(run.stdout)


def listed(report):
    return [(each["rule"], each["severity"], each["path"], each["line"]) for each in report["findings"]]


def test_a_secret_is_reported_once_and_never_repeated(repo, tmp_path):
    files = {
        ".gitattributes": "* -diff\n",
        "app.py": f'def connect(url):\n    token = "{GITHUB_TOKEN}"\n    return url, token\n',
        "deploy/id_rsa": private_key() + "\n",
        "docs/example.md": "ghp_" + "x" * 36,
        "tests/data.json": json.dumps({"key": TOKENS["Stripe live key"]}),
    }
    run, report = review(repo, {}, files, "--cache-dir", tmp_path / "cache", "--only", "security")
    assert run.returncode == 1
    assert listed(report) == [
        ("secret", "critical", "app.py", 2),
        ("secret", "critical", "deploy/id_rsa", 2),
        ("secret", "warning", "tests/data.json", 1),
    ]
    assert report["findings"][0]["cwe"] == "CWE-798"
    stored = b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())
    everything = (run.stdout + run.stderr + stored.decode("latin-1")).lower()
    for value in (GITHUB_TOKEN[4:], private_key().split("\n")[2], TOKENS["Stripe live key"][8:]):
        assert value.lower() not in everything


def test_a_secret_that_moved_or_stayed_is_old_but_a_copy_is_new(repo):
    moved, kept = f'KEY = "{GITHUB_TOKEN}"\n', f'OTHER = "{TOKENS["Google API key"]}"\n'
    _, report = review(repo, {"a.py": moved + kept}, {"a.py": kept + "X = 1\n", "b.env": moved, "c.env": kept})
    assert listed(report) == [("secret", "critical", "c.env", 1)]


def test_tests_get_one_warning_for_a_value_and_a_suggestion_for_a_private_key(repo):
    recorded = f"uri: https://api.shop.io/?key={TOKENS['Google API key']}\n"
    files = {"tests/a.yaml": recorded * 3, "tests/b.yaml": recorded, "tests/server.pem": private_key() + "\n"}
    _, report = review(repo, {}, files)
    assert listed(report) == [("secret", "warning", "tests/a.yaml", 1), ("secret", "suggestion", "tests/server.pem", 2)]


def test_the_evidence_of_a_flow_is_its_path(repo):
    files = {
        "views.py": "from flask import request\nimport store\ndef v():\n    a = request.form['a']\n    store.run(a)\n",
        "store.py": b"\xef\xbb\xbfimport os\r\n\r\ndef run(text):\r\n    os.system(f'\xc3\xa9 {text}')\r\n",
    }
    _, report = review(repo, {}, files)
    [finding] = report["findings"]
    assert [(step["path"], step["line"]) for step in finding["evidence"]] == [
        ("views.py", 4),
        ("views.py", 5),
        ("store.py", 4),
    ]
    assert (finding["cwe"], finding["owasp"]) == ("CWE-78", "A03:2021 Injection")
    assert finding["remedy"]


def test_a_file_that_bandit_cannot_read_is_listed(repo):
    run, report = review(repo, {}, {"app.py": "def f(text):\n    print 'old'\n    return eval(text)\n"})
    assert run.returncode == 0
    assert any("bandit" in each["reason"] and each["changed_source"] for each in report["skipped"])


def test_a_scanner_that_fails_exits_2_and_the_other_still_reports(repo):
    rules = "rules: [{id: a, languages: [python], severity: ERROR, message: m, pattern: 'f((('}]"
    before = {".moss-review.toml": 'semgrep-rules = ["rules.yml"]', "rules.yml": rules}
    run, report = review(repo, before, {"app.py": "def f(text):\n    return eval(text)\n"})
    assert (run.returncode, report["complete"]) == (2, False)
    assert listed(report) == [("bandit/B307", "warning", "app.py", 2)]


def test_sarif_results_count_on_changed_lines_only(repo, tmp_path):
    def result(rule, line):
        place = {"artifactLocation": {"uri": "file:///ci/checkout/src/app.py"}, "region": {"startLine": line}}
        return {"ruleId": rule, "message": {"text": "Bad."}, "locations": [{"physicalLocation": place}]}

    driver = {"name": "lint", "rules": [{"id": "eval", "properties": {"tags": ["CWE-94"]}}]}
    results = [result("unused", 1), result("unused", 2), result("eval", 3)]
    (tmp_path / "out.sarif").write_text(json.dumps({"runs": [{"tool": {"driver": driver}, "results": results}]}))
    before, after = {"src/app.py": "import os\n"}, {"src/app.py": "import os\nimport re\neval(input())\n"}
    _, report = review(repo, before, after, "--only", "security", "--sarif", tmp_path / "out.sarif")
    assert listed(report) == [
        ("sarif/lint/unused", "warning", "src/app.py", 2),
        ("bandit/B307", "warning", "src/app.py", 3),
    ]


def test_the_benchmark_finds_nine_in_ten_flaws_and_spares_the_twins():
    benchmark = runpy.run_path(Path(__file__).parents[2] / "benchmarks/security.py")
    cases, results = benchmark["read_cases"](), benchmark["measure"]()
    share = {name: len(benchmark["warned"](drawn)) / len(cases) for name, drawn in results.items()}
    assert share["moss-review, flaws added whole"] >= 0.9
    assert share["moss-review, twins edited into flaws"] >= 0.9
    assert share["moss-review, safe twins"] <= 0.05


def test_an_ignore_cannot_hide_itself_along_with_a_critical(repo):
    imports = "import os\nfrom flask import request\n"
    view = "def run():\n    os.system(request.args['c'])  # moss-review: ignore[security] fine\n"
    _, report = review(repo, {"app.py": imports}, {"app.py": imports + view})
    assert listed(report) == [("suppression-added", "warning", "app.py", 4)]


def test_a_plain_password_is_not_quoted(repo):
    run, report = review(repo, {"db.py": ""}, {"db.py": "import psycopg\npsycopg.connect(password='tr0ub4dor&3')\n"})
    assert [finding["cwe"] for finding in report["findings"]] == ["CWE-259"]
    assert "tr0ub4dor" not in run.stdout
