"""Finds the page's URL in what a Vue or Svelte component writes as HTML.

The interpreter reads only programs, so one is made of the component: its scripts on their own lines, and after them
an assignment for each place in the markup that takes HTML.

    <p v-html="$route.query.text">        html.innerHTML = ($route.query.text);
"""

from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from moss_review.change.introduced import Occurrence, introduced
from moss_review.change.review import Review
from moss_review.languages.documents import svelte, vue
from moss_review.languages.documents.components import SCRIPT, Code, Component, Tag
from moss_review.model.links import Place
from moss_review.model.report import Evidence
from moss_review.resolve.codebase import Codebase

LARGEST_COMPONENT = 100_000
"""In bytes. Its program is parsed here, and not by a worker that can be stopped."""


class MarkupSyntax(Struct, frozen=True):
    directive: str
    parse: Callable[[bytes], Component]
    prelude: str
    """What the component may use without importing it."""


DIALECTS = {
    "vue": MarkupSyntax(
        "v-html",
        vue.parse,
        'import { useRoute } from "vue-router"; import { computed, ref } from "vue"; const $route = useRoute();',
    ),
    "svelte": MarkupSyntax(
        "@html",
        svelte.parse,
        'import { page as $page } from "$app/stores"; const $derived = String, $state = String;',
    ),
}


class MarkupFlow(Struct, frozen=True):
    place: Place
    directive: str
    label: str
    trail: list[Evidence]


def new_markup_flows(review: Review) -> list[MarkupFlow]:
    found = [flow for diff in review.files if diff.hunks for flow in _flows_in(review.head, diff.new_path or "")]

    def in_base(paths: list[str]) -> list[MarkupFlow]:
        return [flow for path in paths for flow in _flows_in(review.base, path)]

    return introduced(review, found, in_base, lambda flow: Occurrence("markup", flow.place, detail=flow.label))


def _flows_in(code: Codebase, path: str) -> Iterator[MarkupFlow]:
    dialect = DIALECTS.get(path.rpartition(".")[2])
    if not dialect or path not in code.paths or code.is_test(path) or code.size(path) > LARGEST_COMPONENT:
        return
    if dialect.directive not in code.text(path):
        return
    from moss_review.checks.security._flows import flows_in
    from moss_review.flow.taint.tracer import TaintTracer

    program, origins = _program(code.read(path), dialect)
    file = code.made_source(f"{path}.ts", "typescript", program)
    for flow in flows_in(TaintTracer(code).study(file.module)):
        if flow.use.function is file.module and (line := origins.get(flow.use.lines[0])):
            trail = [
                replace(step, path=path, line=origins.get(step.line, step.line)) if step.path == file.path else step
                for step in flow.taint.trail
            ]
            yield MarkupFlow(Place(path, line, line), dialect.directive, flow.taint.label, trail)


def _program(content: bytes, dialect: MarkupSyntax) -> tuple[bytes, dict[int, int]]:
    """With the line of the markup for each line that was added."""
    component = dialect.parse(content)
    program, done = dialect.prelude.encode(), 0
    for region in component.regions:
        if region.language == SCRIPT:
            program += b"\n" * content.count(b"\n", done, region.start) + content[region.start : region.end]
            done = region.end
    program += b"\n" * content.count(b"\n", done)
    props = [prop for step in component.steps if isinstance(step, Tag) for prop in step.props.values()]
    origins = {}
    for step in (*component.steps, *props):
        if isinstance(step, Code) and step.directive == dialect.directive:
            program += b"\n;html.innerHTML = (%b);" % b" ".join(step.text.split())
            origins[program.count(b"\n") + 1] = content.count(b"\n", 0, step.start) + 1
    return program, origins
