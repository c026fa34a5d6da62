"""Compares a call, or a React tag, with what its function takes out of the arguments.

A *bag* is a parameter that is only a set of named values: a component's props, or a function's options.

    function Tag({ text, tone = "plain" }) { ... }      # a bag with the keys `text` and `tone`

JavaScript lets a call leave out anything, so an omission counts only where the function then throws, or where the
change made a declared type require it.
"""

from collections.abc import Iterator

from msgspec import Struct
from tree_sitter import Node

from moss_review.change.review import Review
from moss_review.change.slips import meant_name
from moss_review.checks.faults._javascript.callees import function_called, names_in_file, users_of
from moss_review.checks.faults._javascript.scripts import (
    base_version,
    changed_products,
    changed_scripts,
    is_told,
    is_touched,
    is_typed,
    new_faults,
)
from moss_review.checks.faults._javascript.uses import Use, Uses
from moss_review.flow import tree
from moss_review.flow.control import control_flow
from moss_review.graph.graph import graph_of
from moss_review.languages.javascript.state import key_name
from moss_review.languages.lowering import operands, text_of
from moss_review.model.claims import Claim
from moss_review.model.facts import OPAQUE, Call, Collection, Kind, Member, Role, Shape, Text, Trait
from moss_review.model.links import Certainty, Place
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Evidence
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Instance
from moss_review.resolve.codebase import Codebase

FOR_ANY_TAG = ("key", "ref", "children")
ASKING = (Role.TESTED, Role.PROBED, Role.WRITTEN)
"""What a function does with a parameter that it knows may be missing."""
MAJORITY = 15
"""How many calls must pass an argument for each that leaves it out."""


class Bag(Struct, frozen=True):
    keys: dict[str, str]
    """Each with the variable that gets it, or empty if it has a default or no variable."""
    is_open: bool = False
    """Whether the function may use other keys too."""
    required: frozenset[str] = frozenset()
    """What its declared type demands."""


class Given(Struct, frozen=True):
    keys: list[str]
    has_spread: bool


def misfit_calls(review: Review) -> list[Claim]:
    head = review.head
    formers = {
        new: old
        for file in changed_scripts(review)
        for old, new in _maybe_reshaped(review, file)
        if _outline(review.base, old) != _outline(head, new)
    }
    users = [file for new in formers for file in users_of(head, _named(new))]
    reached = {file.path for file in users} | {review.old_path(file.path) for file in users}
    names = {name for new in formers for name in names_in_file(new.file, {_named(new).name})}

    def find(code: Codebase, file: SourceFile) -> Iterator[Claim]:
        lines = review.added_lines(file.path) if code is head else review.removed_lines(file.path)
        lines = lines | _beside_removals(review, file) if code is head else lines
        spellings = names_in_file(file, names) if file.path in reached else set()
        for _, call in file.calls():
            is_edited = not lines.isdisjoint(call.lines)
            may_be_former = file.name_of(call.target) in spellings or (code is not head and file.path in reached)
            function = function_called(code, file, call) if call.end and (is_edited or may_be_former) else None
            if not function or function.definition.decorators or function.has(Trait.STUB):
                continue
            if is_edited or code is not head or function in formers:
                claims = _Fit(review, code, file, call, function, formers.get(function)).claims()
                yield from (each for each in claims if not is_told(review, each.place, quoted(each.symbol)))

    return new_faults(review, [*changed_products(review), *users], find)


def _maybe_reshaped(review: Review, file: SourceFile) -> Iterator[tuple[Symbol, Symbol]]:
    """Both versions of each function that was edited, or whose parameters may have an edited type of its file."""
    old_file = base_version(review, file)
    removed = review.removed_lines(old_file.path) if old_file else set()
    sides = [(file, review.added_lines(file.path)), (old_file, removed)]
    retypes = any(
        symbol.has(Trait.INTERFACE) and not lines.isdisjoint(symbol.lines)
        for side, lines in sides
        if side
        for symbol in side.symbols
    )
    for new in file.symbols:
        if new.is_callable and new.definition.parameters and (old := _former(review, new)):
            is_edited = is_touched(review, review.head, new) or not review.removed_lines(old.path).isdisjoint(old.lines)
            if is_edited or retypes:
                yield old, new


def _beside_removals(review: Review, file: SourceFile) -> set[int]:
    """Deleting one argument of a long call adds no line."""
    old_path = review.old_path(file.path) or ""
    return {review.line_in_head(old_path, line) for line in review.removed_lines(old_path)}


