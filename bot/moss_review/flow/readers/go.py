"""Reads Go."""

from tree_sitter import Node

from moss_review.flow import tree
from moss_review.flow.readers.reader import (
    Reader,
    UnfollowableError,
    descendants,
    field_text,
    number,
    placed,
    unescaped,
)
from moss_review.flow.tree import FlowNode, Statements
from moss_review.languages.lowering import operands, text_of

LITERALS = {"true": True, "false": False, "nil": None}
SWITCHES = ("expression_switch_statement", "type_switch_statement", "select_statement")
CASES = ("expression_case", "type_case", "communication_case", "default_case")


class GoReader(Reader):
    def definition(self, node: Node) -> tree.FunctionTree:
        listed = node.child_by_field_name("parameters")
        if listed is None:
            return tree.FunctionTree(self.block(node))
        parameters = []
        for part in operands(listed):
            for name in part.children_by_field_name("name"):
                parameter = tree.ParameterNode(text_of(name), self.read(name), self.field(part, "type"))
                parameter.is_rest = part.type == "variadic_parameter_declaration"
                parameters.append(placed(parameter, part))
        return tree.FunctionTree(self.block(node.child_by_field_name("body")), parameters)

    def convert(self, node: Node) -> FlowNode | None:
        return self._expression(node, node.type) or self._statement(node, node.type)

    def _expression(self, node: Node, kind: str) -> FlowNode | None:
        match kind:
            case "identifier" | "type_identifier" | "package_identifier":
                return tree.NameExpr(text_of(node))
            case "selector_expression" | "qualified_type":
                parts = operands(node)
                return tree.MemberExpr(self.read(parts[0]), text_of(parts[-1]))
            case "index_expression":
                return tree.IndexExpr(self.field(node, "operand"), self.field(node, "index"))
            case "slice_expression":
                owner, *bounds = self.each(operands(node))
                return tree.IndexExpr(owner, placed(tree.OtherExpr("slice", bounds), node))
            case "call_expression":
                return tree.CallExpr(self.field(node, "function"), self.each(operands(operands(node)[-1])))
            case "variadic_argument":
                return tree.SpreadExpr(self.read(operands(node)[0]))
            case "interpreted_string_literal":
                return tree.TextExpr(unescaped(text_of(node)[1:-1]))
            case "raw_string_literal":
                return tree.TextExpr(text_of(node)[1:-1].replace("\r", ""))
            case "int_literal" | "float_literal":
                return number(node)
            case "binary_expression":
                return self.binary(node)
            case "unary_expression":
                operator, operand = field_text(node, "operator"), self.field(node, "operand")
                return tree.NotExpr(operand) if operator == "!" else tree.UnaryExpr(operator, operand)
            case "expression_list":
                return self._one_or_many(operands(node), node)
            case "parenthesized_expression" | "expression_statement" | "literal_element":
                return self.first(node)
            case "func_literal" | "function_declaration" | "method_declaration":
                found = descendants(node, "assignment_statement", "inc_statement", "dec_statement")
                targets = [name for each in found for name in descendants(operands(each)[0], "identifier")]
                return tree.DefinitionExpr(field_text(node, "name"), list(map(text_of, targets)))
        return tree.LiteralExpr(LITERALS[kind]) if kind in LITERALS else None

    def _one_or_many(self, parts: list[Node], whole: Node) -> FlowNode:
        return self.read(parts[0]) if len(parts) == 1 else placed(tree.SequenceExpr("tuple", self.each(parts)), whole)

    def _statement(self, node: Node, kind: str) -> FlowNode | None:
        match kind:
            case "block":
                return tree.BlockStmt(self._listed(node))
            case "source_file":
                return tree.BlockStmt(self.each(operands(node)))
            case "short_var_declaration":
                return tree.AssignExpr(self.field(node, "left"), self.field(node, "right"), declares=True)
            case "assignment_statement" | "receive_statement" if node.child_by_field_name("left"):
                operator = field_text(node, "operator")[:-1]
                return tree.AssignExpr(self.field(node, "left"), self.field(node, "right"), operator)
            case "inc_statement" | "dec_statement":
                one = placed(tree.LiteralExpr(1), node)
                return tree.AssignExpr(self.read(operands(node)[0]), one, "+" if kind == "inc_statement" else "-")
            case "var_declaration" if len(operands(node)) == 1:
                return self.first(node)
            case "var_spec" | "const_spec":
                names = [name for name in node.children_by_field_name("name") if name.is_named]
                target, annotation = self._one_or_many(names, node), self.optional(node, "type")
                if value := self.optional(node, "value"):
                    return tree.AssignExpr(target, value, "", annotation, declares=True)
                return tree.DeclareStmt(target, annotation, declares=True)
            case "return_statement":
                return tree.ReturnStmt(self.first(node))
            case "break_statement" | "continue_statement":
                return tree.JumpStmt(kind.removesuffix("_statement"), "".join(map(text_of, operands(node))))
            case "goto_statement":
                raise UnfollowableError
            case "labeled_statement":
                return self.labelled(field_text(node, "label"), operands(node)[-1])
            case "if_statement":
                then, otherwise = node.child_by_field_name("consequence"), node.child_by_field_name("alternative")
                choice = tree.IfStmt(self.field(node, "condition"), self.block(then), self.block(otherwise))
                return self.initialised(choice, node, node.child_by_field_name("initializer"))
            case "for_statement":
                return self._for(node)
        return self._switch(node) if kind in SWITCHES else None

    def _listed(self, node: Node) -> Statements:
        return self.each(each for part in operands(node) if part.type == "statement_list" for each in operands(part))

    def _for(self, node: Node) -> FlowNode:
        head, body = operands(node)[0], self.block(node.child_by_field_name("body"))
        endless = placed(tree.LiteralExpr(True), node)
        if head.type == "range_clause":
            target = self.optional(head, "left") or placed(tree.NameExpr("_"), head)
            return tree.ForStmt(target, self.field(head, "right"), body)
        if head.type == "for_clause":
            step = self.block(head.child_by_field_name("update"))
            loop = tree.WhileStmt(self.optional(head, "condition") or endless, body, step=step)
            return self.initialised(loop, node, head.child_by_field_name("initializer"))
        return tree.WhileStmt(endless if head.type == "block" else self.read(head), body)

    def _switch(self, node: Node) -> FlowNode:
        cases = [self._case(part) for part in operands(node) if part.type in CASES]
        for case in cases:
            case.captures = self.each(node.children_by_field_name("alias"))
        if node.type == "select_statement" and cases and not any(case.is_default for case in cases):
            # It waits until one of them can run.
            cases[-1].is_default = True
        switch = tree.SwitchStmt(self.optional(node, "value"), cases)
        return self.initialised(switch, node, node.child_by_field_name("initializer"))

    def _case(self, node: Node) -> tree.CaseClause:
        values = self.each(each for listed in node.children_by_field_name("value") for each in operands(listed))
        body = self.each(node.children_by_field_name("communication")) + self._listed(node)
        falls_through = bool(body) and isinstance(body[-1], tree.OtherExpr) and body[-1].kind == "fallthrough_statement"
        return placed(tree.CaseClause(values, body, node.type == "default_case", falls_through=falls_through), node)
