"""Interprets an expression."""

import ast

from msgspec.structs import replace

from moss_review.flow.taint import conditions, formatting
from moss_review.flow.taint.bodies import library_name, sole
from moss_review.flow.taint.calls import call
from moss_review.flow.taint.frame import Frame, merged
from moss_review.flow.taint.sources import (
    REQUEST,
    is_django_request,
    is_view_attribute,
    model_field,
    request_member,
)
from moss_review.flow.taint.values import (
    CLEAN,
    HOLE,
    NO_CHECKS,
    Hazard,
    Origin,
    Shape,
    Taint,
    Value,
    collection,
    concatenated,
    either,
    mixed,
    text_value,
)
from moss_review.model import facts
from moss_review.model.symbols import SourceFile

REQUEST_GLOBALS = ("flask.request", "flask.globals.request", "quart.request")


def evaluate(frame: Frame, node: ast.expr | None) -> Value:
    match node:
        case None:
            return Value(shape=Shape.LITERAL, text="None")
        case ast.Name(name):
            return frame.state.variables.get(name) or _global(frame, node)
        case ast.Constant(str(text)):
            return text_value(text)
        case ast.Constant(literal):
            return Value(shape=Shape.LITERAL, text=HOLE if _is_long(literal) else repr(literal))
        case ast.Call():
            return call(frame, node)
        case ast.Attribute():
            return _attribute(frame, node)
        case ast.Subscript():
            return _subscript(frame, node)
        case ast.JoinedStr(parts):
            return concatenated([evaluate(frame, part) for part in parts])
        case ast.FormattedValue(inner, _, spec):
            value = evaluate(frame, inner)
            return CLEAN if spec and evaluate(frame, spec).text.endswith(formatting.NUMBER_FORMATS) else value
        case ast.BinOp(left, operator, right):
            return operation(evaluate(frame, left), operator, evaluate(frame, right))
        case ast.BoolOp():
            return conditions.boolean(frame, node)
        case ast.UnaryOp():
            return conditions.negation(frame, node)
        case ast.Compare():
            return conditions.comparison(frame, node)
        case ast.IfExp():
            return _choice(frame, node)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return _sequence(frame, items)
        case ast.Dict():
            return _mapping(frame, node)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
            return _comprehension(frame, node)
        case ast.Await(inner) | ast.Starred(inner):
            return evaluate(frame, inner)
        case ast.NamedExpr(target, inner):
            frame.assign(target, value := evaluate(frame, inner))
            return value
        case ast.Yield(inner) | ast.YieldFrom(inner):
            frame.yields.append(evaluate(frame, inner).after(frame.state.checks))
    return frame.unknown(node)


def _is_long(value: object) -> bool:
    return isinstance(value, bytes) or (isinstance(value, int) and value.bit_length() > 64)


def operation(left: Value, operator: ast.operator, right: Value) -> Value:
    match operator:
        case ast.Add():
            return formatting.added(left, right)
        case ast.Mod():
            return formatting.percent(left, right)
        case ast.Div() if Shape.LITERAL not in (left.shape, right.shape):
            return mixed([left, right], Shape.PATH)
        case ast.Sub() if left.shape is Shape.COLLECTION:
            # What is left of a set once the allowed members are taken out.
            return replace(mixed([left], Shape.COLLECTION), tests=(NO_CHECKS, left.checked()))
        case ast.BitOr() | ast.Mult():
            return mixed([left, right], left.shape)
    return CLEAN


def _global(frame: Frame, node: ast.Name | ast.Attribute) -> Value:
    lookup = frame.body.lookup(node)
    name = library_name(sole(lookup))
    if name in REQUEST_GLOBALS:
        return REQUEST
    if len(lookup.symbols) == 1 and lookup.symbols[0].kind is facts.Kind.CONSTANT:
        constant = lookup.symbols[0]
        if len(constant.file.module.definition.bindings.get(constant.name, ())) == 1:
            known = [_constant(constant.file, result) for result in constant.definition.results]
            if known and known[0]:
                return known[0]
    key = f"{frame.body.symbol.path}:{ast.unparse(node)}"
    # A library's own name is its text, which tells `yaml.SafeLoader` from `yaml.Loader`.
    is_class = name in ("int", "float", "bool", "str") or name.endswith(("Loader", ".Path", ".PathLike"))
    return Value((Taint(Origin.UNKNOWN, (key,)),), text=name.rpartition(".")[2] if is_class else HOLE)