def _named(function: Symbol) -> Symbol:
    """The function inside `memo(...)` goes by the name of its constant."""
    return function.file.symbol_at(function.line) if function.kind is Kind.LAMBDA else function


def _former(review: Review, new: Symbol) -> Symbol | None:
    if new.kind is not Kind.LAMBDA:
        return review.in_base(new)
    old = review.in_base(_named(new)) if _named(new).kind is Kind.CONSTANT else None
    inner = [each for each in old.file.symbols if each.kind is Kind.LAMBDA and each.line in old.lines] if old else []
    return inner[0] if inner and not new.is_local else None


def _outline(code: Codebase, function: Symbol) -> list[object]:
    parameters = function.definition.parameters
    return [(each.name, each.optional, _bag(code, function, at)) for at, each in enumerate(parameters)]


def _parameter_node(code: Codebase, function: Symbol, position: int) -> Node | None:
    root = code.reader_around(function).root
    pending = [root.descendant_for_byte_range(function.definition.start, function.definition.end) or root]
    for node in pending:
        listed = node.child_by_field_name("parameters") if not node.type.endswith("_type") else None
        if single := node.child_by_field_name("parameter"):
            return single
        if listed:
            written = [each for each in operands(listed) if not text_of(each).startswith("this:")]
            return written[position] if position < len(written) and not listed.has_error else None
        pending += [each for each in node.named_children if each.type != "type_annotation"]
    return None


def _bag(code: Codebase, function: Symbol, position: int) -> Bag | None:
    node = _parameter_node(code, function, position)
    if not node:
        return None
    pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
    required = _required(code, function, position, node)
    if pattern.type == "identifier":
        return _bag_in_variable(function, text_of(pattern), required)
    if pattern.type != "object_pattern":
        return None
    keys, is_open = {}, _reads_arguments(function)
    for part in operands(pattern):
        key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
        target = part.child_by_field_name("value") or part
        if key.type in ("rest_pattern", "computed_property_name"):
            is_open = True
        else:
            keys[key_name(key)] = text_of(target) if "identifier" in target.type else ""
    return Bag(keys, is_open, required)


def _reads_arguments(function: Symbol) -> bool:
    return any(at in function.expressions for at, _ in function.file.references_to("arguments"))


def _bag_in_variable(function: Symbol, name: str, required: frozenset[str]) -> Bag | None:
    """As `props` is, if the function does nothing but read members of it."""
    file = function.file
    reads = {at: each for at, each in file.references_to(name) if at in function.expressions}
    members = [each for _, each in file.each(Member, function.expressions) if each.owner in reads] if reads else []
    is_open = any(each.role is not Role.OWNER for each in reads.values())
    return Bag(dict.fromkeys((each.name for each in members), ""), is_open, required) if members else None


def _required(code: Codebase, function: Symbol, position: int, parameter: Node) -> frozenset[str]:
    """Of a type that is written in place, or is an interface of the same file."""
    declared = parameter.child_by_field_name("type")
    body = declared.named_child(0) if declared else None
    if body and body.type == "type_identifier":
        file, annotation = function.file, function.definition.parameters[position].annotation
        match code.resolver(file).instances(file, annotation):
            case (Instance(symbol),) if symbol.file is file and symbol.has(Trait.INTERFACE):
                root = code.reader_around(symbol).root
                whole = root.descendant_for_byte_range(symbol.definition.start, symbol.definition.end) or root
                whole = whole.child_by_field_name("declaration") or whole
                body = whole.child_by_field_name("body") or whole.child_by_field_name("value")
    fields = [each for each in operands(body) if each.type == "property_signature"]
    needed = (each for each in fields if all(part.type != "?" for part in each.children))
    return frozenset(key_name(each.child_by_field_name("name")) for each in needed)


def _opened_at(code: Codebase, function: Symbol, name: str) -> tuple[int, bool] | None:
    """The line at which the function throws if a variable is undefined, and whether every call gets there."""
    flow = control_flow(code, function)
    if not flow or len(function.definition.bindings.get(name, ())) != 1 or function.has(Trait.GENERATOR):
        return None
    mentions = [each for at, each in function.file.references_to(name) if at in function.expressions]
    if any(each.role in ASKING for each in mentions):
        return None
    uses = Uses(flow)
    for read in uses.reads_of(name):
        parent, conditions = uses.parents.get(read), flow.conditions_at(read)
        is_called = isinstance(parent, tree.CallExpr) and parent.target is read
        is_opened = uses.of(read) is Use.OPENED and not isinstance(parent, tree.SpreadExpr)
        is_opened = is_opened and not _gives_keys(code, function.file, read)
        if not (is_called or is_opened) or getattr(parent, "is_optional", False) or conditions is None:
            continue
        # A condition on another argument may be what keeps such callers away.
        tested = tree.names_in(each.test for each in conditions)
        if tested.isdisjoint(function.definition.bindings) and not uses.is_in_try(read):
            is_first = not any(each.start < read.start and each.end < read.end for each in flow.exits)
            return read.line, not conditions and is_first and not _is_repeated(uses, read)
    return None


