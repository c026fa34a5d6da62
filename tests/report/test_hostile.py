"""A fork can write the report by hand, so any string in it may be an attack."""

import json
import re
import unicodedata
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import quote

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st

from moss_review.model.report import Caller, Evidence, Fix, Ignore, Severity, Skipped
from moss_review.report.comment import inline, summary
from moss_review.report.escape import plain
from moss_review.report.formats import FORMATS, render
from moss_review.report.markdown import prose, suggestion
from moss_review.report.mermaid import flowchart
from support.reports import HEAD, change, finding, report

ATTACKS = [
    *"`|\\*_~[]()<>!#@&$:/.-\"' \t\n\r\x00\x1b\x9b\u202e\u2028\u200b\ufe0f\udc80",
    *["```", "\n```\n", "~~~", "\\|", "\n\n", "` `", "**", "]: ", "[^1]", "1. ", "---", "word", "é", "www."],
    *["@octocat", "#12", "GH-12", "!34", "a/b#1", "deadbeef1", ":tada:", "&#64;octocat", "me@evil.test"],
    *["\n/merge", "\r/close", "/approve", "http://evil.test", "www.evil.test", "[x](//evil.test)"],
    *["![x](//evil.test)", "<img src=x>", "</details>", "<!-- moss-review -->", "-->", "$x$", "{{ 7*7 }}"],
    *["\n::error::x", " ::stop-commands::x", "##[group]x", "\x1b[2J", "\x1b]8;;x\x07", '"]\nclick n0', "../"],
]
hostile = st.lists(st.sampled_from(ATTACKS) | st.characters(), max_size=7).map("".join)
REFERENCES = re.compile(r"[@#$~&<>\[\]{}|\\*_`]|!\w|GH-\d|://|www\.|:\w+:|\b[0-9a-f]{7,}\b")
COMMAND = re.compile(r"^\s*::|##\[", re.MULTILINE)


