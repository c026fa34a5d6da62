"""A notebook's code is reviewed like any other, and every line that we report is one of the stored file."""

import ast
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moss_review.api import review
from moss_review.change.line_diff import hunks_between
from moss_review.languages.documents.notebook import read
from moss_review.model.documents import Document, Region

LIBRARY = {"sales.py": "def total(rows, tax=0):\n    return sum(rows) + tax\n"}
IMPORT = "%matplotlib inline\n!pip list\nfrom sales import total"
TOKEN = "gh" + "p_" + "Xw4Rt8Yb2Nm6Kc9Vd3Hs7Lq5Fz1Gj0PaUeTo"


def notebook(*cells, output="", indent=1, split=True, language="python"):
    def cell(source):
        lines = [f"{line}\n" for line in source.split("\n")]
        lines[-1] = lines[-1][:-1]
        outputs = [{"output_type": "display_data", "data": {"text/plain": [output], "source": [float("nan")]}}]
        return {"cell_type": "code", "metadata": {}, "outputs": outputs, "source": lines if split else source}

    prose = {"cell_type": "markdown", "metadata": {}, "source": ["total() sums it up"]}
    metadata = {"kernelspec": {"language": language}}
    return json.dumps(
        {"cells": [prose, *map(cell, cells)], "metadata": metadata, "nbformat": 4}, indent=indent
    ).encode()


def line_of(content, text):
    return next(number for number, line in enumerate(content.split(b"\n"), 1) if text.encode() in line)


@pytest.mark.parametrize(
    "stored",
    [
        notebook(IMPORT, "x = 1\ntotal([x], tax=2)"),
        notebook(IMPORT, "x = 1\ntotal([x], tax=2)", indent=None, split=False),
        b"\xef\xbb\xbf" + notebook(IMPORT, "%time total([x], tax=2)").replace(b"\n", b"\r\n"),
        notebook(IMPORT, "%%time\ntotal([x], tax=2)", output="A" * 9_000_000),
    ],
    ids=["plain", "one line", "BOM and CRLF", "large outputs"],
)
def test_an_untouched_notebook_is_a_caller(repo, stored):
    repo.commit(LIBRARY | {"study.ipynb": stored})
    repo.write({"sales.py": LIBRARY["sales.py"].replace("tax", "vat")})
    report = review(repo.path, only=["callers"])
    [finding] = report.findings
    assert (finding.rule, finding.path, finding.line) == ("broken-call", "study.ipynb", line_of(stored, "tax=2"))
    assert (finding.excerpt, finding.within, finding.fix) == (["total([x], tax=2)"], "cell 3", None)
    assert [(each.path, each.line) for each in report.changes[0].callers] == [("study.ipynb", finding.line)]
    assert report.skipped == []


def test_only_what_the_change_wrote_in_a_notebook_is_reported(repo):
    old = "import os\nos.system(input('old'))"
    repo.commit(LIBRARY | {"study.ipynb": notebook(IMPORT, old)})
    stored = notebook(IMPORT, "unused = total(1, 2, 3)\neval(input())", old, output=f"key {TOKEN}")
    repo.write({"study.ipynb": stored})
    report = review(repo.path)
    assert {(each.rule, each.line) for each in report.findings if each.rule != "secret"} == {
        ("broken-call", line_of(stored, "unused")),
        ("bandit/B307", line_of(stored, "eval(")),
    }
    assert line_of(stored, TOKEN) in [each.line for each in report.findings if each.rule == "secret"]
    assert (report.errors, report.skipped) == ([], [])


@pytest.mark.parametrize(
    ("before", "after", "is_found"),
    [
        ("x = 1", "x = = 1", True),
        ("x = 1", "x = max(1", True),
        ("x = = 2", "x = = 1", False),
        ("x = 1", "import asyncio\nx = await asyncio.sleep(1)", False),
    ],
)
def test_a_cell_that_no_longer_parses_is_a_warning(repo, before, after, is_found):
    stored = notebook(after, "y = 2")
    repo.commit({"study.ipynb": notebook(before, "y = 2")})
    repo.write({"study.ipynb": stored})
    found = [(each.rule, each.severity, each.line) for each in review(repo.path, only=["faults"]).findings]
    assert found == ([("syntax-error", "warning", line_of(stored, after))] if is_found else [])


def test_new_outputs_are_no_change(repo):
    repo.commit(LIBRARY | {"study.ipynb": notebook(IMPORT, "total(1, 2, 3)")})
    repo.write({"study.ipynb": notebook(IMPORT, "total(1, 2, 3)", output="A" * 600_000, indent=2)})
    report = review(repo.path)
    assert (report.findings, report.changes, report.skipped, report.errors) == ([], [], [], [])


