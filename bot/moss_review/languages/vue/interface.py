"""Lists what a Vue component or a mixin declares, in the Options API and in `<script setup>`.

    export default { mixins: [paging], props: ["rows"], data: () => ({ open: false }) }

has the prop `rows`, and the members `rows`, `open` and all those of `paging`. Whatever cannot be listed, such as a
library's mixin, leaves the component *open*: it may then have any member.
"""

from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname

from tree_sitter import Node

from moss_review.languages.documents.components import camel_case
from moss_review.languages.javascript.functions import function_in
from moss_review.languages.javascript.modules import SUFFIX, NpmPackages
from moss_review.languages.javascript.state import DEFAULT, FUNCTIONS, key_name
from moss_review.languages.language import Files
from moss_review.languages.lowering import operands, text_of
from moss_review.languages.registry import language_named
from moss_review.languages.typescript.interface import Interface, declared, defaults_in, top_declarations
from moss_review.languages.vue.options import default_export, entry_name, options_in, unwrapped
from moss_review.model.facts import Call, Import, Member, Role, Trait
from moss_review.model.symbols import SourceFile

LISTS = ("methods", "computed", "inject", "apollo", "subscriptions", "asyncComputed", "firestore")
RETURNING = ("data", "setup", "asyncData")
MAPPERS = ("mapState", "mapGetters", "mapActions", "mapMutations", "mapWritableState")
"""Those of Vuex and Pinia, whose last argument lists what they add."""
MAY_BE_LEFT_OUT = ("undefined", "boolean")
"""Vue takes an absent boolean for false."""
PLUGINS = {"@nuxtjs/i18n": ("locale", "switchLocale", "getRouteBaseName"), "vee-validate": ("errors", "fields")}
"""How the names begin that these give to every component."""


class VueInterfaces:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._known: dict[tuple[str, str], Interface] = {}
        self._roots: dict[str, Node] = {}

    def of(self, file: SourceFile, name: str = DEFAULT) -> Interface:
        """Of what a file exports or binds under a name."""
        if (file.path, name) not in self._known:
            # A ring of mixins ends here.
            self._known[file.path, name] = Interface(is_open=True)
            self._known[file.path, name] = self._read(file, name)
        return self._known[file.path, name]

    def may_be_global(self, file: SourceFile, name: str) -> bool:
        """Whether every component may have it, from `globalProperties`, a prototype or a global mixin."""
        dependencies = self._files.derived(NpmPackages).dependencies_in(dirname(file.path))
        if any(name.startswith(starts) for plugin, starts in PLUGINS.items() if plugin in dependencies):
            return True
        if any(mixin.is_open or name in mixin.members for mixin in self._global_mixins):
            return True
        for other in self._scripts_holding(name):
            members = [each for _, each in other.references_to(name) if isinstance(each, Member)]
            if any(each.role is Role.WRITTEN and other.name_of(each.owner) == "prototype" for each in members):
                return True
            if "globalProperties" in other.facts.mentions:
                return True
        return False

    def _scripts_holding(self, word: str) -> Iterator[SourceFile]:
        paths = (path for path in self._files.containing(word) if SUFFIX.search(path) and not path.endswith(".vue"))
        return filter(None, map(self._files.source, paths))

    @cached_property
    def _global_mixins(self) -> list[Interface]:
        mixins = []
        for file in self._scripts_holding("mixin"):
            for _, method in file.references_to("mixin"):
                call = file[method.context]
                is_on_vue = isinstance(method, Member) and file.name_of(method.owner).lower().endswith(("vue", "app"))
                if is_on_vue and isinstance(call, Call):
                    closing = self._root(file).descendant_for_byte_range(call.end - 1, call.end)
                    mixins += [self._mixin(file, each) for each in operands(closing.parent if closing else None)]
        return mixins

    def _root(self, file: SourceFile) -> Node:
        if file.path not in self._roots:
            reader = language_named(file.language).syntax_reader(self._files.read(file.path))
            self._roots[file.path] = reader.root
        return self._roots[file.path]

    def _read(self, file: SourceFile, name: str) -> Interface:
        root = self._root(file)
        if name == DEFAULT:
            value = default_export(root)
        else:
            declaration = declared(root, name)
            value = declaration.child_by_field_name("value") if declaration else None
        is_component = file.language == "vue" and name == DEFAULT
        interface = Interface() if is_component and not value else self._mixin(file, value)
        if is_component:
            interface = _merged(interface, _declared_by_macros(root))
            interface.takes_any_prop |= any(word in file.facts.mentions for word in ("$attrs", "useAttrs"))
        if file.facts.damaged or file.module.has(Trait.OPEN):
            interface.add_unknown_props()
        return interface

    def _mixin(self, file: SourceFile, value: Node | None) -> Interface:
        """Of an object of options, or of a name for one."""
        if options := options_in(value):
            return self._options(file, options)
        if value and value.type == "identifier":
            bindings = file.module.definition.bindings.get(text_of(value), [])
            source = file[bindings[0].value] if bindings else None
            if not isinstance(source, Import):
                return self.of(file, text_of(value))
            path = self._files.derived(NpmPackages).locate(file.path, source.module) or ""
            if SUFFIX.search(path) and (other := self._files.source(path)):
                return self.of(other, source.name or DEFAULT)
        return Interface(is_open=True, takes_any_prop=True)

    def _options(self, file: SourceFile, options: Node) -> Interface:
        interface = Interface()
        for option in operands(options):
            name, value = entry_name(option), option.child_by_field_name("value")
            if option.type == "spread_element" or name == "model":
                interface.add_unknown_props()
                interface.props = {}
            elif name == "props":
                _add_props(interface, value)
            elif name in LISTS:
                _add_keys(interface, value)
            elif name in RETURNING:
                _add_results(interface, function_in(option))
            elif name in ("mixins", "extends"):
                for mixin in operands(value) if value and value.type == "array" else [value]:
                    interface = _merged(self._mixin(file, mixin), interface)
        if "model" in map(entry_name, operands(options)):
            # `v-model` then sets a prop of the component's own choosing.
            interface.props = {}
        interface.members |= set(_assigned_to_this(options))
        interface.is_open |= b"assign(this" in (options.text or b"")
        return interface