class Page(HTMLParser):
    """Markdown as GitHub's parser reads it, with raw HTML let through."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.links, self.words, self.code, self.in_code = Counter(), [], "", [], False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.in_code = tag == "code"
        self.words += " "

    def handle_endtag(self, tag):
        self.tags["/" + tag] += 1
        self.in_code = False

    def handle_data(self, data):
        if self.in_code:
            self.code.append(data)
        else:
            self.words += data

    def frame(self):
        return {tag: self.tags[tag] for tag in ("details", "/details", "table", "tr", "td", "pre", "h3")}


def link(commit, path, line):
    return f"https://example.com/{commit or HEAD}/{quote(path, errors='replace')}#L{line}"


def filled(one, two):
    """A report with these in every string."""
    common = {
        "symbol": one,
        "within": two,
        "cause": "c" + one,
        "cwe": two,
        "owasp": one,
        "excerpt": [one, two],
    }
    return report(
        finding(path=one, rule=two, message="a" + one, remedy=two, evidence=[Evidence(two, 1, one)], **common),
        finding(path=two, message="b" + two, remedy=one, commit=one, fix=Fix(two), **common),
        finding(severity=Severity.SUGGESTION, path=two, message=one, check=one, fingerprint=two),
        finding(severity=Severity.WARNING, path=one, message=two, evidence=[Evidence(one, 1, two, two)]),
        changes=[
            change(symbol=one, path=two, drift=[one, two], tests=[one], callers=[Caller(two, one, 1)]),
            change(symbol=two, path=one, kind="moved", moved_from=two),
        ],
        skipped=[Skipped("p" + one, two, changed_source=True), Skipped("", one)],
        ignores=[Ignore(one, 1, two, one)],
        errors=[one, two],
        complete=False,
    )


def assert_printable(text):
    odd = [letter for letter in text if unicodedata.category(letter) in ("Cc", "Cf", "Cs", "Zl", "Zp")]
    assert set(odd) <= {"\n", "\t"}
    assert not COMMAND.search(text)


def assert_inert(markdown):
    page = Page(markdown)
    assert_printable(markdown)
    assert "<!--" not in markdown
    assert not re.search(r"^/\w", markdown, re.MULTILINE)
    assert not REFERENCES.search(page.words)
    assert all(re.fullmatch(r"https://example\.com/[0-9a-f]+/\S+#L\d+", url) for url in page.links)
    assert not any("/../" in url for url in page.links)
    assert not {"img", "script", "del", "em", "h1", "h2", "input"} & set(page.tags)
    return page


@settings(max_examples=1000)
@given(hostile)
def test_prose_is_only_words_and_code(text):
    assert set(assert_inert(f"a {prose(text)}").tags) <= {"p", "/p", "code", "/code"}


@pytest.fixture(scope="module")
def usual_frame():
    return Page(summary(filled("one", "two"), link=link)).frame()


@settings(max_examples=60)
@given(hostile, hostile)
def test_no_string_alters_the_comment(usual_frame, one, two):
    attack = filled(one, two)
    assert assert_inert(summary(attack, link=link)).frame() == usual_frame
    assert_inert(inline(attack.findings[0], link=link))


@given(hostile, hostile)
def test_every_format_is_safe_to_print(one, two):
    attack = filled(one, two)
    for format in set(FORMATS) - {"markdown", "github"}:
        assert_printable(render(attack, format))
    assert_printable(re.sub(r"\x1b\[[\d;]+m", "", render(attack, "text", colour=True)))
    *commands, headline = render(attack, "github").splitlines()
    assert len(commands) == len(attack.findings) + 2
    for command in commands:
        assert re.match(r"::(error|warning|notice) (\w+=[^:,]*,?)+::", command)
        assert_printable("x" + command)
    assert_printable(headline)


@settings(max_examples=200)
@given(hostile)
def test_json_keeps_the_text(text):
    decoded = json.loads(render(report(finding(message=text)), "json"))
    assert decoded["findings"][0]["message"] == re.sub("[\ud800-\udfff]", "\ufffd", text)


@settings(max_examples=300)
@given(hostile)
def test_a_suggestion_is_exact_or_absent(replacement):
    if block := suggestion(replacement + "\n", "suggestion"):
        page = assert_inert(f"{block}\n\nafter")
        assert page.code == [(replacement + "\n").replace("\r\n", "\n")]
        assert page.words.strip() == "after"


@settings(max_examples=300)
@given(hostile)
def test_a_mermaid_label_stays_a_label(text):
    header, node, *rest = flowchart([("a", "b")], labels={"a": text}).split("\n")
    assert re.fullmatch(r'  n0\["([\w ./-]|#\d+;)+"\]', node)
    assert [header, *rest] == ["flowchart LR", '  n1["b"]', "  n0 --> n1"]


@pytest.mark.parametrize("path", ["a]: b", "x\\|y", "a`b", "x) [y](z"])
def test_an_awkward_path_keeps_its_link(path):
    page = assert_inert(summary(report(ignores=[Ignore(path, 1, "r", "")]), link=link))
    assert page.links == [link("", path, 1)]


@pytest.mark.parametrize("fields", [{"path": "../../x"}, {"path": "/x"}, {"commit": "../../evil/repo"}])
def test_no_link_leads_out_of_the_repository(fields):
    assert Page(summary(report(finding(**fields)), link=link)).links == []


def test_no_fence_can_hold_a_very_long_run_of_backticks():
    assert suggestion("`" * 255, "suggestion") == ""


def test_huge_strings_fit_in_a_comment():
    huge = "\U000e0001 @a " * 20_000
    big = finding(
        message=huge,
        remedy=huge,
        rule=huge,
        evidence=[Evidence("😀" * 300, 1, huge + str(n)) for n in range(9)],
    )
    assert len(inline(big, link=link)) < 60_000
    assert "Left out" not in summary(report(big), link=link)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("naïve 名前\tok\r\nnext", "naïve 名前\tok\nnext"),
        ("a\x1b[2Jb\rc\u202e", r"a\x1b[2Jb\rc\u202e"),
        ("x\n  ::error::y", "x\n  : :error::y"),
        ("a ##[group]", "a ## [group]"),
        ("a.py::test", "a.py::test"),
    ],
)
def test_plain(text, expected):
    assert plain(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`a`'s caller (in `b`) isn't safe: 80% of it.", "`a`'s caller (in `b`) isn't safe: 80% of it."),
        ("Ask @octocat about #12.", "Ask `@octocat` about `#12`."),
        ("Set shell=False (see https://x.test).", "Set `shell=False` (see `https://x.test`)."),
    ],
)
def test_prose_still_reads_well(text, expected):
    assert prose(text) == expected
