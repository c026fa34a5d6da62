"""Half-written Java and C# is lowered like any other, and the damage is recorded."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tree_sitter import Parser

from moss_review.languages.registry import language_name, language_named
from support.fixtures import FOLDER, scenarios


def sources(name):
    files = [each.files["head"] for page in sorted(FOLDER.glob(f"*/{name}.md")) for each in scenarios(page)]
    return [content for side in files for path, content in side.items() if language_name(path) == name]


SOURCES = {name: sources(name) for name in ("java", "csharp")}


@pytest.mark.parametrize("name", SOURCES)
@settings(max_examples=400, derandomize=True, deadline=None)
@given(data=st.data())
def test_a_cut_never_stops_the_lowering(name, data):
    whole = data.draw(st.sampled_from(SOURCES[name]))
    start = data.draw(st.integers(0, len(whole)))
    language = language_named(name)
    parser = Parser(language.grammar)
    root = parser.parse(whole[:start] + whole[start + data.draw(st.integers(0, 20)) :]).root_node

    facts = language.lowering(root, parser).facts()

    assert bool(facts.damaged) == root.has_error
    assert all(each.first_expr <= each.end_expr <= facts.definitions[0].end_expr for each in facts.definitions)
