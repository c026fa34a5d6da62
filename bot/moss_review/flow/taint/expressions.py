"""Interprets an expression."""

from msgspec.structs import replace

from moss_review.flow import tree
from moss_review.flow.body import library_name, sole, spelling
from moss_review.flow.taint import conditions, formatting, javascript
from moss_review.flow.taint.calls import call
from moss_review.flow.taint.frame import TaintFrame, merged
from moss_review.flow.taint.sources import (
    attribute_request,
    model_field,
    named_request,
    request_member,
    telltale_request,
)
from moss_review.flow.taint.values import (
    CLEAN,
    HOLE,
    NO_CHECKS,
    UNKNOWN,
    AbstractValue,
    Taint,
    TaintOrigin,
    collection,
    concatenated,
    either,
    mixed,
    text_value,
)
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.support.security import (
    Hazard,
    ValueShape,
)
from moss_review.model import facts
from moss_review.model.symbols import SourceFile


def evaluate(frame: TaintFrame, node: FlowNode | None) -> AbstractValue:
    match node:
        case None:
            return AbstractValue(shape=ValueShape.LITERAL, text="None")
        case tree.NameExpr(name):
            return frame.state.variables.get(name) or _global(frame, node)
        case tree.TextExpr(text):
            return text_value(text)
        case tree.LiteralExpr(literal):
            is_long = isinstance(literal, int) and literal.bit_length() > 64
            return AbstractValue(shape=ValueShape.LITERAL, text=HOLE if is_long else repr(literal))
        case tree.OtherExpr("bytes"):
            return AbstractValue(shape=ValueShape.LITERAL)
        case tree.CallExpr():
            return call(frame, node)
        case tree.MemberExpr():
            return _attribute(frame, node)
        case tree.IndexExpr():
            return _subscript(frame, node)
        case tree.TemplateExpr(parts):
            return concatenated([evaluate(frame, part) for part in parts])
        case tree.FormatExpr(inner, given):
            value = evaluate(frame, inner)
            return CLEAN if evaluate(frame, given).text.endswith(formatting.NUMBER_FORMATS) else value
        case tree.BinaryExpr(left, operator, right) if frame.is_javascript and operator != "+":
            # Its other operators give numbers and booleans.
            evaluate(frame, left)
            evaluate(frame, right)
            return AbstractValue(shape=ValueShape.LITERAL)
        case tree.BinaryExpr(left, operator, right):
            return _operation(evaluate(frame, left), operator, evaluate(frame, right))
        case tree.LogicalExpr():
            return conditions.boolean(frame, node)
        case tree.NotExpr():
            return conditions.negation(frame, node)
        case tree.UnaryExpr(_, operand):
            value = evaluate(frame, operand)
            return AbstractValue(
                shape=ValueShape.LITERAL, text=f"-{value.text}" if value.shape is ValueShape.LITERAL else HOLE
            )
        case tree.CompareExpr():
            return conditions.comparison(frame, node)
        case tree.ChoiceExpr():
            return _choice(frame, node)
        case tree.SequenceExpr(_, items):
            return _sequence(frame, items)
        case tree.MappingExpr():
            return _mapping(frame, node)
        case tree.ComprehensionExpr():
            return _comprehension(frame, node)
        case tree.AwaitExpr(inner) | tree.SpreadExpr(inner):
            return evaluate(frame, inner)
        case tree.AssignExpr():
            return _assignment(frame, node)
        case tree.YieldExpr(inner):
            frame.yields.append(evaluate(frame, inner).after(frame.state.checks))
        case tree.DefinitionExpr(_, rebinds):
            # It may rebind them at a time that we cannot see.
            frame.state.variables |= dict.fromkeys(rebinds, UNKNOWN)
        case tree.OtherExpr(_, parts):
            for part in parts:
                evaluate(frame, part)
    return frame.unknown(node)


def _assignment(frame: TaintFrame, node: tree.AssignExpr) -> AbstractValue:
    if node.operator:
        checks = frame.state.checks
        former = evaluate(frame, node.target)
        # A table that is added to may make up the keys that it lacks, so it checks none.
        frame.state.checks = checks
        value = _operation(former, node.operator, evaluate(frame, node.value))
    else:
        value = evaluate(frame, node.value)
    if frame.is_javascript and isinstance(node.target, tree.MemberExpr) and node.target.name in javascript.HTML_MEMBERS:
        frame.use(Hazard.HTML, value, node, node.target.name)
    frame.store(node.target, value)
    return value


def _operation(left: AbstractValue, operator: str, right: AbstractValue) -> AbstractValue:
    match operator:
        case "+":
            return formatting.added(left, right)
        case "%":
            return formatting.percent(left, right)
        case "/" if ValueShape.LITERAL not in (left.shape, right.shape):
            return mixed([left, right], ValueShape.PATH)
        case "-" if left.shape is ValueShape.COLLECTION:
            # What is left of a set once the allowed members are taken out.
            return replace(mixed([left], ValueShape.COLLECTION), tests=(NO_CHECKS, left.checked()))
        case "|" | "*":
            return mixed([left, right], left.shape)
    return CLEAN


