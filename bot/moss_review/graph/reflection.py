"""Finds code that may reach a symbol by a computed name, as `getattr(self, "visit_" + kind)` does."""

import re
from collections.abc import Iterator

from moss_review.graph.uses import nominated
from moss_review.model.facts import MODULE, Dispatch, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Instance, Module, is_vague
from moss_review.resolve.codebase import Codebase


def reflective_users(code: Codebase, symbol: Symbol) -> Iterator[Symbol]:
    language = code.language(symbol.file)
    if not language.library.reflection_words or (symbol.is_local and not symbol.is_member):
        return
    if symbol.definition.parent == MODULE and symbol.file.module.has(Trait.OPEN):
        yield symbol.file.module
    for file in _candidates(code, symbol):
        for dispatch in file.facts.dispatches:
            if _may_reach(code, file, dispatch, symbol):
                yield file.symbol_at(dispatch.line)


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
        paths += [path for path in code.containing(piece) if path in reflecting and sign.search(code.text(path))]
    paths += [base.path for base in code.inheritance.own_ancestors(owner)] if owner else []
    return code.load(dict.fromkeys(paths))


def _may_reach(code: Codebase, file: SourceFile, dispatch: Dispatch, symbol: Symbol) -> bool:
    if not (symbol.name.startswith(dispatch.prefix) and symbol.name.endswith(dispatch.suffix)):
        return False
    is_narrow = bool(dispatch.prefix or dispatch.suffix)
    if not is_narrow and code.language(file).liveness.is_private(symbol):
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
