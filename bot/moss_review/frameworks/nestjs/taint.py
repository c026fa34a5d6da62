"""Where Nest takes in a client's data: the decorated parameters of a controller's method."""

from tree_sitter import Node

from moss_review.frameworks.support.fetch import NODE_REQUEST, NODE_RESPONSE, holding, whole
from moss_review.frameworks.support.handlers import Serving
from moss_review.frameworks.support.names import applied_name
from moss_review.frameworks.support.security import BODY, FORM, HEADERS, RequestMember, ValueShape
from moss_review.model.facts import Call, Kind, Parameter, Role, Text
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class

PARTS = {"Query": FORM, "Param": FORM, "Body": BODY, "Headers": HEADERS}
OBJECTS = {"Req": whole(NODE_REQUEST), "Request": whole(NODE_REQUEST), "Res": NODE_RESPONSE}
LAX_DECORATORS = frozenset("IsString IsOptional IsNotEmpty IsDefined MinLength ApiProperty ApiPropertyOptional".split())
"""A field with only these may still hold any text."""


class NestDataFlow(Serving):
    """The facts keep neither a primitive type nor which parameter a decorator is on, so it reads the syntax tree."""

    def handler_inputs(self, function: Symbol) -> dict[int, RequestMember]:
        file = function.file
        if not function.definition.decorators or not function.is_member:
            return {}
        calls = {call.end: call for _, call in file.each_on(Call, set(function.lines)) if call.role is Role.DECORATOR}
        listed = self._node(function).child_by_field_name("parameters") if calls else None
        nodes = [each for each in listed.named_children if not each.is_extra] if listed else []
        inputs = {}
        for position, (parameter, node) in enumerate(zip(function.definition.parameters, nodes, strict=False)):
            for call in (calls[mark.end_byte] for mark in node.named_children if mark.end_byte in calls):
                name = applied_name(self.code, file, call.target).removeprefix("@nestjs/common.")
                if name in OBJECTS:
                    inputs[position] = OBJECTS[name]
                elif name in PARTS and (sent := self._sent(file, parameter, node, call, PARTS[name])):
                    inputs[position] = sent
        return inputs

    def _sent(
        self, file: SourceFile, parameter: Parameter, node: Node, call: Call, part: RequestMember
    ) -> RequestMember | None:
        # Any argument but the key is a pipe, which may cast or reject the value.
        if not all(isinstance(file[argument], Text) for argument in call.arguments):
            return None
        text = RequestMember(ValueShape.TEXT, part.hazards)
        declared = self.code.resolver(file).values(file, parameter.annotation)
        if len(declared) == 1 and isinstance(declared[0], Class):
            names = [field.name for field in declared[0].symbol.children if self._is_lax(field)]
            return holding(**dict.fromkeys(names, text))
        if not _may_be_text(node):
            return None
        return text if call.arguments else part

    def _is_lax(self, field: Symbol) -> bool:
        marks = map(field.file.name_of, field.definition.decorators)
        return field.kind is Kind.FIELD and set(marks) <= LAX_DECORATORS and _may_be_text(self._node(field))

    def _node(self, symbol: Symbol) -> Node:
        root = self.code.syntax_reader(symbol.file).root
        return root.descendant_for_byte_range(symbol.definition.start, symbol.definition.end) or root


def _may_be_text(declaration: Node) -> bool:
    """A global pipe casts a value to its declared type, so a number is taken to be one."""
    declared = declaration.child_by_field_name("type")
    return declared is None or _has_text_type(declared)


def _has_text_type(node: Node) -> bool:
    if node.type == "predefined_type":
        return node.text in (b"string", b"any", b"unknown")
    return any(map(_has_text_type, node.named_children))


FRAMEWORK = NestDataFlow