def _global(frame: TaintFrame, node: tree.NameExpr | tree.MemberExpr) -> AbstractValue:
    lookup = frame.flow.lookup(node)
    name = library_name(sole(lookup))
    if request := named_request(frame.flow, name):
        return request
    if len(lookup.symbols) == 1 and lookup.symbols[0].kind is facts.Kind.CONSTANT:
        constant = lookup.symbols[0]
        if len(constant.file.module.definition.bindings.get(constant.name, ())) == 1:
            known = [_constant(constant.file, result) for result in constant.definition.results]
            if known and known[0]:
                return known[0]
    key = f"{frame.flow.symbol.path}:{spelling(node)}"
    # A library's own name is its text, which tells `yaml.SafeLoader` from `yaml.Loader`.
    is_class = name in ("int", "float", "bool", "str") or name.endswith(("Loader", ".Path", ".PathLike"))
    return AbstractValue((Taint(TaintOrigin.UNKNOWN, (key,)),), text=name.rpartition(".")[2] if is_class else HOLE)


def _constant(file: SourceFile, expr: facts.ExprId) -> AbstractValue | None:
    match file[expr]:
        case facts.Text(value=text):
            return text_value(text)
        case facts.Literal():
            return CLEAN
        case facts.Collection(items=items) if items and all(_constant(file, item) for item in items):
            return AbstractValue(shape=ValueShape.COLLECTION)
    return None


def _attribute(frame: TaintFrame, node: tree.MemberExpr) -> AbstractValue:
    is_outer = isinstance(node.owner, tree.NameExpr) and node.owner.name not in frame.state.variables
    if frame.is_javascript and (not is_outer or node.name == "$route"):
        return javascript.member(frame, evaluate(frame, node.owner), node, node.name)
    if is_outer and not named_request(frame.flow, frame.flow.qualified_name(node.owner)):
        return _global(frame, node)
    owner, name = evaluate(frame, node.owner), node.name
    if field := owner.field(name):
        return field
    if request := attribute_request(frame.flow, node):
        return request
    owner = telltale_request(frame.flow, owner, name) or owner
    match owner.shape:
        case ValueShape.REQUEST:
            return request_member(frame, owner, node, name) or frame.unknown(node)
        case ValueShape.MODEL:
            return model_field(frame, owner, name) or frame.unknown(node)
        case ValueShape.URL:
            return (
                AbstractValue(owner.taints, ValueShape.TEXT) if name in ("netloc", "hostname") else frame.unknown(node)
            )
        case ValueShape.PATH:
            is_last_part = name in ("name", "stem", "suffix")
            return (
                AbstractValue(owner.taints, ValueShape.TEXT).without(frozenset({Hazard.PATH}))
                if is_last_part
                else owner
            )
    if name in ("filename", "stream", "file"):
        return (
            AbstractValue(tuple(taint.member(name) for taint in owner.loose), ValueShape.TEXT)
            if owner.loose
            else frame.unknown(node)
        )
    others = [taint.part(name) for taint in owner.loose if taint.origin is not TaintOrigin.REQUEST]
    return AbstractValue(tuple(others)) if others else frame.unknown(node, owner)


def _subscript(frame: TaintFrame, node: tree.IndexExpr) -> AbstractValue:
    owner = evaluate(frame, node.owner)
    if isinstance(node.key, tree.OtherExpr) and node.key.kind == "slice":
        return AbstractValue(owner.taints, owner.shape)
    key = evaluate(frame, node.key)
    if owner.shape is ValueShape.REQUEST and frame.is_javascript:
        return frame.element(owner, node, key.constant)
    if key.taints and not owner.is_followed:
        # A table raises for a key that it lacks.
        frame.state.checks |= key.checked()
    return owner.item(None if key.text.startswith("-") else key.constant)


def _choice(frame: TaintFrame, node: tree.ChoiceExpr) -> AbstractValue:
    states, values = [], []
    for state, option in zip(conditions.branches(frame, node.condition), (node.then, node.otherwise), strict=True):
        if state.reachable:
            frame.state = state
            values.append(evaluate(frame, option).after(frame.state.checks))
            states.append(frame.state)
    frame.state = merged(states)
    return either(values)


def _sequence(frame: TaintFrame, items: list[FlowNode]) -> AbstractValue:
    values = [evaluate(frame, item) for item in items]
    placed = next((n for n, item in enumerate(items) if isinstance(item, tree.SpreadExpr)), len(items))
    return collection({str(n): value for n, value in enumerate(values[:placed])}, mixed(values[placed:]).taints)


def _mapping(frame: TaintFrame, node: tree.MappingExpr) -> AbstractValue:
    fields: dict[str, AbstractValue] = {}
    rest: list[Taint] = []
    for entry in node.entries:
        if not isinstance(entry, tree.PairExpr):
            spread = evaluate(frame, entry)
            fields |= spread.fields
            rest += spread.loose
            continue
        name, value = evaluate(frame, entry.key), evaluate(frame, entry.value)
        if frame.is_javascript and name.constant == javascript.HTML_KEY:
            frame.use(Hazard.HTML, value, entry, "dangerouslySetInnerHTML")
        if name.constant is None:
            rest += mixed([name, value]).taints
        else:
            fields[name.text] = value
    return collection(fields, rest)


def _comprehension(frame: TaintFrame, node: tree.ComprehensionExpr) -> AbstractValue:
    outer, frame.state = frame.state, frame.state.branch()
    kept_only = NO_CHECKS
    for clause in node.clauses:
        frame.store(clause.target, evaluate(frame, clause.source).item())
        for condition in clause.conditions:
            frame.state, dropped = conditions.branches(frame, condition)
            kept_only |= dropped.checks - outer.checks
    parts = [evaluate(frame, part) for part in node.results]
    result = mixed(parts, ValueShape.COLLECTION).after(frame.state.checks)
    frame.state = outer
    # A list of the offenders is empty only if every element passed.
    return replace(result, tests=parts[0].tests or (NO_CHECKS, kept_only))
