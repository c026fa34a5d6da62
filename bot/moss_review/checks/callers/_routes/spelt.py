"""A route's name in a string that something else will look up, as a menu's entries are."""

from collections.abc import Iterator

from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.routing.keys import URL_NAMES
from moss_review.frameworks.support.keys import link_at
from moss_review.model.facts import Collection, ExprId, Role, Text
from moss_review.model.links import Certainty, Key, Link
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase


def spelt_names(code: Codebase, key: Key) -> Iterator[Link]:
    """A namespace shows that a string is a route's name. So does standing in a list of those."""
    knowledge = code.derived(Knowledge)
    paths = [path for path in code.containing(key.name) if path.endswith(".py") and not code.is_test(path)]
    for file in code.load(path for path in paths if key.name in code.text(path) and "/migrations/" not in path):
        linked = {link.place.line for link in knowledge.links_in(file.path) if link.target == key}
        for index, text in file.each(Text, file.module.expressions):
            if text.value != key.name or text.line in linked:
                continue
            is_judged = text.role is Role.ARGUMENT and file.name_of(text.context).startswith("reverse")
            if (key.space == URL_NAMES.name and ":" in key.name and not is_judged) or _is_among_names(
                code, file, index, key
            ):
                yield link_at(file, index, key, certainty=Certainty.LIKELY)


def _is_among_names(code: Codebase, file: SourceFile, expr: ExprId, key: Key) -> bool:
    for _, listed in file.each(Collection, file.module.expressions):
        if expr in listed.items and not listed.keys:
            others = [text.value for item in listed.items[:8] if item != expr and isinstance(text := file[item], Text)]
            known = [name for name in others if code.derived(Knowledge).declarations(Key(key.space, name))]
            return not key.name.isalpha() and 2 * len(known) > len(others)
    return False