def _merged(first: Interface, second: Interface) -> Interface:
    return Interface(
        first.props | second.props,
        first.takes_any_prop or second.takes_any_prop,
        first.members | second.members,
        first.is_open or second.is_open,
    )


def _assigned_to_this(options: Node) -> Iterator[str]:
    """A member needs no declaration to be set, also through `const vm = this`."""
    pending = [options]
    while pending:
        node = pending.pop()
        pending += node.named_children
        if node.type in ("assignment_expression", "augmented_assignment_expression"):
            target = node.named_children[0]
            if target.type == "member_expression" and text_of(target.named_children[0]) in ("this", "vm", "self"):
                yield text_of(target.named_children[-1])


def _add_props(interface: Interface, value: Node | None) -> None:
    if not value or value.type not in ("array", "object"):
        interface.add_unknown_props()
        return
    for entry in operands(value):
        if entry.type not in ("string", "pair") or entry_name(entry).startswith("["):
            interface.add_unknown_props()
            continue
        given = entry.child_by_field_name("value")
        settings = {
            entry_name(each): text_of(each.named_children[-1]) for each in operands(given) if each.type == "pair"
        }
        is_required = settings.get("required") == "true" and "Boolean" not in settings.get("type", "")
        has_default = "default" in map(entry_name, operands(given))
        interface.add_prop(camel_case(entry_name(entry)), entry, is_required=is_required and not has_default)


def _add_keys(interface: Interface, value: Node | None) -> None:
    value = unwrapped(value) if value else None
    if value and value.type == "call_expression" and text_of(value.named_children[0]) in MAPPERS:
        value = next(reversed(operands(value.child_by_field_name("arguments"))), None)
    if not value or value.type not in ("array", "object"):
        interface.is_open = True
        return
    for entry in operands(value):
        if entry.type == "spread_element":
            _add_keys(interface, entry.named_children[0])
        elif entry_name(entry).startswith("[") or (value.type == "array" and entry.type != "string"):
            interface.is_open = True
        else:
            interface.members.add(entry_name(entry))


def _add_results(interface: Interface, function: Node | None) -> None:
    body = function.child_by_field_name("body") if function else None
    if not body or body.type != "statement_block":
        _add_keys(interface, body)
        return
    pending = [body]
    while pending:
        node = pending.pop()
        if node.type == "return_statement":
            for result in operands(node):
                # Nuxt's `return redirect(…)` gives no data.
                if not text_of(result).startswith(("redirect(", "error(")):
                    _add_keys(interface, result)
        elif node.type not in (*FUNCTIONS, "function_declaration", "method_definition"):
            pending += node.named_children


def _declared_by_macros(root: Node) -> Interface:
    interface = Interface()
    for node in top_declarations(root):
        call = node.child_by_field_name("value") or node.named_child(0)
        pattern = node.child_by_field_name("name")
        optional = defaults_in(pattern) if pattern and pattern.type == "object_pattern" else []
        if _callee(call) == "withDefaults" and len(arguments := _arguments(call)) == 2:
            call = arguments[0]
            optional = list(map(entry_name, operands(arguments[1]))) if arguments[1].type == "object" else ["..."]
        arguments = _arguments(call)
        if call and _callee(call) == "defineProps":
            if types := operands(call.child_by_field_name("type_arguments")):
                interface.add_typed_props(root, types[0], MAY_BE_LEFT_OUT)
            else:
                _add_props(interface, next(iter(arguments), None))
            is_unlisted = any(name.startswith("...") for name in optional)
            for name in list(interface.props) if is_unlisted else optional:
                interface.make_optional(name)
        elif call and _callee(call) == "defineModel":
            is_named = bool(arguments) and arguments[0].type == "string"
            interface.add_prop(camel_case(key_name(arguments[0])) if is_named else "modelValue", call)
        elif _callee(call) == "defineOptions" and any(b"mixins" in (each.text or b"") for each in arguments):
            interface.add_unknown_props()
    return interface


def _callee(node: Node | None) -> str:
    return text_of(node.named_children[0]) if node and node.type == "call_expression" else ""


def _arguments(node: Node | None) -> list[Node]:
    return operands(node.child_by_field_name("arguments")) if node else []
