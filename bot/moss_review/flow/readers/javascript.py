"""Reads JavaScript and TypeScript."""

from tree_sitter import Node

from moss_review.flow import tree
from moss_review.flow.readers.reader import LOGICAL, Reader, descendants, field_text, number, placed, unescaped
from moss_review.flow.tree import FlowNode
from moss_review.languages.javascript.state import MISREAD_CALLEES
from moss_review.languages.lowering import operands, text_of

LITERALS = {"true": True, "false": False, "null": None, "undefined": None}
DECLARATIONS = ("function_declaration", "generator_function_declaration")
FUNCTIONS = (*DECLARATIONS, "arrow_function", "function_expression", "generator_function", "method_definition")
CLASSES = ("class", "class_declaration", "abstract_class_declaration")
WRAPPERS = """parenthesized_expression expression_statement as_expression satisfies_expression non_null_expression
    template_substitution computed_property_name else_clause finally_clause type_annotation""".split()
"""Each stands for its first part."""


class JavaScriptReader(Reader):
    def definition(self, node: Node) -> tree.FunctionTree:
        function = None if node.type in ("program", *CLASSES) else _function_in(node)
        if function is None:
            return tree.FunctionTree(self.block(node))
        listed, body = function.child_by_field_name("parameters"), function.child_by_field_name("body")
        named = operands(listed) if listed else function.children_by_field_name("parameter")
        statements = self.block(body)
        if body and body.type != "statement_block":
            statements = [placed(tree.ReturnStmt(statements[0]), body)]
        return tree.FunctionTree(statements, [self._parameter(part) for part in named], self._decorators(function))

    def _decorators(self, function: Node) -> list[FlowNode]:
        marks = function.children_by_field_name("decorator")
        # TypeScript's grammar puts them beside the method.
        before = function.prev_named_sibling
        while before and before.type == "decorator":
            marks.insert(0, before)
            before = before.prev_named_sibling
        return self.each(operands(mark)[0] for mark in marks)

    def _parameter(self, node: Node) -> tree.ParameterNode:
        target = self.read(node.child_by_field_name("pattern") or node)
        variable = target.value if isinstance(target, tree.SpreadExpr) else target
        name = variable.name if isinstance(variable, tree.NameExpr) else ""
        default = self.optional(node, "value") or self.optional(node, "right")
        parameter = tree.ParameterNode(name, variable, self.optional(node, "type"), default, variable is not target)
        return placed(parameter, node)

    def convert(self, node: Node) -> FlowNode | None:
        return self._expression(node, node.type) or self._statement(node, node.type)

    def _expression(self, node: Node, kind: str) -> FlowNode | None:
        match kind:
            case "identifier" | "type_identifier" | "this" | "super":
                return tree.NameExpr(text_of(node))
            case "property_identifier":
                return tree.TextExpr(text_of(node))
            case "member_expression":
                return tree.MemberExpr(self.field(node, "object"), field_text(node, "property"), _is_optional(node))
            case "subscript_expression":
                return tree.IndexExpr(self.field(node, "object"), self.field(node, "index"), _is_optional(node))
            case "call_expression" | "new_expression":
                return self._call(node, node.child_by_field_name("function") or node.child_by_field_name("constructor"))
            case "string":
                return tree.TextExpr(unescaped(text_of(node)[1:-1]))
            case "string_fragment" | "escape_sequence":
                return tree.TextExpr(unescaped(text_of(node)))
            case "template_string":
                return tree.TemplateExpr(self.each(operands(node)))
            case "number":
                return number(node)
            case "binary_expression":
                return self.binary(node)
            case "unary_expression":
                operator, operand = field_text(node, "operator"), self.field(node, "argument")
                if operator == "delete":
                    return tree.DeleteStmt(operand)
                return tree.NotExpr(operand) if operator == "!" else tree.UnaryExpr(operator, operand)
            case "ternary_expression":
                return tree.ChoiceExpr(
                    *(self.field(node, name) for name in ("condition", "consequence", "alternative"))
                )
            case "assignment_expression" | "augmented_assignment_expression":
                return self._assignment(node)
            case "update_expression":
                one = placed(tree.LiteralExpr(1), node)
                return tree.AssignExpr(self.field(node, "argument"), one, field_text(node, "operator")[0])
            case "array" | "array_pattern":
                return tree.SequenceExpr("list", self.each(operands(node)))
            case "object" | "object_pattern":
                return tree.MappingExpr(self.each(operands(node)))
            case "pair" | "pair_pattern":
                return tree.PairExpr(self.field(node, "key"), self.field(node, "value"))
            case "shorthand_property_identifier" | "shorthand_property_identifier_pattern":
                name = text_of(node)
                return tree.PairExpr(placed(tree.TextExpr(name), node), placed(tree.NameExpr(name), node))
            case "method_definition":
                return tree.PairExpr(self.field(node, "name"), placed(tree.DefinitionExpr("", _assigned(node)), node))
            case "assignment_pattern" | "object_assignment_pattern":
                return self.field(node, "left")
            case "spread_element" | "rest_pattern":
                return tree.SpreadExpr(self.read(operands(node)[0]))
            case "await_expression":
                return tree.AwaitExpr(self.read(operands(node)[0]))
            case "yield_expression":
                return tree.YieldExpr(self.first(node))
            case "type_assertion":
                return self.read(operands(node)[-1])
        if kind in LITERALS:
            return tree.LiteralExpr(LITERALS[kind])
        if kind in FUNCTIONS or kind in CLASSES:
            return tree.DefinitionExpr(field_text(node, "name") if "declaration" in kind else "", _assigned(node))
        return self.first(node) if kind in WRAPPERS else None

    def _call(self, node: Node, callee: Node | None) -> FlowNode:
        if callee and callee.type in MISREAD_CALLEES:
            *others, last = operands(callee)
            call = placed(self._call(node, last), node)
            if callee.type == "await_expression":
                return tree.AwaitExpr(call)
            is_negated = callee.children[0].type == "!"
            return tree.NotExpr(call) if is_negated else tree.OtherExpr(callee.type, [*self.each(others), call])
        target = self.read(callee)
        arguments = node.children_by_field_name("arguments")
        if arguments and arguments[0].type == "arguments":
            arguments = operands(arguments[0])
        return tree.CallExpr(target, self.each(arguments), is_optional=_is_optional(node))

    def _assignment(self, node: Node) -> FlowNode:
        target, value, operator = self.field(node, "left"), self.field(node, "right"), field_text(node, "operator")[:-1]
        if operator not in LOGICAL:
            return tree.AssignExpr(target, value, operator)
        # `a ||= b` is `a || (a = b)`.
        assignment = placed(tree.AssignExpr(target, value), node)
        return tree.LogicalExpr(LOGICAL[operator], [self.field(node, "left"), assignment])

    def _statement(self, node: Node, kind: str) -> FlowNode | None:
        match kind:
            case "statement_block" | "program":
                return tree.BlockStmt(self.each(operands(node)))
            case "lexical_declaration" | "variable_declaration" if len(operands(node)) == 1:
                return self.first(node)
            case "variable_declarator":
                target, annotation = self.field(node, "name"), self.optional(node, "type")
                declares = node.parent is not None and node.parent.type != "variable_declaration"
                if value := self.optional(node, "value"):
                    return tree.AssignExpr(target, value, "", annotation, declares)
                return tree.DeclareStmt(target, annotation, declares)
            case "return_statement":
                return tree.ReturnStmt(self.first(node))
            case "throw_statement":
                return tree.RaiseStmt(self.first(node))
            case "break_statement" | "continue_statement":
                return tree.JumpStmt(kind.removesuffix("_statement"), field_text(node, "label"))
            case "labeled_statement":
                return self.labelled(field_text(node, "label"), operands(node)[-1])
            case "if_statement":
                then, otherwise = node.child_by_field_name("consequence"), node.child_by_field_name("alternative")
                return tree.IfStmt(self.field(node, "condition"), self.block(then), self.block(otherwise))
            case "while_statement" | "do_statement":
                body = self.block(node.child_by_field_name("body"))
                return tree.WhileStmt(self.field(node, "condition"), body, tests_first=kind == "while_statement")
            case "for_statement":
                return self._for(node)
            case "for_in_statement":
                body = self.block(node.child_by_field_name("body"))
                return tree.ForStmt(self.field(node, "left"), self.field(node, "right"), body)
            case "switch_statement":
                return tree.SwitchStmt(self.field(node, "value"), list(map(self._case, operands(operands(node)[-1]))))
            case "try_statement":
                handlers = list(map(self._handler, node.children_by_field_name("handler")))
                final = self.block(node.child_by_field_name("finalizer"))
                return tree.TryStmt(self.block(node.child_by_field_name("body")), handlers, [], final)
        return None

    def _for(self, node: Node) -> FlowNode:
        given = node.child_by_field_name("condition")
        is_endless = given is None or given.type in ("empty_statement", ";")
        condition = placed(tree.LiteralExpr(True), node) if is_endless else self.read(given)
        body, step = node.child_by_field_name("body"), node.child_by_field_name("increment")
        loop = tree.WhileStmt(condition, self.block(body), step=self.block(step))
        return self.initialised(loop, node, node.child_by_field_name("initializer"))

    def _case(self, node: Node) -> tree.CaseClause:
        values, body = self.each(node.children_by_field_name("value")), self.each(node.children_by_field_name("body"))
        return placed(tree.CaseClause(values, body, is_default=not values, falls_through=True), node)

    def _handler(self, node: Node) -> tree.CatchClause:
        body = self.block(node.child_by_field_name("body"))
        return placed(tree.CatchClause([], self.optional(node, "parameter"), body), node)


def _function_in(node: Node) -> Node | None:
    """A definition's place takes in what declares it: `export const name = ...`."""
    if node.type in FUNCTIONS:
        return node
    parts = (part for part in node.named_children if part.type != "decorator")
    return next(filter(None, map(_function_in, parts)), None)


def _is_optional(node: Node) -> bool:
    return any(child.type in ("optional_chain", "?.") for child in node.children)


def _assigned(function: Node) -> list[str]:
    """It may list a variable of the function's own, which costs only what was known of its namesake."""
    found = descendants(function, "assignment_expression", "augmented_assignment_expression", "update_expression")
    return [text_of(target) for each in found if (target := operands(each)[0]).type == "identifier"]
