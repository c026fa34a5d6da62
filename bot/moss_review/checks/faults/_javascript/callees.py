"""Follows a name or a call back to the one expression or function that it stands for."""

from posixpath import splitext

from moss_review.checks.faults._javascript.scripts import scripts_holding
from moss_review.languages.javascript.modules import NpmPackages
from moss_review.languages.javascript.state import DEFAULT
from moss_review.model.facts import Binding, Call, ExprId, Import, Kind, Member, Name, Role, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Function
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of

LONGEST_CHAIN = 8
SAME_PROPS = ("memo", "forwardRef", "observer", "useCallback")
"""What React and MobX wrap around a function without changing its first parameter."""


def origin(code: Codebase, file: SourceFile, expr: ExprId) -> tuple[SourceFile, ExprId]:
    """Through imports, and variables that are assigned only once."""
    for _ in range(LONGEST_CHAIN):
        home, bindings = _bindings(code, file, expr)
        if len(bindings) != 1:
            break
        file, expr = home, bindings[0].value
    return file, expr


def _bindings(code: Codebase, file: SourceFile, expr: ExprId) -> tuple[SourceFile, list[Binding]]:
    found = file[expr]
    if isinstance(found, Name):
        scope, seen = bindings_of(file, expr, found)
        is_fixed = all(each.is_constant for each in seen) or len(scope.definition.bindings[found.name]) == 1
        return file, seen if is_fixed else []
    if not isinstance(found, Import | Member):
        return file, []
    symbols = code.resolver(file).lookup(file, expr).symbols
    if len(symbols) == 1 and symbols[0].kind is Kind.CONSTANT and (parent := symbols[0].parent):
        return parent.file, parent.definition.bindings.get(symbols[0].name, [])
    if isinstance(found, Import) and found.name:
        module = code.source(code.derived(NpmPackages).locate(file.path, found.module) or "")
        if module and found.name in (module.facts.exports or ()):
            return module, module.module.definition.bindings.get(found.name, [])
    return file, []


def function_called(code: Codebase, file: SourceFile, call: Call) -> Symbol | None:
    """None unless the call can run only this function, as it is written."""
    callee = function_meant(code, file, call)
    return callee.symbol if callee and not is_overridden(code, callee) else None


def is_overridden(code: Codebase, callee: Function) -> bool:
    """It takes a search for subclasses, so ask it last."""
    return callee.is_virtual and bool(code.inheritance.overrides(callee.symbol))


def function_meant(code: Codebase, file: SourceFile, call: Call) -> Function | None:
    """The same, though a subclass may have another in its place."""
    callees = code.resolver(file).callees(file, call)
    target = call.target
    for _ in SAME_PROPS:
        if isinstance(callees[0], Function):
            break
        file, target = origin(code, file, target)
        wrapper = file[target]
        if not isinstance(wrapper, Call) or file.name_of(target) not in SAME_PROPS or not wrapper.arguments:
            return None
        target = wrapper.arguments[0]
        callees = code.resolver(file).values(file, target)
    callee = callees[0]
    if len(callees) > 1 or not isinstance(callee, Function):
        return None
    if callee.symbol.has(Trait.OVERLOAD) or _is_replaced(code, callee.symbol):
        return None
    return callee


def _is_replaced(code: Codebase, function: Symbol) -> bool:
    """As by `this.save = debounce(this.save)`."""
    file = function.file
    writes = (at for at, each in file.references_to(function.name) if each.role is Role.WRITTEN)
    return any(function in code.resolver(file).lookup(file, at).symbols for at in writes)


def names_in_file(file: SourceFile, names: set[str]) -> set[str]:
    """What a file may call the functions of these names. It saves resolving its other calls."""
    # A default export goes by any name.
    found = names | {imported.alias for _, imported in file.imports() if imported.name in ("", DEFAULT)}
    pending = list(found)
    for name in pending:
        for _, reference in file.references_to(name):
            wrapper = file[reference.context] if reference.role is Role.ARGUMENT else None
            is_wrapped = isinstance(wrapper, Call) and file.name_of(wrapper.target) in SAME_PROPS
            alias = wrapper.alias if isinstance(wrapper, Call) and is_wrapped else reference.alias
            if alias and alias not in found:
                found.add(alias)
                pending.append(alias)
    return found


def users_of(code: Codebase, symbol: Symbol) -> list[SourceFile]:
    """The scripts that may use it. A default export goes by any name, but its importers name its file or folder."""
    folder, _, stem = splitext(symbol.path)[0].rpartition("/")
    words = [symbol.name] if symbol.name.isidentifier() and symbol.name != "default" else []
    if "default" in (symbol.file.facts.exports or ()) and not symbol.is_member:
        words.append(folder.rpartition("/")[2] if stem == "index" else stem)
    return [symbol.file, *scripts_holding(code, filter(None, words))]
