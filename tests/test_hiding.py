"""Nothing that a change does to a file's size, layout, header or folder hides what is wrong in it."""

import pytest

from moss_review.api import review
from moss_review.index.machine_made import is_minified, says_generated
from moss_review.model.paths import PathKind, folder_of_kind, is_kind
from moss_review.model.report import Report, Skipped
from moss_review.report.formats import render

LIBRARY = {"billing.py": "def charge(amount): ...\n"}
CORRECT = "from billing import charge\n\ncharge(5)\n"
BROKEN = "from billing import charge\n\ncharge(5, 6)\n"
PADDING = f"# {'pad ' * 100}\n" * 3000
BUNDLE = "".join(f"function f{n}(a,b){{var c=a+b;return c?f{n}(b):a}}" for n in range(200)) + "\n"
WITH_HELPER = "def _trim(text):\n    return text.strip()\n\n\ndef clean(text):\n    return _trim(text)\n"
WITHOUT_CALL = WITH_HELPER.replace("return _trim(text)", "return text")


def found(report):
    return [(each.rule, each.path, each.line) for each in report.findings]


@pytest.mark.parametrize("before", [{}, {"shop.py": CORRECT}, {"shop.py": CORRECT + PADDING}], ids=range(3))
@pytest.mark.parametrize("filler", [PADDING, "x=1;" * 600], ids=["padding", "a long line"])
def test_a_broken_call_is_found_whatever_surrounds_it(repo, before, filler):
    repo.commit(LIBRARY | before)
    repo.write({"shop.py": f"{BROKEN.rstrip()};{filler}"})
    report = review(repo.path, only=["callers"])
    assert (found(report), report.exit_code()) == ([("broken-call", "shop.py", 3)], 1)


def test_an_untouched_caller_that_is_too_large_is_named_in_the_headline(repo):
    repo.commit(LIBRARY | {"shop.py": CORRECT + PADDING})
    repo.write({"billing.py": "def charge(amount, currency): ...\n"})
    assert "1 step skipped (callers)" in render(review(repo.path, only=["callers"]), "markdown").splitlines()[0]


def test_padding_hides_no_flaw_from_the_scanners(repo):
    repo.commit({"run.py": "import os\n"})
    repo.write({"run.py": "import os\nos.system(input())\n" + PADDING})
    assert found(review(repo.path, only=["bandit"])) == [("bandit/B605", "run.py", 2)]


@pytest.mark.parametrize("before", [{}, {"shop.py": CORRECT}], ids=["new", "edited"])
@pytest.mark.parametrize("filler", [PADDING * 8, "# \0\n", "x = 1" + "+1" * 9000], ids=["size", "NUL", "depth"])
def test_making_a_file_unreadable_is_no_pass(repo, before, filler):
    repo.commit(LIBRARY | before)
    repo.write({"shop.py": BROKEN + filler})
    report = review(repo.path, only=["callers"])
    assert report.exit_code() == 2
    assert "`shop.py` could not be reviewed" in report.errors[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"clip.ts": b"G\0\xff\xfe" * 500}),
        ({}, {"static/app.js": BUNDLE}),
        ({}, {"static/app.js": BUNDLE.replace("}", "}\n")}),
        ({"static/app.js": BUNDLE}, {"static/app.js": BUNDLE + "f1(2);\n"}),
        ({"Old.cs": "class A {}".encode("utf-16")}, {"Old.cs": "class B {}".encode("utf-16")}),
        ({".moss-review.toml": 'generated = ["table.py"]', "table.py": "x = 1\n"}, {"table.py": PADDING * 8}),
    ],
    ids=["video", "new bundle", "wrapped bundle", "bundle", "never readable", "declared generated"],
)
def test_what_was_never_ours_to_read_is_only_listed(repo, before, after):
    repo.commit(before)
    repo.write(after)
    report = review(repo.path)
    assert (report.exit_code("suggestion"), report.changes) == (0, [])
    assert [(each.path, each.changed_source) for each in report.skipped] == [(*after, True)]


def test_a_bundle_that_is_not_minified_is_left_out_unless_it_was_hand_written(repo):
    bundle = "/******/ \tfunction __webpack_require__(id) {}\n" + "if (ready) {\n  start();\n}\n" * 2500
    repo.commit({"lib.js": "export function pay() {}\n", "app.js": 'import { pay } from "./lib.js";\npay();\n'})
    repo.write({"viewer.js": bundle, "app.js": 'import { refund } from "./lib.js";\nrefund();\n' + bundle})
    report = review(repo.path, only=["missing-symbol"])
    assert found(report) == [("missing-symbol", "app.js", 1)]
    assert [(each.path, each.reason) for each in report.skipped] == [("viewer.js", "minified or bundled")]


