"""Reads Python, in every version that the grammar knows."""

from tree_sitter import Node

from moss_review.flow import tree
from moss_review.flow.readers.reader import Reader, descendants, field_text, number, placed, unescaped
from moss_review.flow.tree import FlowNode, Statements
from moss_review.languages.lowering import has_comma, operands, text_of

LITERALS = {"true": True, "false": False, "none": None}
SEQUENCES = {
    **dict.fromkeys(("tuple", "tuple_pattern", "expression_list", "pattern_list"), "tuple"),
    **dict.fromkeys(("list", "list_pattern"), "list"),
    "set": "set",
}
SPREADS = ("list_splat", "dictionary_splat", "list_splat_pattern", "dictionary_splat_pattern", "splat_type")
COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
VALUE_PATTERNS = ("string", "concatenated_string", "integer", "float", *LITERALS)


class PythonReader(Reader):
    def definition(self, node: Node) -> tree.FunctionTree:
        node = node.child_by_field_name("definition") or node
        if node.type not in ("function_definition", "class_definition", "lambda"):
            return tree.FunctionTree(self.block(node))
        listed = node.child_by_field_name("parameters")
        named = [part for part in operands(listed) if not part.type.endswith("_separator")] if listed else []
        marks = [part for part in operands(node.parent or node) if part.type == "decorator"]
        body = self.block(node.child_by_field_name("body"))
        if node.type == "lambda":
            body = [placed(tree.ReturnStmt(body[0]), node)]
        decorators = self.each(operands(mark)[0] for mark in marks)
        return tree.FunctionTree(body, [self._parameter(part) for part in named], decorators)

    def _parameter(self, node: Node) -> tree.ParameterNode:
        target = self.read(operands(node)[0] if node.type.endswith("_parameter") else node)
        variable = target.value if isinstance(target, tree.SpreadExpr) else target
        name = variable.name if isinstance(variable, tree.NameExpr) else ""
        annotation, default = self.optional(node, "type"), self.optional(node, "value")
        return placed(tree.ParameterNode(name, variable, annotation, default, variable is not target), node)

    def convert(self, node: Node) -> FlowNode | None:
        return self._expression(node, node.type) or self._statement(node, node.type)

    def _expression(self, node: Node, kind: str) -> FlowNode | None:
        match kind:
            case "identifier":
                return tree.NameExpr(text_of(node))
            case "attribute" | "member_type":
                parts = operands(node)
                return tree.MemberExpr(self.read(parts[0]), text_of(parts[-1]))
            case "call":
                return self._call(node)
            case "string" | "concatenated_string":
                return self._string(node)
            case "integer" | "float":
                return number(node)
            case "subscript":
                return self._index(node, node.children_by_field_name("subscript"))
            case "generic_type":
                return self._index(node, operands(operands(node)[-1]))
            case "parenthesized_expression" | "type" | "as_pattern_target":
                return self.first(node)
            case "binary_operator" | "boolean_operator":
                return self.binary(node)
            case "union_type":
                left, right = self.each(operands(node))
                return tree.BinaryExpr(left, "|", right)
            case "comparison_operator":
                return self._comparison(node)
            case "not_operator":
                return tree.NotExpr(self.field(node, "argument"))
            case "unary_operator":
                return tree.UnaryExpr(field_text(node, "operator"), self.field(node, "argument"))
            case "conditional_expression":
                return self._choice(node)
            case "dictionary":
                return tree.MappingExpr(self.each(operands(node)))
            case "pair":
                return tree.PairExpr(self.field(node, "key"), self.field(node, "value"))
            case "await" if node.is_named:
                return tree.AwaitExpr(self.read(operands(node)[0]))
            case "yield":
                return tree.YieldExpr(self.first(node))
            case "named_expression":
                return tree.AssignExpr(self.field(node, "name"), self.field(node, "value"))
            case "lambda":
                return tree.DefinitionExpr("")
            case "tuple" | "tuple_pattern" if len(operands(node)) == 1 and not has_comma(node):
                return self.first(node)
        if kind in LITERALS:
            return tree.LiteralExpr(LITERALS[kind])
        if kind in SEQUENCES:
            return tree.SequenceExpr(SEQUENCES[kind], self.each(operands(node)))
        if kind in SPREADS:
            return tree.SpreadExpr(self.read(operands(node)[0]))
        return self._comprehension(node) if kind in COMPREHENSIONS else None

    def _call(self, node: Node) -> FlowNode:
        call, given = tree.CallExpr(self.field(node, "function"), []), operands(node)[-1]
        for argument in operands(given) if given.type == "argument_list" else [given]:
            if argument.type == "keyword_argument":
                call.keywords[field_text(argument, "name")] = self.field(argument, "value")
            else:
                call.arguments.append(self.read(argument))
        return call

    def _index(self, node: Node, keys: list[Node]) -> FlowNode:
        key = self.read(keys[0]) if len(keys) == 1 else placed(tree.SequenceExpr("tuple", self.each(keys)), node)
        return tree.IndexExpr(self.read(operands(node)[0]), key)

    def _string(self, node: Node) -> FlowNode:
        parts: list[FlowNode] = []
        for piece in operands(node) if node.type == "concatenated_string" else [node]:
            prefix = text_of(piece.children[0]).lower()
            if "b" in prefix:
                return tree.OtherExpr("bytes")
            parts += (self._string_part(part, prefix) for part in operands(piece)[1:-1])
        texts = [part.value for part in parts if isinstance(part, tree.TextExpr)]
        return tree.TextExpr("".join(texts)) if len(texts) == len(parts) else tree.TemplateExpr(parts)

    def _string_part(self, node: Node, prefix: str) -> FlowNode:
        if node.type == "interpolation":
            value, given = self.field(node, "expression"), node.child_by_field_name("format_specifier")
            if given is None:
                return value
            fields = [self.field(part, "expression") for part in operands(given) if part.type == "format_expression"]
            # What follows the last nested field holds the type of the format.
            ending = placed(tree.TextExpr(text_of(given)[1:].rpartition("}")[2]), given)
            return placed(tree.FormatExpr(value, placed(tree.TemplateExpr([*fields, ending]), given)), node)
        text = text_of(node).replace("\r\n", "\n")
        if "f" in prefix or "t" in prefix:
            text = text.replace("{{", "{").replace("}}", "}")
        return placed(tree.TextExpr(text if "r" in prefix else unescaped(text)), node)

    def _comparison(self, node: Node) -> FlowNode:
        """`a < b < c` is `a < b and b < c`."""
        parts, links = operands(node), list[FlowNode]()
        for position, operator in enumerate(node.children_by_field_name("operators")):
            part = parts[position]
            is_repeated = position > 0 and part.type != "identifier"
            left = placed(tree.OtherExpr(part.type), part) if is_repeated else self.read(part)
            links.append(placed(tree.CompareExpr(left, operator.type, self.read(parts[position + 1])), node))
        return links[0] if len(links) == 1 else tree.LogicalExpr("and", links)

    def _choice(self, node: Node) -> FlowNode:
        then, condition, otherwise = self.each(operands(node))
        if isinstance(then, tree.AssignExpr) and operands(node)[0].type == "named_expression":
            # The grammar binds `:=` more tightly than Python does.
            return tree.AssignExpr(then.target, placed(tree.ChoiceExpr(condition, then.value, otherwise), node))
        return tree.ChoiceExpr(condition, then, otherwise)

    def _comprehension(self, node: Node) -> FlowNode:
        result, clauses = self.field(node, "body"), list[tree.ForClause]()
        for part in operands(node)[1:]:
            if part.type == "for_in_clause":
                clauses.append(placed(tree.ForClause(self.field(part, "left"), self.field(part, "right"), []), part))
            else:
                clauses[-1].conditions.append(self.read(operands(part)[0]))
        results = [result.key, result.value] if isinstance(result, tree.PairExpr) else [result]
        return tree.ComprehensionExpr(clauses, results)

    def _statement(self, node: Node, kind: str) -> FlowNode | None:
        match kind:
            case "block" | "module":
                return tree.BlockStmt(self.each(operands(node)))
            case "else_clause" | "finally_clause":
                return self.read(operands(node)[-1])
            case "expression_statement" if len(operands(node)) == 1:
                return self.first(node)
            case "assignment" | "augmented_assignment":
                target, annotation = self.field(node, "left"), self.optional(node, "type")
                if value := self.optional(node, "right"):
                    return tree.AssignExpr(target, value, field_text(node, "operator")[:-1], annotation)
                return tree.DeclareStmt(target, annotation)
            case "return_statement":
                return tree.ReturnStmt(self.first(node))
            case "raise_statement":
                return tree.RaiseStmt(self.first(node))
            case "break_statement" | "continue_statement":
                return tree.JumpStmt(kind.removesuffix("_statement"))
            case "assert_statement":
                condition, *message = self.each(operands(node))
                return tree.AssertStmt(condition, message[0] if message else None)
            case "delete_statement":
                return tree.DeleteStmt(self.read(operands(node)[0]))
            case "if_statement":
                return self._if(node)
            case "for_statement":
                return tree.ForStmt(self.field(node, "left"), self.field(node, "right"), *self._loop_blocks(node))
            case "while_statement":
                body, otherwise = self._loop_blocks(node)
                return tree.WhileStmt(self.field(node, "condition"), body, otherwise)
            case "try_statement":
                return self._try(node)
            case "with_statement":
                return self._with(node)
            case "match_statement":
                return self._match(node)
            case "decorated_definition":
                return self.field(node, "definition")
            case "function_definition" | "class_definition":
                rebound = [name for each in descendants(node, "nonlocal_statement") for name in operands(each)]
                return tree.DefinitionExpr(field_text(node, "name"), list(map(text_of, rebound)))
            case "global_statement" | "nonlocal_statement":
                return tree.NamesStmt(kind.removesuffix("_statement"), list(map(text_of, operands(node))))
            case "import_statement" | "import_from_statement":
                names = [part.child_by_field_name("alias") or part for part in node.children_by_field_name("name")]
                return tree.NamesStmt("import", [text_of(name).partition(".")[0] for name in names])
        return None

    def _loop_blocks(self, node: Node) -> tuple[Statements, Statements]:
        return self.block(node.child_by_field_name("body")), self.block(node.child_by_field_name("alternative"))

    def _if(self, node: Node) -> FlowNode:
        rest: Statements = []
        for clause in reversed([node, *node.children_by_field_name("alternative")]):
            if clause.type == "else_clause":
                rest = self.block(clause)
            else:
                then = self.block(clause.child_by_field_name("consequence"))
                rest = [placed(tree.IfStmt(self.field(clause, "condition"), then, rest), clause)]
        return rest[0]

    def _aliased(self, node: Node) -> tuple[FlowNode, FlowNode | None]:
        """The two sides of `value as target`."""
        while node.type == "parenthesized_expression":
            node = operands(node)[0]
        if node.type == "as_pattern":
            return self.read(operands(node)[0]), self.field(node, "alias")
        return self.read(node), None

    def _try(self, node: Node) -> FlowNode:
        statement = tree.TryStmt(self.block(node.child_by_field_name("body")), [], [], [])
        for clause in operands(node)[1:]:
            if clause.type == "else_clause":
                statement.otherwise = self.block(clause)
            elif clause.type == "finally_clause":
                statement.final = self.block(clause)
            else:
                *headers, body = operands(clause)
                caught = [self._aliased(header) for header in headers]
                target = caught[-1][1] if caught else None
                handler = tree.CatchClause([error for error, _ in caught], target, self.block(body))
                statement.handlers.append(placed(handler, clause))
        return statement

    def _with(self, node: Node) -> FlowNode:
        body = self.block(node.child_by_field_name("body"))
        items = [operands(item)[0] for item in operands(operands(node)[0])]
        if len(items) == 1 and items[0].type == "tuple":
            items = operands(items[0])
        for item in reversed(items):
            body = [placed(tree.WithStmt(*self._aliased(item), body), node)]
        return body[0]

    def _match(self, node: Node) -> FlowNode:
        subjects = self.each(node.children_by_field_name("subject"))
        subject = subjects[0] if len(subjects) == 1 else placed(tree.SequenceExpr("tuple", subjects), node)
        return tree.SwitchStmt(subject, list(map(self._case, operands(operands(node)[-1]))), takes_break=False)

    def _case(self, node: Node) -> tree.CaseClause:
        patterns = [part for part in operands(node) if part.type == "case_pattern"]
        guard = node.child_by_field_name("guard")
        case = tree.CaseClause([], self.block(node.child_by_field_name("consequence")))
        case.guard = self.first(guard) if guard else None
        case.captures = [self.read(name) for pattern in patterns for name in _captures(pattern)]
        if len(patterns) == 1:
            options = operands(patterns[0])
            case.is_default = not options or (options[0].type == "dotted_name" and bool(case.captures))
            if options and options[0].type == "union_pattern":
                options = operands(options[0])
            if not case.captures and all(option.type in (*VALUE_PATTERNS, "dotted_name") for option in options):
                case.values = [self._pattern_value(option) for option in options]
        return placed(case, node)

    def _pattern_value(self, node: Node) -> FlowNode:
        if node.type != "dotted_name":
            sign = node.prev_sibling
            is_negative = sign is not None and sign.type == "-"
            return placed(tree.UnaryExpr("-", self.read(node)), node) if is_negative else self.read(node)
        first, *rest = operands(node)
        value = self.read(first)
        for part in rest:
            value = placed(tree.MemberExpr(value, text_of(part)), node)
        return value


def _captures(pattern: Node) -> list[Node]:
    """The names that a pattern binds."""
    names = []
    for part in descendants(pattern, "dotted_name", "splat_pattern", "as_pattern"):
        is_class = part.parent is not None and part.parent.type == "class_pattern"
        if part.type != "dotted_name" or (part.named_child_count == 1 and not is_class):
            names += operands(part)[-1:]
    return names
