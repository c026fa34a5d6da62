"""The comment's diagram: the riskiest changes, and who calls them."""

from collections import Counter

from moss_review.model.report import Caller, Report, Severity
from moss_review.report import outline
from moss_review.report.mermaid import flowchart

ENOUGH_EDGES = 7
MOST_CALLERS = 4
COMPACT = '%%{init: {"flowchart": {"nodeSpacing": 12, "padding": 8}}}%%'


def diagram(report: Report) -> str:
    """Mermaid source, or nothing if no changed code has a caller."""
    broken = {
        (finding.path, finding.within)
        for finding in report.findings
        if finding.severity == Severity.CRITICAL and finding.check == "callers"
    }
    changes = outline.notable_changes(report)
    nodes: dict[str, tuple[str, str]] = {}

    def node(path: str, symbol: str) -> str:
        nodes[name := f"{path}::{symbol}"] = path, symbol
        return name

    def is_broken(caller: Caller) -> bool:
        return (caller.path, caller.symbol) in broken

    edges: list[tuple[str, str]] = []
    labels = {}
    for change in (change for change in changes if change.callers):
        if len(edges) >= ENOUGH_EDGES:
            break
        target = node(change.path, change.symbol)
        ranked = sorted(change.callers, key=is_broken, reverse=True)
        callers = outline.distinct((caller.path, caller.symbol) for caller in ranked)
        edges += [(node(*caller), target) for caller in callers[:MOST_CALLERS]]
        if len(callers) > MOST_CALLERS:
            # A report holds only some of the callers, so their number is unknown.
            labels[f"others of {target}"] = "other callers"
            edges.append((f"others of {target}", target))
    if not edges:
        return ""
    uses = Counter(symbol for _, symbol in nodes.values())
    for name, (path, symbol) in nodes.items():
        labels[name] = path if symbol == "<module>" else f"{symbol} in {path}" if uses[symbol] > 1 else symbol
    changed = {(change.path, change.symbol) for change in changes}
    chart = flowchart(
        edges,
        labels=labels,
        changed=[name for name, key in nodes.items() if key in changed],
        broken=[name for name, key in nodes.items() if key in broken],
    )
    return f"{COMPACT}\n{chart}"
