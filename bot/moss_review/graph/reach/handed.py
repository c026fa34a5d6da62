"""Code that is handed to a registry or a library, which may then call it with no mention of its name.

register(Blanks, "drop_blanks")           any of the class's public methods may be a hook
export const zoom = addTool({ Panel })    the object lives on in the registry, though nothing names `zoom`
"""

import re

from moss_review.frameworks.registry import runner_of
from moss_review.model.facts import Call, Collection, Member, Role, Shape
from moss_review.model.symbols import Symbol
from moss_review.model.values import External, Value
from moss_review.resolve.codebase import Codebase

MOST_FILES = 20
"""How many of the files that hold a name are read."""
MANY_METHODS = 8
NEARLY_ALL = 0.9


def is_handed_over(code: Codebase, symbol: Symbol) -> bool:
    """Whether its code is written inside the arguments of a call that runs when its file is loaded."""
    file = symbol.file
    if code.is_test_code(symbol):
        return False
    if symbol.is_local:
        # A class with no name is made to be handed on at once, wherever that is.
        return any(each.name == "<class>" for each in (symbol, *symbol.enclosing()))
    if not symbol.is_callable:
        made = [call for result in symbol.definition.results if isinstance(call := file[result], Call)]
        given = [file[argument] for call in made for argument in (*call.arguments, *call.keywords.values())]
        return any(isinstance(each, Collection) and each.shape is Shape.OBJECT for each in given)
    calls = [call for _, call in file.each_on(Call, {symbol.lines.start}) if call.end > symbol.definition.end]
    return any(not file.symbols[call.scope].is_callable for call in calls)


def may_be_hook(code: Codebase, method: Symbol, owner: Symbol) -> bool:
    """Whether it is a public method that is called by convention, for all that we can tell."""
    language = code.language(method.file)
    if language.liveness.is_private(method):
        return False
    if method.name in runner_of(method.file.language).interface_methods:
        return True
    if _is_named_by_pieces(code, method):
        return _is_registered(code, owner)
    paths = code.containing(method.name)
    if len(paths) > MOST_FILES:
        return False
    files = code.load(paths)
    uses = [(file, at) for file in files for at, each in file.references_to(method.name) if isinstance(each, Member)]
    # Nothing outside can name the type, so a method that we do not call is there to fit a library's interface.
    if language.liveness.is_private(owner):
        return all(all(map(_is_library, code.resolver(file).values(file, at))) for file, at in uses)
    if uses:
        return False
    # Nobody writes the same method in several classes for nothing to call it.
    namesakes = [each for file in files for each in file.symbols if each.name == method.name and each.is_member]
    if len({each.parent for each in namesakes}) > 1:
        return True
    return _is_registered(code, owner) and not _is_called_by_name(code, method)


def _is_called_by_name(code: Codebase, method: Symbol) -> bool:
    """Whether the tests name nearly all of its many public siblings. A plug-in has few, and nothing names them."""
    is_private, owner = code.language(method.file).liveness.is_private, method.qualified.rpartition(".")[0]
    siblings = [
        each
        for each in method.file.symbols
        if each.is_callable and each.qualified.rpartition(".")[0] == owner and each is not method
        if not is_private(each) and not each.name.startswith("_")
    ][:MOST_FILES]
    named = sum(any(map(code.is_test, code.containing(each.name))) for each in siblings)
    return len(siblings) >= MANY_METHODS and named >= NEARLY_ALL * len(siblings)


def _is_named_by_pieces(code: Codebase, method: Symbol) -> bool:
    """Whether a string holds the start of its name, as `"on_" + event` does."""
    starts = [method.name[: found.end()] for found in re.finditer(r"(?<=[^\W_])_", method.name)]
    for start in starts:
        piece = re.compile(rf"""["'`]{re.escape(start)}["'`{{%$]""")
        if code.sift(code.containing(start)[:MOST_FILES], piece.search):
            return True
    return False


def _is_registered(code: Codebase, cls: Symbol) -> bool:
    """Whether the class itself is passed to a call, or a new instance to a library."""
    inspecting = runner_of(cls.file.language).inspecting_calls
    for file in code.load(dict.fromkeys([cls.path, *code.containing(cls.name)[:MOST_FILES]])):
        for _, mention in file.references_to(cls.name):
            if mention.role is Role.ARGUMENT and file.name_of(mention.context) not in inspecting:
                return True
            made = file[mention.context] if mention.role is Role.CALLED else None
            taker = file[made.context] if isinstance(made, Call) and made.role is Role.ARGUMENT else None
            if isinstance(taker, Call) and any(map(_is_library, code.resolver(file).callees(file, taker))):
                return True
    return False


def _is_library(callee: Value) -> bool:
    """A list's `append` calls nothing."""
    return isinstance(callee, External) and not callee.name.startswith("builtins.")
