"""Reads Jinja's template language, with Jinja's own parser. Nothing is compiled or rendered."""

from collections.abc import Iterable

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.parser import Parser

from moss_review.languages.documents.template.outline import (
    CALLED,
    DEFAULTS,
    ELEMENT,
    MOST_NAMES,
    UNTRACED,
    Dialect,
    Macro,
    Origin,
    Outline,
    TemplateScope,
    TemplateUse,
    UseKind,
    extended,
    filtered,
    parameter_origin,
)

ENVIRONMENT = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols", "jinja2.ext.i18n"])
OWN_TAGS = frozenset(
    """autoescape block break call continue do extends filter for from if import include macro print set trans
    with""".split()
)


class _TolerantParser(Parser):
    """Passes over the tags of extensions that we do not have, such as `cache` and `endcache`."""

    def parse_statement(self) -> nodes.Node | list[nodes.Node]:
        if self.stream.current.value in OWN_TAGS:
            return super().parse_statement()
        while self.stream.current.type not in ("block_end", "eof"):
            next(self.stream)
        return []


def read(text: str) -> Outline:
    reader = _Reader()
    try:
        # Jinja would count a lone carriage return as a line, and git does not.
        reader.visit_all(_TolerantParser(ENVIRONMENT, text.replace("\r", " ")).parse().body, TemplateScope())
    except (TemplateSyntaxError, RecursionError, ValueError):
        return Outline(Dialect.JINJA, is_damaged=True)
    return reader.outline


def is_built_in(use: TemplateUse) -> bool:
    if use.kind is UseKind.GLOBAL:
        return use.name in ENVIRONMENT.globals
    return use.name in (ENVIRONMENT.filters if use.kind is UseKind.FILTER else ENVIRONMENT.tests)


def _text_of(node: nodes.Node) -> str | None:
    return node.value if isinstance(node, nodes.Const) and isinstance(node.value, str) else None


def _targets(node: nodes.Node) -> list[str]:
    return [node.name] if isinstance(node, nodes.Name) else [each.name for each in node.find_all(nodes.Name)]


def _template_names(node: nodes.Node) -> tuple[list[str], bool]:
    """The names in an `include` or the like, and whether one that is missing gives way to the next."""
    match node:
        case nodes.List() | nodes.Tuple():
            return [name for item in node.items if (name := _text_of(item))], len(node.items) > 1
        case nodes.CondExpr():
            return [name for option in (node.expr1, node.expr2) if option and (name := _text_of(option))], False
        case nodes.Call(node=nodes.Name(name="theme"), args=[first]):
            # Flask-Themes falls back to the application's template of that name.
            return _template_names(first)
    name = _text_of(node)
    return [name] if name else [], False


