"""Another tool's results, by difference. The tool is the real ruff."""

import json
import subprocess

import pytest

from moss_review.api import review
from moss_review.model.errors import ReviewError
from moss_review.system.programs import installed_program


def lint(repo, output):
    words = [installed_program("ruff"), "check", "--isolated", "--no-cache", "--exit-zero", "--select=F"]
    subprocess.run([*words, "--output-format=sarif", f"--output-file={output}"], cwd=repo.path, check=True)
    return output


def report_of(tool, *places):
    results = [
        {
            "ruleId": "unused",
            "message": {"text": f"{name} is unused"},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": path}, "region": {"startLine": line}}}],
        }
        for path, line, name in places
    ]
    return json.dumps({"runs": [{"tool": {"driver": {"name": tool}}, "results": results}]})


def found(report):
    return [(each.rule, each.path, each.line) for each in report.findings]


def test_a_new_result_counts_on_an_untouched_line_and_an_old_one_on_none(repo, tmp_path):
    base = repo.commit({"app.py": "import os\nimport re\nprint(re)\n"})
    old = lint(repo, tmp_path / "base.sarif")
    head = repo.commit({"app.py": "# Starts here.\nimport os  # old\nimport re\nprint(1)\n"})
    new = lint(repo, tmp_path / "head.sarif")
    report = review(repo.path, base=base, head=head, only=["sarif"], sarif=[new], sarif_base=[old])
    assert found(report) == [("sarif/ruff/F401", "app.py", 3)]


def test_untouched_files_count_only_for_a_tool_that_ran_on_base(repo, tmp_path):
    base = repo.commit({"lib.js": "export const a = 1, b = 2\n", "app.js": "use(a)\n"})
    head = repo.commit({"app.js": "use(0)\n"})
    texts = {
        "old": report_of("knip", ("lib.js", 1, "b")),
        "new": report_of("knip", ("lib.js", 1, "a"), ("lib.js", 1, "b")),
        "other": report_of("lint", ("lib.js", 1, "a")),
        "astray": report_of("knip", ("nowhere.js", 1, "b")),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    options = {"base": base, "head": head, "only": ["sarif"], "sarif": [tmp_path / "new", tmp_path / "other"]}
    report = review(repo.path, **options, sarif_base=[tmp_path / "old"])
    assert found(report) == [("sarif/knip/unused", "lib.js", 1)]
    assert "a is unused" in report.findings[0].message
    with pytest.raises(ReviewError, match="is in base"):
        review(repo.path, **options, sarif_base=[tmp_path / "astray"])
    with pytest.raises(ReviewError, match="only compared with"):
        review(repo.path, base=base, head=head, sarif_base=[tmp_path / "old"])