def test_a_break_that_only_the_merge_has_is_placed_in_the_stored_file(repo):
    fork = repo.commit(LIBRARY)
    target = repo.commit({"sales.py": "def total(rows): ...\n"})
    repo.git("checkout", "--quiet", "-b", "change", fork)
    stored = notebook(IMPORT, "total([1], 2)")
    [finding] = review(repo.path, base=target, head=repo.commit({"a.ipynb": stored}), only=["callers"]).findings
    assert (finding.line, finding.commit) == (line_of(stored, "[1], 2"), "")


def test_a_query_gives_stored_lines(repo):
    stored = notebook(IMPORT, "total([1], 2)")
    repo.commit(LIBRARY | {"study.ipynb": stored})
    assert f"study.ipynb:{line_of(stored, '[1], 2')} " in repo.run("impact", "total").stdout


def test_edges_and_skeletons_give_stored_lines(repo):
    stored = notebook(IMPORT, "def spent():\n    return total([1], 2)")
    repo.commit(LIBRARY | {"study.ipynb": stored})
    [edge] = json.loads(repo.run("graph", "--format", "json").stdout)["edges"]
    assert (edge["from"], edge["line"]) == ("study.ipynb::spent", line_of(stored, "[1], 2"))
    assert f" {line_of(stored, 'def spent')} def spent()" in repo.run("show", "study.ipynb").stdout


@pytest.mark.parametrize(
    ("before", "after", "reason", "exit_code"),
    [
        (notebook("x = 1"), notebook("x = 1")[:-9], "not valid JSON", 2),
        (notebook("x <- 1", language="R"), notebook("x <- 2", language="R"), "its language is not analysed", 0),
    ],
    ids=["broken", "another language"],
)
def test_a_notebook_that_cannot_be_read_is_named(repo, before, after, reason, exit_code):
    repo.commit({"study.ipynb": before})
    repo.write({"study.ipynb": after})
    report = review(repo.path)
    assert ([reason in each.reason for each in report.skipped], report.exit_code()) == ([True], exit_code)


@pytest.mark.parametrize(
    "cell",
    [
        "%%bash\nfor f in *; do echo 'it's; done",
        "if ready:\n    !echo don't \\\n      stop\n    %cd ..",
        "files = !ls *.csv\nseconds = %timeit -o -n 3 work()",
        "len?\n??len\nnp.*load*?",
        "pip install pandas==2.2\ncd ../data",
        "%run helpers.ipynb",
        "  x = 1\n  y = 2",
    ],
)
def test_what_ipython_accepts_is_python(cell):
    text = read(notebook(cell)).text
    assert len(text.splitlines()) == len(cell.splitlines())
    ast.parse(text)


@pytest.mark.parametrize("cell", ["x = (7\n% 2\n!= 1)", 'sql = """\n%s\n!x"""', "y = 7 \\\n% 2", "cat = ls", "cd in x"])
def test_python_that_looks_like_a_magic_is_left_alone(cell):
    assert read(notebook(cell)).text.decode() == f"{cell}\n"


CODE_LINES = st.text('ab"\\[]{}:,é\u2028', max_size=8).map(lambda text: f"#{text}")


@given(st.lists(st.lists(CODE_LINES, min_size=1)), st.sampled_from([None, 0, 2]), st.booleans(), CODE_LINES)
def test_each_line_maps_to_the_stored_line_that_holds_it(cells, indent, split, output):
    stored = notebook(*map("\n".join, cells), indent=indent, split=split, output=output)
    document, lines = read(stored), [line for cell in cells for line in cell]
    assert document.text.decode() == "".join(f"{line}\n" for line in lines)
    assert list(document.line_map) == sorted(document.line_map)
    names = [f"cell {number}" for number, cell in enumerate(cells, 2) for _ in cell]
    for number, line in enumerate(lines, 1):
        assert json.dumps(line)[1:-1] in stored.decode().split("\n")[document.stored_line(number) - 1]
        assert document.region_at(number).name == names[number - 1]


@given(
    st.recursive(
        st.sampled_from([None, 1, "code", "x\n"]),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["cells", "source", "cell_type"]), inner),
        max_leaves=12,
    )
)
def test_any_json_is_read_or_refused(value):
    for candidate in (value, {"cells": [{"cell_type": "code", "source": value}], "metadata": value}):
        document = read(json.dumps(candidate).encode())
        assert document.unread or len(document.line_map) == document.text.count(b"\n")


def test_a_parser_gets_only_its_regions_at_their_offsets():
    document = Document("<é>\r\n<s>a\nb</s>".encode(), (Region("javascript", 9, 12),))
    assert document.program("javascript") == b"    \r\n   a\nb    "


@given(st.lists(st.sampled_from("abcdefgh")), st.lists(st.sampled_from("abcdefgh")))
def test_hunks_turn_the_old_text_into_the_new(old, new):
    patched = list(old)
    for hunk in reversed(hunks_between(old, new)):
        start = hunk.old_start - bool(hunk.old_count)
        patched[start : start + hunk.old_count] = [new[line - 1] for line in hunk.added]
    assert patched == new
