"""Links that no mention in the target's own language shows. Each is only conceivable, so it can only acquit.

getattr(self, "visit_" + kind)    reflection: it may reach any method whose name starts so
handler: shop.views.cart          data: a settings file, a template or another language holds the name
"""

import re
from collections.abc import Iterator

from moss_review.languages.registry import language_of
from moss_review.model.facts import MODULE, OPAQUE, Dispatch, Trait
from moss_review.model.links import Basis, Certainty, Link, LinkKind, Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Instance, Module, is_vague
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.judge import is_sealed_off
from moss_review.resolve.references import is_named_in_damage, nominated

PATH_BEFORE = re.compile(r"(\w[.:]|\| ?|import |\{[{%] *)\Z")
"""What makes the next word part of a dotted path, a template's filter or tag, or an import."""


def whole_word(word: str) -> re.Pattern[str]:
    """The word comes first in the pattern, which makes the search many times as fast."""
    return re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})(?!\w)")


def indirect_links(code: Codebase, target: Symbol) -> Iterator[Link]:
    if is_named_in_damage(code, target.file, target.name):
        yield _link(target.file.module, target, target.file.facts.damaged[0][0], Basis.DATA)
    yield from data_links(code, target)
    yield from reflective_links(code, target)


def _link(source: Symbol, target: Symbol, line: int, basis: Basis) -> Link:
    place = Place(source.path, line, line)
    return Link(source, target, LinkKind.REFERENCE, Certainty.CONCEIVABLE, place, OPAQUE, basis)


def data_links(code: Codebase, target: Symbol) -> Iterator[Link]:
    """One link from each file that holds the name, and that the target's language does not read."""
    if is_sealed_off(code, target) or (target.is_local and not target.is_member):
        return
    own = code.language(target.file)
    for path in code.containing(target.name):
        other = language_of(path)
        # `setup.py` is data too: it names entry points inside longer strings.
        other = None if path.endswith("setup.py") and path != target.path else other
        if is_kind(path, PathKind.INERT) or (other and (other.family == own.family or own.liveness.is_private(target))):
            continue
        text = code.text(path)
        if found := find_name(text, target.name):
            start, basis = found
            yield _link(code.plain_file(path).module, target, text.count("\n", 0, start) + 1, basis)


def find_name(text: str, name: str) -> tuple[int, Basis] | None:
    """Where a text holds a name. A common word stands in many files by chance, unless it looks like code there."""
    is_plain = name.isalpha() and name.islower()
    by_chance = None
    for found in whole_word(name).finditer(text):
        if not is_plain or PATH_BEFORE.search(text, max(0, found.start() - 20), found.start()):
            return found.start(), Basis.DATA
        by_chance = by_chance or (found.start(), Basis.PLAIN_WORD)
    return by_chance


def reflective_links(code: Codebase, target: Symbol) -> Iterator[Link]:
    if not code.language(target.file).library.reflection_words or (target.is_local and not target.is_member):
        return
    if target.definition.parent == MODULE and target.file.module.has(Trait.OPEN):
        yield _link(target.file.module, target, 1, Basis.REFLECTION)
    for file in _candidates(code, target):
        for dispatch in file.facts.dispatches:
            if _may_reach(code, file, dispatch, target):
                yield _link(file.symbol_at(dispatch.line), target, dispatch.line, Basis.REFLECTION)


def _candidates(code: Codebase, symbol: Symbol) -> list[SourceFile]:
    """Its own file and its ancestors', and the files that reflect and hold a piece of its name or its owner's."""
    language, name = code.language(symbol.file), symbol.name
    cuts = [
        index
        for index, letter in enumerate(name)
        if letter == "_" and name[:index].strip("_") and name[index:].strip("_")
    ]
    owner = symbol.parent if symbol.is_member else None
    holders = (
        []
        if language.liveness.is_private(symbol)
        else [owner.name]
        if owner
        else language.modules.module_words(symbol.path)
    )
    reflecting = {path for word in language.library.reflection_words for path in nominated(code, symbol.file, word)}
    paths = [symbol.path, *(path for word in holders for path in code.containing(word) if path in reflecting)]
    # A piece of the name counts only at the end of a string or beside a placeholder, which the text alone shows.
    pieces = {name[: cut + 1]: r"""{}["'{{%]""" for cut in cuts} | {name[cut:]: r"""["'}}s]{}\b""" for cut in cuts}
    for piece, form in pieces.items():
        sign = re.compile(form.format(re.escape(piece)))
        paths += code.sift([path for path in code.containing(piece) if path in reflecting], sign.search)
    paths += [base.path for base in code.inheritance.own_ancestors(owner)] if owner else []
    return code.load(dict.fromkeys(paths))


def _may_reach(code: Codebase, file: SourceFile, dispatch: Dispatch, symbol: Symbol) -> bool:
    if not (symbol.name.startswith(dispatch.prefix) and symbol.name.endswith(dispatch.suffix)):
        return False
    is_narrow = bool(dispatch.prefix or dispatch.suffix)
    if not is_narrow and code.language(file).liveness.is_private(symbol) and not _is_half_spelt(code, file, symbol):
        return False
    cls = symbol.parent if symbol.is_member else None
    for owner in code.resolver(file).values(file, dispatch.owner):
        if isinstance(owner, Module) and not cls and symbol.path in owner.paths:
            return True
        if isinstance(owner, Instance | Class) and cls:
            if cls in code.inheritance.own_ancestors(owner.symbol) or code.inheritance.may_stand_in(cls, owner.symbol):
                return True
        elif (is_vague(owner) or isinstance(owner, External)) and (
            is_narrow or (file is symbol.file and not cls and isinstance(owner, External))
        ):
            return True
    return False


def _is_half_spelt(code: Codebase, file: SourceFile, symbol: Symbol) -> bool:
    """Whether a string in the file holds all of its name but the last word, as for `f"{part}_{format}"`."""
    start = symbol.name.rpartition("_")[0]
    return bool(start.strip("_")) and any(f"{quote}{start}{quote}" in code.text(file.path) for quote in "\"'")
