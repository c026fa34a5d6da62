"""The two template readers, held to the engines whose languages they read."""

from django.template.base import Lexer, TokenType
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import meta

from moss_review.languages.documents.template import django, jinja
from moss_review.languages.documents.template.outline import ELEMENT

SCRAPS = [*"{}%#|.:'\"=, \n", "{{", "}}", "{%", "%}", "{#", "#}", "a", "b.c", "{% verbatim %}", "{% endverbatim %}"]
TAGS = "for in endfor with endwith as if endif block load from include set macro endmacro import call".split()


def soup(scraps):
    return st.lists(st.sampled_from(scraps), max_size=30).map("".join)


@given(soup(SCRAPS))
def test_django_pieces_are_those_of_djangos_own_lexer(text):
    tokens = [each for each in Lexer(text).tokenize() if each.token_type in (TokenType.VAR, TokenType.BLOCK)]
    expected = [(each.token_type is TokenType.BLOCK, each.contents, each.lineno) for each in tokens if each.contents]
    found = [(each.is_tag, each.content, each.line) for each in django.pieces(text)]
    assert [each for each in found if "verbatim" not in each[1]] == [
        each for each in expected if "verbatim" not in each[1]
    ]


@given(soup(SCRAPS + [f"{{% {tag} " for tag in TAGS] + [f" {tag} " for tag in TAGS] + [" %}"] * 8))
def test_any_text_is_read_the_same_with_either_line_ending(text):
    for reader in (django, jinja):
        outline = reader.read(text)
        assert all(1 <= each.line <= text.count("\n") + 1 for each in (*outline.reads, *outline.uses))
        if not any(mark in text for mark in "'\""):
            assert reader.read(text.replace("\n", "\r\n")) == outline


names = st.sampled_from("abcd")
bodies = st.recursive(
    names.map("{{{{ {}.x }}}}".format),
    lambda inner: st.one_of(
        st.builds("{{% for {} in {} %}}{}{{% endfor %}}".format, names, names, inner),
        st.builds("{{% with {}={}.y %}}{}{{% endwith %}}".format, names, names, inner),
        st.builds("{{% if {} %}}{}{{% endif %}}".format, names, inner),
        st.builds("{}\n{}".format, inner, inner),
    ),
    max_leaves=8,
)


@given(bodies)
def test_both_dialects_find_the_variables_that_jinja_calls_undeclared(text):
    reads = jinja.read(text).reads
    assert {each.names[0] for each in reads if each.is_free} == meta.find_undeclared_variables(
        jinja.ENVIRONMENT.parse(text)
    )
    assert django.read(text).reads == reads


def test_a_read_knows_its_way_from_the_context():
    text = "{% for boat in marina.boats %}{% with who=boat.crew|first %}{{ who.name }}{% endwith %}{% endfor %}"
    for reader in (django, jinja):
        assert reader.read(text).reads[-1].origin == ("marina", "boats", ELEMENT, "crew", ELEMENT)


def test_endless_nesting_is_damage_and_no_crash():
    text = "{% if a %}" * 5000 + "{% endif %}" * 5000
    assert django.read(text).is_damaged
    assert jinja.read(text).is_damaged