def _gives_keys(code: Codebase, file: SourceFile, read: tree.NameExpr) -> bool:
    """`for … in` takes `undefined` for an empty object."""
    node = code.syntax_reader(file).root.descendant_for_byte_range(read.start, read.end)
    return bool(node and node.prev_sibling and node.prev_sibling.type == "in")


def _is_repeated(uses: Uses, node: tree.FlowNode) -> bool:
    """A loop's body may run no times."""
    parent = uses.parents.get(node)
    is_body = isinstance(parent, tree.ForStmt | tree.WhileStmt) and node in parent.body
    return parent is not None and (is_body or _is_repeated(uses, parent))


class _Fit:
    """One call, and the function that it runs. `former` is that function in base, if it took something else there."""

    def __init__(
        self, review: Review, code: Codebase, file: SourceFile, call: Call, function: Symbol, former: Symbol | None
    ) -> None:
        self.review, self.code, self.file, self.call = review, code, file, call
        self.function, self.former = function, former
        self.name = file.name_of(call.target) or function.name
        self.is_tag = call.spreads[:1] == [OPAQUE] and not call.arguments

    def claims(self) -> Iterator[Claim]:
        parameters = self.function.definition.parameters
        if self.is_tag:
            props = self._props() if parameters else None
            if props:
                yield from self._positional_props(props)
                yield from self._keys(0, props, "prop")
            return
        for position, argument in enumerate(self.call.arguments[: len(parameters)]):
            literal = self.file[argument]
            if isinstance(literal, Collection) and literal.shape is Shape.OBJECT and not self.call.spreads:
                keys = [key.value for each in literal.keys if isinstance(key := self.file[each], Text)]
                yield from self._keys(position, Given(keys, len(keys) < len(literal.keys)), "option")
        if not self.call.spreads and not self.code.is_test(self.file.path):
            yield from self._omitted()

    def _props(self) -> Given | None:
        last = self.code.syntax_reader(self.file).root.descendant_for_byte_range(self.call.end - 1, self.call.end)
        tag = last.parent if last else None
        if not tag or not tag.type.startswith("jsx_") or tag.has_error:
            return None
        attributes = tag.children_by_field_name("attribute")
        names = _attribute_names(tag)
        has_spread = len(names) < len(attributes) or "defaultProps" in self.function.file.facts.mentions
        # An element that is handed to another component may be cloned there with more props.
        element = tag.parent if tag.type == "jsx_opening_element" else tag
        outer = element.parent if element else None
        is_handed_on = bool(outer and outer.parent and outer.parent.type == "jsx_attribute")
        is_child = bool(outer and outer.type == "jsx_element" and text_of(outer)[1:2].isupper())
        may_be_cloned = not names and (is_handed_on or is_child) and self.file.language != "typescript.tsx"
        return Given([*names, *FOR_ANY_TAG], has_spread or may_be_cloned or self._is_cloned_by_taker(outer))

    def _is_cloned_by_taker(self, outer: Node | None) -> bool:
        """`outer` holds the element: the element of which it is a child, or the braces of an attribute."""
        attribute = outer.parent if outer and outer.parent and outer.parent.type == "jsx_attribute" else None
        tag = attribute.parent if attribute else outer and outer.child_by_field_name("open_tag")
        taker = next((call for _, call in self.file.calls() if tag and call.end == tag.end_byte), None)
        if not tag or not taker:
            return False
        # A form's field, which is known by its `name`, gives its child the value and the handlers.
        if not attribute and "name" in _attribute_names(tag):
            return True
        if component := function_called(self.code, self.file, taker):
            return "cloneElement" in component.file.facts.mentions
        # A library fills in what it gets for a slot, such as a chart's tooltip. A router shows its `element` as it is.
        return attribute is not None and text_of(attribute.named_children[0]) != "element"

    def _omitted(self) -> Iterator[Claim]:
        parameters = self.function.definition.parameters
        for position, parameter in enumerate(parameters):
            if parameter.optional or position < len(self.call.arguments) or _reads_arguments(self.function):
                continue
            node = _parameter_node(self.code, self.function, position)
            is_pattern = node is not None and text_of(node).startswith(("{", "["))
            opened = (self.function.line, True) if is_pattern else _opened_at(self.code, self.function, parameter.name)
            if opened:
                what = f"its {parameter.name}" if is_pattern else quoted(parameter.name)
                message = f"{quoted(self.name)} reads from {what}, which this call leaves out, so it throws."
                yield self._claim(message, f"call:{self.name}", *opened)
                return
            if not self.former and self._is_always_passed(position):
                message = f"This call leaves out {quoted(parameter.name)}, which {quoted(self.name)} uses untested"
                message += " and nearly every other call passes."
                yield self._claim(message, f"call:{self.name}", self.function.line, False)
                return

    def _is_always_passed(self, position: int) -> bool:
        """Only where the one argument may have been meant for the second place, as in `log(topic, text)`."""
        function, name = self.function, self.function.definition.parameters[position].name
        if (len(self.call.arguments), len(function.definition.parameters)) != (1, 2) or is_typed(self.file):
            return False
        roles = {each.role for at, each in function.file.references_to(name) if at in function.expressions}
        if not roles or not roles.isdisjoint(ASKING):
            return False
        links = graph_of(self.code).links_to(function, down_to=Certainty.CERTAIN)
        counts = [len(link.call.arguments) for link in links if link.call]
        return counts.count(2) >= MAJORITY * max(1, counts.count(1))

    def _positional_props(self, props: Given) -> Iterator[Claim]:
        names = [each.name for each in self.function.definition.parameters]
        if len(names) > 1 and names[1] != "ref" and set(names) & (set(props.keys) - set(FOR_ANY_TAG)):
            message = f"{quoted(self.name)} takes its props as separate parameters, but React passes one object."
            yield self._claim(message, "props", self.function.line, False, "Put braces around its parameters.")

    def _keys(self, position: int, given: Given, noun: str) -> Iterator[Claim]:
        bag = _bag(self.code, self.function, position)
        if not bag:
            return
        had_it = self.former is not None and position < len(self.former.definition.parameters)
        before = _bag(self.review.base, self.former, position) if self.former and had_it else None
        left_out = [key for key in bag.keys if key not in given.keys]
        name, line = quoted(self.name), self.function.line
        for key in given.keys if not bag.is_open and not given.has_spread else ():
            if key in bag.keys or key in FOR_ANY_TAG:
                continue
            if before and key in before.keys:
                gained = [each for each in left_out if each not in before.keys]
                heir = gained[0] if len(gained) == 1 else meant_name(key, gained)
                message = f"{name} no longer reads the {noun} {quoted(key)}, but this still passes it."
            else:
                heir = meant_name(key, left_out) if self.file.language == "javascript" else ""
                heir = heir if abs(len(heir) - len(key)) <= 1 and _differs_little(key, heir) else ""
                message = f"{name} has no {noun} {quoted(key)}, so it ignores this one."
            if heir:
                left_out.remove(heir)
                yield self._claim(message, f"prop:{key}", line, False, f"Did you mean {quoted(heir)}?")
        for key in left_out if not given.has_spread else ():
            opened = _opened_at(self.code, self.function, bag.keys[key]) if bag.keys[key] else None
            if opened and not self.code.is_test(self.file.path):
                message = f"{name} reads from the {noun} {quoted(key)}, which this leaves out, so it throws."
                yield self._claim(message, f"prop:{key}", *opened)
            elif key in bag.required and self.former and not (before and key in before.required):
                message = f"{name} now requires the {noun} {quoted(key)}, which this leaves out."
                yield self._claim(message, f"prop:{key}", line, False)

    def _claim(self, message: str, fault: str, line: int, is_certain: bool, remedy: str = "") -> Claim:
        return Claim(
            Place.at(self.file, self.call),
            self.name,
            message,
            [Evidence(self.function.path, line, "it is read here")],
            remedy=remedy,
            confidence=Confidence.CERTAIN if is_certain else Confidence.LIKELY,
            fault=fault,
        )


def _attribute_names(tag: Node) -> list[str]:
    return [text_of(each.named_children[0]) for each in tag.named_children if each.type == "jsx_attribute"]


def _differs_little(key: str, other: str) -> bool:
    """`isLoading` and `isLoaded` are two words, where `isLaoding` and `isloading` are slips."""
    return sum(key.lower().count(each) != other.lower().count(each) for each in set((key + other).lower())) <= 1
