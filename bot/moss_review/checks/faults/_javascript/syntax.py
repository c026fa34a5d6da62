"""Tells a script that no engine can parse from one that is only newer than our grammar."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from moss_review.change.review import Review
from moss_review.checks.faults._javascript.scripts import base_version, changed_scripts
from moss_review.languages.lowering import text_of
from moss_review.languages.registry import language_named
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence
from moss_review.model.symbols import SourceFile

PAIRS = ("()", "[]", "{}")
NOT_CODE = re.compile(
    r"""(?<![:\\])//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"|(?<!\w)'(?:\\.|[^'\\\n])*+'|\\.""", re.DOTALL
)
"""Comments, strings and escapes, roughly. What it misjudges is mostly alike in base and head, and cancels out."""
JSX_TAG = re.compile(r"(?<![\w)\].])<([A-Za-z][\w.]*)(?=[\s>/<])|</([A-Za-z][\w.]*)\s*>|/>")
TEMPLATE_MARKS = ("{%", "<%", "<?php", "@flow", "{{#", "#include", "#if")
GRAMMAR_GAPS = re.compile(
    r"import\s*[(.]|&|\btype\s+\*|>\s*`|<\s*(in|out|const)\s|\b(accessor|using|abstract|satisfies|unique|declare"
    r"|defer|asserts?|with|await|async|infer|keyof|typeof|global|override|namespace)\b|[^\x20-\x7e\s]|@\w|\{\{\s*[\w.]+\s*[|}]"
)
"""A line with one of these may be right though the grammar rejects it."""
TYPE_NODES = ("type", "interface", "signature", "ambient")


def syntax_errors(review: Review) -> Iterator[Claim]:
    for file in changed_scripts(review):
        old, text = base_version(review, file), review.head.text(file.path)
        if (old and old.facts.damaged) or not review.added_lines(file.path) | review.removed_lines(file.path):
            continue
        if "\n<<<<<<< " in f"\n{text}" or "\n>>>>>>> " in text or any(mark in text for mark in TEMPLATE_MARKS):
            continue
        if file.facts.damaged:
            claim = _damage(review, file, old)
        else:
            claim = _crossed_tags(review, file) if "</" in text and file.language != "typescript" else None
        if claim:
            yield claim


def _claim(file: SourceFile, line: int, reason: str, is_sure: bool) -> Claim:
    confidence = Confidence.CERTAIN if is_sure else Confidence.LIKELY
    return Claim(
        Place(file.path, line, line),
        "",
        f"This file cannot be parsed: {reason}.",
        confidence=confidence,
        fault="syntax",
    )


def _damage(review: Review, file: SourceFile, old: SourceFile | None) -> Claim | None:
    reader = review.head.syntax_reader(file)
    # Babel reads type annotations in a `.js` file.
    if (
        file.language == "javascript"
        and not language_named("typescript.tsx").syntax_reader(reader.source).root.has_error
    ):
        return None
    lines = review.head.lines(file.path)
    errors = list(_errors(reader.root))
    first = min(min(file.facts.damaged)[0], len(lines))
    diff = next(diff for diff, _, new in review.sources if new is file)
    edits = review.added_lines(file.path) or {max(1, hunk.new_start) for hunk in diff.hunks} or {first}
    # A lost bracket is noticed far from where it was lost, so the nearest edit is the place to look.
    line = min(edits, key=lambda each: abs(each - first))
    may_be_new_syntax = all(_may_be_a_gap(error, lines) for error in errors)
    before = review.base.syntax_reader(old).source if old else b""
    reason = _imbalance(reader.source.decode(errors="replace"), before.decode(errors="replace"), file.language)
    if reason and not (may_be_new_syntax and all(error.end_point[0] == error.start_point[0] for error in errors)):
        return _claim(file, line, reason, is_sure=not may_be_new_syntax or old is not None)
    if may_be_new_syntax or not old:
        return None
    return _claim(file, line, f"the syntax at line {first} is not valid", is_sure=False)


def _errors(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        pending += inner
        if not inner:
            yield node


def _may_be_a_gap(error: Node, lines: list[str]) -> bool:
    if any(GRAMMAR_GAPS.search(line) for line in lines[error.start_point[0] : error.end_point[0] + 1]):
        return True
    around = error.parent
    while around and not any(word in around.type for word in TYPE_NODES):
        around = around.parent
    return around is not None


def _imbalance(text: str, before: str, language: str) -> str:
    now, then = NOT_CODE.sub("", text), NOT_CODE.sub("", before)
    for opening, closing in ((pair[0], pair[1]) for pair in PAIRS):
        surplus = now.count(opening) - now.count(closing)
        if surplus and (change := surplus - then.count(opening) + then.count(closing)):
            return f"a {quoted(opening)} is never closed" if change > 0 else f"a {quoted(closing)} closes nothing"
    if language in ("javascript", "typescript.tsx"):
        tags, former = _open_tags(now), _open_tags(then)
        for name, count in tags.items():
            if count and count != former[name]:
                return (
                    f"a {quoted(f'<{name}>')} is never closed"
                    if count > 0
                    else f"a {quoted(f'</{name}>')} closes nothing"
                )
    return ""


def _open_tags(text: str) -> Counter[str]:
    """For each name, how many more tags open than close. Only those count that are ever closed by name."""
    counts, opened = Counter[str](), []
    for tag in JSX_TAG.finditer(text):
        if tag[1]:
            opened.append(tag[1])
        elif tag[2]:
            counts[tag[2]] -= 1
            if tag[2] in opened:
                counts[tag[2]] += 1
                del opened[len(opened) - 1 - opened[::-1].index(tag[2])]
        elif opened:
            opened.pop()
    counts.update(name for name in opened if len(name) > 1 or name.islower())
    return counts


def _crossed_tags(review: Review, file: SourceFile) -> Claim | None:
    """The grammar lets any tag close any other. Only the elements around the edits are looked at."""
    added = review.added_lines(file.path)
    pending = [review.head.syntax_reader(file).root]
    while pending:
        node = pending.pop()
        if node.type == "jsx_element":
            opening, closing = node.named_children[0], node.named_children[-1]
            names = [text_of(name) if (name := tag.child_by_field_name("name")) else "" for tag in (opening, closing)]
            lines = [tag.start_point[0] + 1 for tag in (opening, closing)]
            if names[0] != names[1] and (edited := [line for line in lines if line in added]):
                reason = f"the {quoted(f'<{names[0]}>')} on line {lines[0]} is closed by {quoted(f'</{names[1]}>')}"
                return _claim(file, edited[0], reason, is_sure=True)
        spans = ((child, range(child.start_point[0] + 1, child.end_point[0] + 2)) for child in node.named_children)
        pending += [child for child, span in spans if child.named_child_count and not added.isdisjoint(span)]
    return None
