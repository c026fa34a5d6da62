"""Calls that do not fit, where one side is not written at the call."""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._edited import edited_functions, flow_around, is_caught, is_judged, written
from moss_review.checks.rule import extends
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.dotted import follow
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, Kind, Member, Name, Role
from moss_review.model.links import Key, Link, LinkKind, Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function, Instance, Signature, is_vague
from moss_review.resolve.arguments import call_misfit, misfit
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.references import nominated

MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")


@extends("bad-call")
def console_scripts(review: Review) -> Iterator[Claim]:
    """A console script's function requires an argument, though the script calls it with none."""
    paths = {file.new_path for file in review.files if file.new_path}
    for function in edited_functions(review):
        change = review.change_of(function)
        if function.kind is Kind.FUNCTION and change and change.kind != "behaviour":
            paths.update(review.head.containing(function.name))
    for path in sorted(path for path in paths if path.endswith(MANIFESTS)):
        if found := _scripts_that_need_arguments(review.head, path):
            old_path = review.old_path(path)
            before = [link.target for link, _, _ in _scripts_that_need_arguments(review.base, old_path or "")]
            for link, function, names in (each for each in found if each[0].target not in before):
                message = f"{code(function.name)} requires {listed(map(code, names))}, but its script passes nothing."
                is_edited = review.change_of(function) is not None
                place = Place.of(function) if is_edited else link.place
                evidence = [Evidence(path, link.place.line, "the script")] if is_edited else []
                yield Claim(place, function.qualified, message, evidence, fault=f"call:{function.name}")


def _scripts_that_need_arguments(side: Codebase, path: str) -> list[tuple[Link, Symbol, tuple[str, ...]]]:
    found, resolver = [], side.resolver_named("python")
    for link in side.derived(Knowledge).links_in(path) if path else ():
        if link.kind is LinkKind.CALL and isinstance(link.target, Key) and link.target.space == "entry-point":
            signatures = resolver.signatures(follow(resolver, path, link.target.name)[-1].lookup.values) or []
            # A decorator such as click's supplies the arguments.
            is_plain = len(signatures) == 1 and not signatures[0].symbol.definition.decorators
            if is_plain and (fault := misfit(signatures[0], 0, ())) and fault.kind == "missing":
                found.append((link, signatures[0].symbol, fault.names))
    return found


@extends("bad-call")
def keyword_given_twice(review: Review) -> Iterator[Claim]:
    """A call passes a keyword that a dictionary, written out in the same function and unpacked into it, has too."""
    for function in edited_functions(review):
        file = function.file
        for index, call in file.calls(function):
            if (
                call.keywords
                and call.spreads
                and call.scope == function.index
                and not is_caught(file, index, "TypeError")
            ):
                yield from _given_twice(review, function, call)


def _given_twice(review: Review, function: Symbol, call: Call) -> Iterator[Claim]:
    file = function.file
    for spread in call.spreads:
        variable = file[spread]
        if not isinstance(variable, Name) or len(function.definition.bindings.get(variable.name, ())) != 1:
            continue
        mentions = [index for index, _ in file.references_to(variable.name) if index in function.expressions]
        spreads = {each for _, other in file.calls(function) for each in other.spreads}
        # Any other mention may take the key out again.
        if not spreads.issuperset(mentions) or not (flow := flow_around(review.head, file, call)):
            continue
        from moss_review.checks.faults._keys import written_keys
        from moss_review.flow.tree import AssignExpr, path_of

        for node in flow.nodes:
            if not isinstance(node, AssignExpr) or path_of(node) != (variable.name,):
                continue
            twice = sorted((written_keys(flow, node.value) or set()).intersection(call.keywords))
            if twice and not review.added_lines(file.path).isdisjoint([*node.lines, *call.lines]):
                message = f"This call passes {code(twice[0])} twice: as a keyword, and in {code(variable.name)}."
                evidence = [Evidence(file.path, node.line, f"{code(variable.name)} has that key")]
                fault = f"call:{file.name_of(call.target)}"
                yield Claim(Place.at(file, call), function.qualified, message, evidence, fault=fault)


@extends("bad-call")
def replaced_methods(review: Review) -> Iterator[Claim]:
    """It warns if a method's signature changed, and a function that is assigned over it cannot take the new calls."""
    head = review.head
    reshaped = [change.symbol for change in review.changes if change.signature_changed]
    methods = [each for each in reshaped if each.kind is Kind.METHOD and not each.name.startswith("__")]
    by_name: dict[str, list[tuple[SourceFile, Call]]] = {}
    for file, _, call in written(review, Call) if methods else ():
        by_name.setdefault(file.name_of(call.target), []).append((file, call))
    for method in (each for each in methods if is_judged(head, each.file)):
        calls = [(file, call) for file, call in by_name.get(method.name, ()) if _may_call(head, file, call, method)]
        for file, write, signatures in _replacements(head, method) if calls else ():
            for caller, call in calls:
                if all(call_misfit(signature, call) for signature in signatures):
                    message = (
                        f"This replaces {code(method.qualified)} with a function that cannot take its new arguments."
                    )
                    evidence = [
                        Evidence(caller.path, call.line, "the call that does not fit"),
                        Evidence(method.path, method.line, f"{code(method.name)} is changed here"),
                    ]
                    place, fault = Place.at(file, write), f"call:{method.name}"
                    yield Claim(place, method.qualified, message, evidence, severity=Severity.WARNING, fault=fault)
                    break


def _may_call(head: Codebase, file: SourceFile, call: Call, method: Symbol) -> bool:
    if not isinstance(file[call.target], Member):
        return False
    callees = head.resolver(file).callees(file, call)
    if any(isinstance(each, Function) and each.symbol is method and not each.direct for each in callees):
        return True
    return all(map(is_vague, callees)) and not call_misfit(Function(method, filled=1).signature(), call)


def _replacements(head: Codebase, method: Symbol) -> Iterator[tuple[SourceFile, Member, list[Signature]]]:
    """Each assignment over the method, with the signatures that calls may then meet."""
    for file in head.load(nominated(head, method.file, method.name)):
        for _, write in file.references_to(method.name) if is_judged(head, file) else ():
            if not isinstance(write, Member) or write.role is not Role.WRITTEN:
                continue
            owner, *others = head.resolver(file).values(file, write.owner)
            if others or not isinstance(owner, Class | Instance):
                continue
            if method.parent in head.inheritance.own_ancestors(owner.symbol) and (new := _assigned(head, file, write)):
                # In a class, a function is given a receiver if it is called on an instance.
                bound = [new.signature(filled=1)] if isinstance(owner, Class) else []
                yield file, write, [new.signature(), *bound]


def _assigned(head: Codebase, file: SourceFile, write: Member) -> Function | None:
    from moss_review.flow.tree import AssignExpr, DefinitionExpr, MemberExpr

    flow = flow_around(head, file, write)
    for node in flow.nodes if flow else ():
        if flow and isinstance(node, AssignExpr) and isinstance(node.target, MemberExpr):
            if node.target.name != write.name or node.line != write.line:
                continue
            if isinstance(node.value, DefinitionExpr):
                return next(
                    (Function(each) for each in reversed(file.symbols) if each.definition.start == node.value.start),
                    None,
                )
            value, *others = flow.lookup(node.value).values
            return value if isinstance(value, Function) and not value.wrapped and not others else None
    return None