def _constant(file: SourceFile, expr: facts.ExprId) -> Value | None:
    match file[expr]:
        case facts.Text(value=text):
            return text_value(text)
        case facts.Literal():
            return CLEAN
        case facts.Collection(items=items) if items and all(_constant(file, item) for item in items):
            return Value(shape=Shape.COLLECTION)
    return None


def _attribute(frame: Frame, node: ast.Attribute) -> Value:
    outer = node.value if isinstance(node.value, ast.Name) and node.value.id not in frame.state.variables else None
    if outer and library_name(sole(frame.body.lookup(outer))) not in REQUEST_GLOBALS:
        return _global(frame, node)
    owner, name = evaluate(frame, node.value), node.attr
    if field := owner.field(name):
        return field
    if is_view_attribute(frame, node):
        return REQUEST
    match Shape.REQUEST if is_django_request(owner, name) else owner.shape:
        case Shape.REQUEST:
            return request_member(frame, node, name) or frame.unknown(node)
        case Shape.MODEL:
            return model_field(frame, owner, name) or frame.unknown(node)
        case Shape.URL:
            return Value(owner.taints, Shape.TEXT) if name in ("netloc", "hostname") else frame.unknown(node)
        case Shape.PATH:
            is_last_part = name in ("name", "stem", "suffix")
            return Value(owner.taints, Shape.TEXT).without(frozenset({Hazard.PATH})) if is_last_part else owner
    if name in ("filename", "stream", "file"):
        return (
            Value(tuple(taint.member(name) for taint in owner.loose), Shape.TEXT)
            if owner.loose
            else frame.unknown(node)
        )
    others = [taint.part(name) for taint in owner.loose if taint.origin is not Origin.REQUEST]
    return Value(tuple(others)) if others else frame.unknown(node, owner)


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    owner = evaluate(frame, node.value)
    if isinstance(node.slice, ast.Slice):
        return Value(owner.taints, owner.shape)
    key = evaluate(frame, node.slice)
    if key.taints and not owner.is_followed and isinstance(node.ctx, ast.Load):
        # A table raises for a key that it lacks.
        frame.state.checks |= key.checked()
    return owner.item(None if key.text.startswith("-") else key.constant)


def _choice(frame: Frame, node: ast.IfExp) -> Value:
    states, values = [], []
    for state, option in zip(conditions.branches(frame, node.test), (node.body, node.orelse), strict=True):
        if state.reachable:
            frame.state = state
            values.append(evaluate(frame, option).after(frame.state.checks))
            states.append(frame.state)
    frame.state = merged(states)
    return either(values)


def _sequence(frame: Frame, items: list[ast.expr]) -> Value:
    values = [evaluate(frame, item) for item in items]
    placed = next((n for n, item in enumerate(items) if isinstance(item, ast.Starred)), len(items))
    return collection({str(n): value for n, value in enumerate(values[:placed])}, mixed(values[placed:]).taints)


def _mapping(frame: Frame, node: ast.Dict) -> Value:
    fields: dict[str, Value] = {}
    rest: list[Taint] = []
    for key, item in zip(node.keys, node.values, strict=True):
        name, value = evaluate(frame, key), evaluate(frame, item)
        if key is None:
            fields |= value.fields
            rest += value.loose
        elif name.constant is None:
            rest += mixed([name, value]).taints
        else:
            fields[name.text] = value
    return collection(fields, rest)


def _comprehension(frame: Frame, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Value:
    outer, frame.state = frame.state, frame.state.branch()
    kept_only = NO_CHECKS
    for generator in node.generators:
        frame.assign(generator.target, evaluate(frame, generator.iter).item())
        for condition in generator.ifs:
            frame.state, dropped = conditions.branches(frame, condition)
            kept_only |= dropped.checks - outer.checks
    parts = [
        evaluate(frame, part) for part in ([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
    ]
    result = mixed(parts, Shape.COLLECTION).after(frame.state.checks)
    frame.state = outer
    # A list of the offenders is empty only if every element passed.
    return replace(result, tests=parts[0].tests or (NO_CHECKS, kept_only))
