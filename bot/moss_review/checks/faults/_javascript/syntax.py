"""Tells a script that no engine can parse from one that is only newer than our grammar."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from moss_review.change.review import Review
from moss_review.checks.faults._javascript.scripts import base_version, changed_scripts
from moss_review.languages.lowering import errors_in, text_of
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
GRAMMAR_GAPS = re.compile(r"import\s*[(.]|(?<!&)&(?!&)|\btype\s+\*|[\w>]`|<\s*(in|out|const)\s|\w<<[A-Z]")
"""A line with one of these may be right though the grammar rejects it, as `<p>Terms & Conditions</p>` is."""
RARE_SYNTAX = re.compile(
    r"\b(accessor|using|abstract|satisfies|unique|declare|defer|asserts?|with|await|infer|keyof|typeof|global|override"
    r"|namespace)\b|[^\x20-\x7e\s]|@\w|#|\|>"
)
"""Where the grammar is likeliest to have gaps that we do not know."""
TYPE_NODES = ("type", "interface", "signature", "ambient")


def syntax_errors(review: Review) -> Iterator[Claim]:
    for file in changed_scripts(review):
        old, text = base_version(review, file), review.head.text(file.path)
        if old and (old.facts.damaged or text == review.base.text(old.path)):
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
    lines, added = review.head.lines(file.path), review.added_lines(file.path)
    first = min(min(file.facts.damaged)[0], len(lines))
    hunks = next(diff.hunks for diff, _, new in review.sources if new is file)
    # A lost bracket is noticed far from where it was lost, so the nearest edit is the place to look.
    line = min(added | {max(1, hunk.new_start) for hunk in hunks}, key=lambda each: abs(each - first))
    suspects = [lines[at - 1] for at in sorted(added) if file.is_damaged(at - 1, at + 1)]
    is_in_gap = any(map(GRAMMAR_GAPS.search, suspects))
    before = review.base.syntax_reader(old).source if old else b""
    reason = _imbalance(reader.source.decode(errors="replace"), before.decode(errors="replace"), file.language)
    if reason and (old or not is_in_gap):
        return _claim(file, line, reason, is_sure=not is_in_gap)
    if is_in_gap or any(map(RARE_SYNTAX.search, suspects)) or any(map(_is_in_type, errors_in(reader.root))):
        return None
    return _claim(file, line, f"the syntax at line {first} is not valid", is_sure=False) if old else None


def _is_in_type(error: Node) -> bool:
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