def test_a_new_bundle_too_large_to_read_is_no_error(repo):
    repo.commit({"lib.js": "export function pay() {}\n"})
    repo.write({"static/app.js": BUNDLE * 150})
    report = review(repo.path, only=["missing-symbol"])
    assert report.complete and [each.path for each in report.skipped] == ["static/app.js"]


def test_a_script_that_the_change_makes_look_minified_is_still_read(repo):
    repo.commit({"lib.js": "export function pay() {}\n", "app.js": 'import { pay } from "./lib.js";\npay();\n'})
    repo.write({"app.js": 'import { refund } from "./lib.js";\nrefund();\n' + BUNDLE})
    assert found(review(repo.path, only=["callers"]))[0] == ("missing-symbol", "app.js", 1)


@pytest.mark.parametrize(
    "script",
    [
        f'export const logo = "{"QUJD" * 5000}";\n',
        f"const table = [{'1,' * 9000}];\n",
        "export const f = (a) => a;\n" * 200,
    ],
    ids=["string", "table", "short lines"],
)
def test_long_is_not_minified(script):
    assert not is_minified(script.encode())


def test_one_line_of_statements_is_minified_with_its_spaces_too():
    assert is_minified(b"function f( a, b ) { var c = a + b; return c; } " * 50)


@pytest.mark.parametrize(
    ("header", "is_marker"),
    [
        ("// Code generated by stringer; DO NOT EDIT.", True),
        ("# -*- coding: utf-8 -*-\r\n# Generated by Django 5.1 on 2025-01-01\r\n", True),
        ("\ufeff// <auto-generated />", True),
        ("# Auto generated table", True),
        ("/*\n * Copyright\n *\n * NOTE: This class is auto generated by a tool.", True),
        ('"""\nThis file was automatically generated.\n"""', True),
        ("# generated by datamodel-codegen:", True),
        ("/** @generated */", True),
        ("/*\n  @generated\n*/", True),
        ("# Lock file, @generated by a tool.", True),
        ('"""@generated"""', True),
        ('MARKERS = ["@generated"]', False),
        ("# DO NOT EDIT THIS FILE!", True),
        ('"""Parses the logs generated by the router."""', False),
        ("# Parses the logs that are\n# generated by the router.", False),
        ("# Do not edit without asking the owner.", False),
        ('# "This file is generated" is a common header.', False),
        ("# Keys are auto-generated on save.", False),
        ("autogenerated = True", False),
        ('words = {\n  "Automatically generated list": 1,', False),
    ],
)
def test_which_headers_mark_a_generated_file(header, is_marker):
    assert says_generated(header.encode()) == is_marker


@pytest.mark.parametrize(("was_marked", "rules"), [(False, ["orphaned"]), (True, [])])
def test_a_marker_counts_only_if_base_had_it(repo, was_marked, rules):
    marker = "# Generated by a tool. Do not edit.\n"
    repo.commit({"text.py": marker * was_marked + WITH_HELPER})
    repo.write({"text.py": marker + WITHOUT_CALL})
    assert [each.rule for each in review(repo.path, only=["orphaned"]).findings] == rules


def test_code_that_leaves_an_ignored_folder_is_new(repo):
    repo.commit(LIBRARY | {".moss-review.toml": 'ignore = ["drafts/"]', "drafts/shop.py": BROKEN})
    repo.write({"drafts/shop.py": None, "shop.py": BROKEN})
    report = review(repo.path, only=["callers"])
    assert found(report) == [("broken-call", "shop.py", 3)]
    assert [(file.old_path, file.hunks) for file in report.files] == [("drafts/shop.py", [])]


@pytest.mark.parametrize("format", ["text", "markdown", "github", "codequality", "rdjson", "sarif", "json"])
def test_every_format_names_a_step_that_did_not_run(format):
    skipped = [Skipped("", "no model", step="purpose-drift")]
    text = render(Report(base="a", head="b", complete=True, changes=[], findings=[], skipped=skipped), format)
    headline = {"text": text.splitlines()[-1], "markdown": text.splitlines()[0]}.get(format, text)
    assert "purpose-drift" in headline


def test_the_driver_says_which_rule_skipped_a_step(repo):
    base = repo.commit({"docs/notes.toml": "[["})
    head = repo.commit({"docs/notes.toml": ""})
    report = review(repo.path, base=base, head=head, only=["notes"])
    assert [each.step in ("note", "stale-note") for each in report.skipped] == [True]


def test_the_kinds_of_a_path():
    assert is_kind("docs/examples/setup.py", PathKind.TOOLING)
    assert folder_of_kind("a/docs/examples/b.py", PathKind.SIDE_CODE) == "a/docs/"
    assert not is_kind("src/vendors.py", PathKind.NOT_OURS)
    assert not is_kind("contest/docs.py", PathKind.TEST | PathKind.DOCS)
