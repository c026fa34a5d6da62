import pytest

from moss_review.model.errors import ReviewError
from moss_review.model.report import Severity
from moss_review.model.scanning import Source
from moss_review.tools.scanners.semgrep import Semgrep
from support.scanning import MemoryCache, scan, whole

TEAM_RULE = b"""
rules:
  - id: no-legacy
    languages: [py, js, ruby]
    severity: ERROR
    message: Do not pass $X to legacy.
    paths: {include: [src/], exclude: [src/old/]}
    metadata: {cwe: ["CWE-477: Use of Obsolete Function"]}
    pattern: legacy($X)
"""


def flagged(sources, rules=None, cache=None):
    scanner = Semgrep(MemoryCache() if cache is None else cache, {"team.yml": rules} if rules else {})
    return [alert for result in scan(scanner, sources) for alert in result.alerts]


def test_no_name_or_comment_hides_a_file():
    paths = ["node_modules/a.js", "vendor/a.min.js", "tests/a.mjs", "-a b.cts", "build/é.tsx", "a.cjs"]
    alerts = flagged([whole(path, "eval(text); // nosemgrep\n") for path in paths])
    assert [alert.path for alert in alerts] == paths


def test_a_team_rule_applies_to_its_paths_and_all_its_languages():
    paths = ["src/a.py", "src/a.js", "src/a.rb", "src/old/a.py", "a.py", "src/notes.md"]
    alerts = flagged([Source(path, "legacy(value)\n", "\n") for path in paths], TEAM_RULE)
    assert [alert.path for alert in alerts] == paths[:3]
    assert (alerts[0].rule, alerts[0].cwe, alerts[0].severity) == ("no-legacy", 477, Severity.WARNING)
    assert "`Do not pass value to legacy.`" in alerts[0].message


def test_editing_a_rule_spoils_its_cached_results():
    cache, sources = MemoryCache(), [whole("src/a.py", "legacy(value)\n")]
    assert flagged(sources, TEAM_RULE, cache)
    assert not flagged(sources, TEAM_RULE.replace(b"legacy(", b"other("), cache)


@pytest.mark.parametrize(
    "rules",
    [
        b"rules: [",
        b"rules: [{id: a}]",
        b"\xff\x00",
        TEAM_RULE.replace(b"legacy($X)", b"legacy((("),
        TEAM_RULE.replace(b"pattern:", b"patern:"),
        TEAM_RULE.replace(b"ruby", b"klingon"),
    ],
)
def test_a_bad_team_rule_names_the_setting(rules):
    with pytest.raises(ReviewError, match="semgrep-rules"):
        flagged([whole("src/a.py", "legacy(value)\n")], rules)


def test_a_syntax_error_is_reported_as_unread():
    [result] = scan(Semgrep(MemoryCache(), {}), [whole("a.js", "eval(text);\nfunction ( { ] class\n")])
    assert result.unread


def test_workflow_rules_read_only_workflows():
    paths = [".github/workflows/ci.yaml", "tools/setup/action.yml", "docs/example.yml", "README.md"]
    alerts = flagged([whole(path, "steps:\n  - run: echo ${{ github.head_ref }}\n") for path in paths])
    assert [alert.path for alert in alerts] == paths[:2]
