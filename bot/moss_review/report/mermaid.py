"""Mermaid flowcharts whose labels may be any text."""

import re
from collections.abc import Collection, Iterable, Mapping

from moss_review.report.escape import clipped, one_line

LONGEST_LABEL = 100
# Mermaid reads Markdown, HTML, icons and some of its own keywords even in a quoted label.
SPECIAL = re.compile(
    r"""
    [^\w ./-]
    | (?<![^\W_])[_.-] | [_.-](?![^\W_])  # harmless only inside a word
    | (?<=www)\. | (?<=direction)\s
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Outlines only: a fill would suit either the light theme or the dark one.
STYLES = {"changed": "stroke:#bf8700,stroke-width:3px", "broken": "stroke:#e5534b,stroke-width:3px"}


def flowchart(
    edges: Iterable[tuple[str, str]],
    *,
    possible: Iterable[tuple[str, str]] = (),
    labels: Mapping[str, str] | None = None,
    changed: Collection[str] = (),
    broken: Collection[str] = (),
) -> str:
    """The source of a left-to-right chart, with no fence.

    An edge joins two node names; `possible` ones are dotted. A node shows its name unless `labels` has
    another text for it. `changed` nodes are outlined in amber and `broken` ones in red.
    """
    arrows = dict.fromkeys(edges, "-->")
    for edge in possible:
        arrows.setdefault(edge, "-.->")
    names = dict.fromkeys([*(name for edge in arrows for name in edge), *sorted(changed), *sorted(broken)])
    ids = {name: f"n{number}" for number, name in enumerate(names)}
    lines = [f'{node}["{_label((labels or {}).get(name, name))}"]' for name, node in ids.items()]
    lines += [f"{ids[source]} {arrow} {ids[target]}" for (source, target), arrow in arrows.items()]
    for style, members in [("changed", set(changed) - set(broken)), ("broken", set(broken))]:
        if members:
            lines.append(f"classDef {style} {STYLES[style]}")
            lines.append(f"class {','.join(node for name, node in ids.items() if name in members)} {style}")
    return "\n  ".join(["flowchart LR", *lines])


def _label(text: str) -> str:
    visible = one_line(clipped(text, LONGEST_LABEL)).strip() or "?"
    return SPECIAL.sub(lambda match: f"#{ord(match[0])};", visible)