class _Reader:
    def __init__(self) -> None:
        self.outline = Outline(Dialect.JINJA)
        self._modules: dict[str, str] = {}
        """The template behind each name that `import` binds."""
        self._imported: dict[str, tuple[str, str]] = {}
        """The template and the macro behind each name that `from` binds."""
        self._origins: dict[int, Origin] = {}
        """Of the expressions read so far, by the identity of their nodes."""

    def visit_all(self, body: Iterable[nodes.Node], scope: TemplateScope) -> None:
        for node in body:
            self._visit(node, scope)

    def _visit(self, node: nodes.Node, scope: TemplateScope) -> None:
        match node:
            case nodes.Expr():
                self._origins[id(node)] = self._value(node, scope)
            case nodes.If():
                inner = scope.inner(is_conditional=True)
                self.visit_all(node.iter_child_nodes(), inner)
                # What a branch sets is still there after it.
                scope.names.update({name: UNTRACED for name, to in inner.names.items() if scope.names.get(name) != to})
            case nodes.For():
                element = extended(self._value(node.iter, scope), ELEMENT)
                names = dict.fromkeys(_targets(node.target), element if isinstance(node.target, nodes.Name) else ())
                self.visit_all(node.iter_child_nodes(("target", "iter")), scope.inner(names | {"loop": UNTRACED}))
            case nodes.With():
                inner = scope.inner()
                for target, value in zip(node.targets, node.values, strict=True):
                    self._bind(target, self._value(value, scope), inner)
                self.visit_all(node.body, inner)
            case nodes.Assign():
                self._assign(node, self._value(node.node, scope), scope)
            case nodes.AssignBlock():
                self.visit_all(node.iter_child_nodes(("target",)), scope.inner())
                self._assign(node, UNTRACED, scope)
            case nodes.Block():
                self.outline.blocks.add(node.name)
                self.visit_all(node.body, scope.inner(block=node.name))
            case nodes.Macro() | nodes.CallBlock():
                self._macro(node, scope)
            case nodes.Extends() | nodes.Include() | nodes.Import() | nodes.FromImport():
                self._include(node, scope)
            case _:
                self.visit_all(node.iter_child_nodes(), scope)

    def _bind(self, target: nodes.Node, origin: Origin, scope: TemplateScope) -> None:
        scope.names.update(dict.fromkeys(_targets(target), origin if isinstance(target, nodes.Name) else UNTRACED))
        if len(scope.names) > MOST_NAMES:
            raise ValueError("too many names")

    def _assign(self, node: nodes.Assign | nodes.AssignBlock, origin: Origin, scope: TemplateScope) -> None:
        self._bind(node.target, origin, scope)
        for name in _targets(node.target):
            self.outline.assigned.add(name)
            self.outline.macros[name] = Macro(node.lineno, None)

    def _macro(self, node: nodes.Macro | nodes.CallBlock, scope: TemplateScope) -> None:
        parameters = tuple(each.name for each in node.args)
        names = dict.fromkeys(parameters, UNTRACED)
        if isinstance(node, nodes.Macro):
            names = {name: parameter_origin(node.name, name) for name in parameters}
            takes_any = any(each.name in ("varargs", "kwargs") for each in node.find_all(nodes.Name))
            is_fixed = not takes_any and node.name not in self.outline.macros
            self.outline.macros[node.name] = Macro(node.lineno, parameters if is_fixed else None)
        # A macro that nobody calls reads nothing.
        inner = scope.inner(names, is_conditional=isinstance(node, nodes.Macro))
        self.visit_all(node.iter_child_nodes(("args",)), inner)

    def _include(
        self, node: nodes.Extends | nodes.Include | nodes.Import | nodes.FromImport, scope: TemplateScope
    ) -> None:
        self._value(node.template, scope)
        names, is_optional = _template_names(node.template)
        is_optional |= isinstance(node, nodes.Include) and node.ignore_missing
        tag = {nodes.Extends: "extends", nodes.Include: "include"}.get(type(node), "import")
        is_isolated = not isinstance(node, nodes.Extends) and not node.with_context
        for name in names:
            inclusion = scope.inclusion(tag, name, node.lineno, {}, is_isolated=is_isolated, is_optional=is_optional)
            self.outline.inclusions.append(inclusion)
        source = names[0] if len(names) == 1 else ""
        if isinstance(node, nodes.Import):
            scope.names[node.target], self._modules[node.target] = UNTRACED, source
        elif isinstance(node, nodes.FromImport):
            for each in node.names:
                name, alias = (each, each) if isinstance(each, str) else each
                scope.names[alias], self._imported[alias] = UNTRACED, (source, name)

    def _value(self, node: nodes.Node, scope: TemplateScope) -> Origin:
        match node:
            case nodes.Name() | nodes.Getattr() | nodes.Getitem() | nodes.Call():
                return self._chain(node, scope)
            case nodes.Filter() | nodes.Test():
                is_test = isinstance(node, nodes.Test)
                self._call(UseKind.TEST if is_test else UseKind.FILTER, node.name, node)
                self.visit_all(node.iter_child_nodes(("node",)), scope)
                around = scope.inner(is_conditional=True) if is_test or node.name in DEFAULTS else scope
                return filtered(self._value(node.node, around), node.name) if node.node else UNTRACED
            case nodes.CondExpr() | nodes.And() | nodes.Or():
                scope = scope.inner(is_conditional=True)
        self.visit_all(node.iter_child_nodes(), scope)
        return UNTRACED

    def _chain(self, node: nodes.Node, scope: TemplateScope) -> Origin:
        """Reads `order.lines[0].total()` from its end back to its variable."""
        names: list[str] = []
        first_call = None
        while isinstance(node, nodes.Getattr | nodes.Getitem | nodes.Call):
            self.visit_all(node.iter_child_nodes(("node",)), scope)
            if isinstance(node, nodes.Call):
                names.append(CALLED)
                first_call = node
            elif isinstance(node, nodes.Getattr):
                names.append(node.attr)
            elif not isinstance(node.arg, nodes.Slice):
                names.append(_text_of(node.arg) or ELEMENT)
            node = node.node
        if not isinstance(node, nodes.Name):
            origin = self._value(node, scope)
            found = scope.inner({"": origin}).read(("", *reversed(names)), node.lineno)
        else:
            found = scope.read((node.name, *reversed(names)), node.lineno)
            if first_call:
                self._named_call(found.names, first_call, is_free=found.is_free)
        self.outline.reads.append(found)
        return found.origin_at(len(found.names))

    def _named_call(self, names: tuple[str, ...], call: nodes.Call, *, is_free: bool) -> None:
        callee = names[: names.index(CALLED)]
        if len(callee) == 1 and callee[0] in self._imported:
            source, name = self._imported[callee[0]]
            if source:
                self._call(UseKind.MACRO, name, call, source)
        elif len(callee) == 2 and self._modules.get(callee[0]):
            self._call(UseKind.MACRO, callee[1], call, self._modules[callee[0]])
        elif is_free:
            self._call(UseKind.GLOBAL, ".".join(callee), call)

    def _call(self, kind: UseKind, name: str, node: nodes.Call | nodes.Filter | nodes.Test, source: str = "") -> None:
        arguments = tuple(map(_text_of, node.args))
        keywords = {str(each.key): _text_of(each.value) for each in node.kwargs}
        is_plain = not node.dyn_args and not node.dyn_kwargs
        given: dict[int | str, nodes.Node] = dict(enumerate(node.args))
        given.update((str(each.key), each.value) for each in node.kwargs)
        origins = {key: self._origins.get(id(value), UNTRACED) for key, value in given.items()}
        use = TemplateUse(kind, name, node.lineno, arguments, keywords, is_plain, source=source, origins=origins)
        self.outline.uses.append(use)
