from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

from moss_review.api import review
from moss_review.change.schema.strings import strings
from moss_review.cli.explain import language_table
from moss_review.index.worker import extract
from moss_review.languages import registry
from moss_review.languages.sql.queries import uses
from moss_review.languages.sql.schema import steps
from moss_review.languages.sql.tokens import statements, tokenise

SQL_WORDS = """select insert into update set delete from join using on as with union create alter drop rename add table
    column view function begin end to change users email u . , ; ( ) = ' " $$ {x} -- é""".split()


def skipped(repo, files):
    base = repo.commit()
    report = review(repo.path, base=base, head=repo.commit(files), only=["callers"])
    return {each.path: (each.reason, each.changed_source) for each in report.skipped}


def test_an_outlined_file_is_named_without_alarm_and_an_unread_one_with(repo):
    found = skipped(repo, {"a.rb": "def a; end\n", "b.zig": "fn b() {}\n", "run": "#!/bin/sh\n", "notes.md": "# A\n"})

    assert {path: alarms for path, (_, alarms) in found.items()} == {"a.rb": False, "b.zig": True, "run": True}
    assert found["a.rb"][0].startswith("only outlined")


def test_without_the_extra_a_file_is_skipped_with_the_remedy(repo, monkeypatch):
    monkeypatch.delitem(registry.SUFFIXES, "rb")

    reason, alarms = skipped(repo, {"a.rb": "def a; end\n"})["a.rb"]

    assert alarms
    assert "`languages` extra" in reason


def test_a_kotlin_override_does_not_claim_to_require_what_may_have_a_default():
    plain, override = extract("outline.kotlin", b"fun a(x: Int, y: Int = 1) {}\noverride fun b(x: Int) {}").definitions[
        1:
    ]

    assert [(each.name, each.optional) for each in plain.parameters] == [("x", False), ("y", True)]
    assert override.parameters == []


def test_the_table_in_the_docs_is_current():
    page = (Path(__file__).parents[2] / "docs/languages.md").read_text(encoding="utf-8")

    assert language_table() in page, "Paste in the output of `moss-review explain --languages`."


@given(st.lists(st.sampled_from(SQL_WORDS), max_size=25).map(" ".join))
@example("(" * 5000)
@example("\ufeff\r\nCREATE TABLE é (email int);\r\nALTER TABLE é DROP email")
def test_any_sql_can_be_read_and_what_is_found_lies_where_it_is_said_to(text):
    for statement in statements(tokenise(text)):
        for found in (*steps(statement), *uses(statement)):
            assert found.column in text[found.start :]
    for definition in extract("sql", text.encode()).definitions[1:]:
        assert definition.name.encode() in text.encode()[definition.start : definition.end]


@given(st.text("ab \n\\\"'`+#/*", max_size=40), st.sampled_from(["a.py", "a.go", "a.php", "a.rs"]))
def test_strings_keep_their_places(source, path):
    for start, text in strings(path, source):
        assert all(source[start + index] == letter for index, letter in enumerate(text) if letter in "ab")


def test_a_page_has_sections_and_is_not_changed_code(repo):
    page = "# Set `up`\n\nText.\n\n```sh\n# no heading\n```\n\nUse\n---\n\nMore.\n"
    base = repo.commit()

    report = review(repo.path, base=base, head=repo.commit({"README.md": page}))

    sections = extract("markdown", page.encode()).definitions[1:]
    assert [(each.name, each.line, each.end_line) for each in sections] == [("Set up", 1, 8), ("Use", 9, 12)]
    assert (report.changes, report.findings, report.skipped, report.errors) == ([], [], [], [])
