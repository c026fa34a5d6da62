import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from moss_review.languages.registry import language_named
from moss_review.model.facts import Call, Name
from moss_review.model.symbols import SourceFile

PIECES = (
    *"<template> </template> <script> </script> <style> <Row </Row> <br> > /> <!-- --> {{ }} { } ` ${ \" ' =".split(),
    *"{#each {:else} {/each} {#snippet {@const {#await then as let:a use:b {...c} $: $d ( ) => é".split(),
    *("v-for=", " in ", "#default=", ":a=", ":[b]=", "@c=", "v-pre", "v-model=", "export default {", "x", " ", "\n"),
)
SAMPLES = {
    "vue": '<template>\n  <Row\n    :n="é + total()" />\n</template>\n<script setup>\nconst total = 1\n</script>\n',
    "svelte": "<p>é</p>\n<Row\n  n={total()} />\n\n<script>\nconst total = 1\n</script>\n",
}


def read(language, text):
    return SourceFile(f"A.{language}", language, language_named(language).facts(text.encode()))


@pytest.mark.parametrize("language", SAMPLES)
@seed(7)
@settings(max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markup_gives_a_component_whose_facts_lie_within_it(language, text):
    file = read(language, f"<template>{text}")
    assert "default" in file.facts.exports
    assert all(1 <= reference.line <= text.count("\n") + 1 for _, reference in file.references())


@pytest.mark.parametrize("language", SAMPLES)
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_markup_keeps_its_lines_however_the_file_is_saved(language, start, line_end):
    file = read(language, start + SAMPLES[language].replace("\n", line_end))
    [(_, use)] = file.references_to("total")
    [tag] = [call for _, call in file.each(Call, file.module.expressions) if call.keywords]
    assert isinstance(use, Name)
    assert (use.line, tag.lines, file.principal("total").line) == (3, range(2, 4), 6)
