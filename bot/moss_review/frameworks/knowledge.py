"""What the frameworks of a snapshot say together. The graph and the rules ask here, and name no framework."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from posixpath import basename

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.registry import (
    frameworks_among,
    frameworks_knowing,
    frameworks_naming,
    frameworks_of,
    frameworks_reading,
)
from moss_review.frameworks.routing.keys import leads_to
from moss_review.frameworks.support.fields import FieldName, FieldUse, Model
from moss_review.frameworks.support.files import file_at
from moss_review.frameworks.support.guards import Guarding
from moss_review.frameworks.support.history import Migration, MigrationStep, Table
from moss_review.frameworks.support.keys import Declaration, Space
from moss_review.frameworks.support.keywords import LibraryKeywords
from moss_review.frameworks.support.names import qualified_name
from moss_review.frameworks.support.performance import SlowCalls, Slowness
from moss_review.frameworks.support.queued import QueuedCall
from moss_review.frameworks.support.routes import Route, guessed_route
from moss_review.frameworks.support.schema import Operation
from moss_review.frameworks.support.security import RequestSource, Sanitiser, Sink
from moss_review.model.facts import Call, Injected, Kind
from moss_review.model.links import Key, Link
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NOT_KNOWN, Class, External, Instance, Lookup, Passed, Signature, Values
from moss_review.resolve.codebase import Codebase


class Knowledge:
    """Get it with `code.derived(Knowledge)`. It is also the resolver's `Supplier`."""

    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._declared: dict[tuple[Framework, str], list[Declaration]] = {}
        self._linked: dict[tuple[Framework, str], list[Link]] = {}
        self._nominated: dict[Symbol | Key, dict[str, list[Framework]]] = {}
        self._field_uses: dict[Symbol, list[FieldUse]] = {}
        self._words: dict[Symbol | Key, list[str]] = {}
        self._near: dict[Symbol, list[Framework]] = {}

    # Keys and links

    def reads(self, path: str) -> bool:
        return bool(frameworks_reading(self._code, path))

    def space(self, name: str) -> tuple[Space | None, str]:
        """A space, with the language of the framework that describes it."""
        spaces = ((space, part.usage.language) for part in frameworks_of(self._code) for space in part.spaces)
        return next((each for each in spaces if each[0].name == name), (None, ""))

    def is_closed(self, space: str) -> bool:
        return any(part.is_closed(space) for part in frameworks_of(self._code))

    def may_exist(self, key: Key) -> bool:
        return any(part.may_exist(key) for part in frameworks_of(self._code))

    def declared_by(self, part: Framework, path: str) -> list[Declaration]:
        if (part, path) not in self._declared:
            self._declared[part, path] = list(part.declares(file_at(self._code, path)))
        return self._declared[part, path]

    def declared_in(self, path: str) -> list[Declaration]:
        return [each for part in frameworks_reading(self._code, path) for each in self.declared_by(part, path)]

    def links_by(self, part: Framework, path: str) -> list[Link]:
        if (part, path) not in self._linked:
            self._linked[part, path] = list(part.links(file_at(self._code, path)))
        return self._linked[part, path]

    def links_in(self, path: str) -> list[Link]:
        return [link for part in frameworks_reading(self._code, path) for link in self.links_by(part, path)]

    def nominated(self, target: Symbol | Key) -> dict[str, list[Framework]]:
        """The files in which a target may be found, each with the parts that may find it there."""
        if target not in self._nominated:
            found: dict[str, list[Framework]] = {}
            for part in frameworks_of(self._code):
                for path in self._read_by(part, part.linking_paths(target)):
                    found.setdefault(path, []).append(part)
            self._nominated[target] = {path: found[path] for path in sorted(found)}
        return self._nominated[target]

    def _read_by(self, part: Framework, paths: Iterable[str]) -> list[str]:
        return [path for path in dict.fromkeys(paths) if part in frameworks_reading(self._code, path)]

    def field_links(self, path: str, target: Symbol | Key) -> list[Link]:
        """Finding them resolves queries, so they are asked for apart, and only where the member's name is spelt."""
        words = self.words(target) if isinstance(target, Symbol) and target.is_member else []
        file = self._code.source(path) if words else None
        if not file or not isinstance(target, Symbol):
            return []
        links = (link for use in self.field_uses_near(file, words) for link in use.links())
        return [link for link in links if isinstance(link.target, Symbol) and link.target.address == target.address]

    def words(self, target: Symbol | Key) -> list[str]:
        if target not in self._words:
            self._words[target] = sorted({word for part in frameworks_of(self._code) for word in part.words(target)})
        return self._words[target]

    def declarations(self, key: Key) -> list[Declaration]:
        found = []
        for part in frameworks_of(self._code):
            paths = self._read_by(part, part.declaring_paths(key))
            self._code.load(paths)
            found += [each for path in paths for each in self.declared_by(part, path)]
        return [each for each in found if leads_to(key, each.key) and not each.is_pattern]

    def links_to(self, key: Key) -> list[Link]:
        nominated = self.nominated(key)
        self._code.load(nominated)
        links = (link for path, parts in nominated.items() for part in parts for link in self.links_by(part, path))
        return [link for link in links if link.target == key]

    # Values and members

    def result(self, callee: External, file: SourceFile, call: Call) -> Values:
        parts = frameworks_knowing(self._code, file, callee.name)
        return next(filter(None, (part.result(callee, file, call) for part in parts)), ())

    def member(self, owner: Class | Instance, base: External, name: str) -> Lookup | None:
        return next(filter(None, (part.member(owner, base, name) for part in self._parts_near(owner.symbol))), None)

    def library_member(self, family: str, owner: External, name: str) -> Lookup | None:
        parts = frameworks_naming(self._code, family, [owner.name])
        return next(filter(None, (part.library_member(owner, name) for part in parts)), None)

    def parameter_member(self, parameter: Passed, name: str) -> Lookup | None:
        function = parameter.function
        parts = self._parts_near(function.parent if function.parent and function.is_member else function.file.module)
        return next(filter(None, (part.parameter_member(parameter, name) for part in parts)), None)

    def field_values(self, owner: Class | Instance, field: Symbol) -> Values:
        return next(filter(None, (part.field_values(owner, field) for part in self._parts_near(owner.symbol))), ())

    def constructors(self, cls: Symbol, base: External) -> list[Signature] | None:
        return next(filter(None, (part.constructors(cls, base) for part in self._parts_near(cls))), None)

    def _parts_near(self, scope: Symbol) -> list[Framework]:
        """The parts of the frameworks that a class inherits from, or that its file imports. It takes no search."""
        if scope in self._near:
            return self._near[scope]
        resolver = self._code.resolver(scope.file)
        ancestors = resolver.ancestors(scope)
        names = {imported.module for _, imported in scope.file.imports()}
        names |= {base.name for base in ancestors if isinstance(base, External)}
        parts = frameworks_naming(self._code, resolver.language.family, names)
        # While its bases are being resolved, a class's ancestors are only provisional.
        if None not in ancestors:
            self._near[scope] = parts
        return parts

    def injected(self, file: SourceFile, reference: Injected) -> Lookup:
        parts = frameworks_reading(self._code, file.path)
        return next(filter(None, (part.injected(file, reference) for part in parts)), NOT_KNOWN)

    def other_names(self, symbol: Symbol) -> list[str]:
        if not symbol.definition.decorators:
            return []
        return [name for part in frameworks_reading(self._code, symbol.path) for name in part.other_names(symbol)]

    def is_neutral(self, file: SourceFile, decorator: str) -> bool:
        return any(decorator in part.neutral_decorators for part in frameworks_knowing(self._code, file, decorator))

    def keeps_signature(self, file: SourceFile, decorator: str) -> bool:
        return any(decorator in part.signature_keepers for part in frameworks_knowing(self._code, file, decorator))

    def library_keywords(self, file: SourceFile, callee: str) -> LibraryKeywords | None:
        known = (each for part in frameworks_knowing(self._code, file, callee) for each in part.library_keywords)
        return next((each for each in known if callee in each.callees), None)

    def is_inert(self, file: SourceFile, base: str) -> bool:
        return any(base in part.inert_bases for part in frameworks_knowing(self._code, file, base))

    # Models

    def is_model(self, cls: Symbol) -> bool:
        return any(part.is_model(cls) for part in self._parts_near(cls))

    def fields_of(self, cls: Symbol) -> list[FieldName]:
        return [field for part in self._parts_near(cls) for field in part.fields_of(cls)]

    def field_named(self, model: Model, name: str) -> FieldName | None:
        parts = self._parts_near(model) if isinstance(model, Symbol) else frameworks_of(self._code)
        return next(filter(None, (part.field_named(model, name) for part in parts)), None)

    def may_gain(self, model: Symbol, name: str) -> bool:
        return any(part.is_model(model) and part.may_gain(model, name) for part in self._parts_near(model))

    def field_uses(self, within: Symbol) -> list[FieldUse]:
        if within not in self._field_uses:
            parts = frameworks_reading(self._code, within.path)
            self._field_uses[within] = [use for part in parts for use in part.field_uses(within.file, within)]
        return self._field_uses[within]

    def field_uses_near(self, file: SourceFile, words: Collection[str], lines: Collection[int] = ()) -> list[FieldUse]:
        """All that spell one of the words or stand on one of the lines."""
        imports = {line for _, imported in file.imports() for line in imported.lines}
        text = self._code.lines(file.path)
        wanted = {line for line in lines if line not in imports and any(map(str.strip, text[line - 1 : line]))}
        # A large change loses hundreds of names, of which a file holds few.
        held = [word for word in words if word in self._code.text(file.path)]
        wanted |= {getattr(file[index], "line", 0) for word in held for index in file.spelling(word)}
        scopes = dict.fromkeys(_scope_of_strings(file.symbol_at(line)) for line in sorted(wanted))
        outermost = [scope for scope in scopes if scopes.keys().isdisjoint(scope.enclosing())]
        uses = (use for scope in outermost for use in self.field_uses(scope))
        return [
            use
            for use in uses
            if any(word in use.spelling for word in words) or any(line in lines for line in use.lines)
        ]

    # Modules and global names

    def module_aliases(self, folder: str, dependencies: frozenset[str]) -> dict[str, list[str]]:
        aliases: dict[str, list[str]] = {}
        for part in frameworks_among(self._code, dependencies):
            for pattern, targets in part.module_aliases(folder).items():
                aliases.setdefault(pattern, []).extend(targets)
        return aliases

    def global_name(self, file: SourceFile, name: str, dependencies: frozenset[str]) -> Lookup | None:
        parts = frameworks_among(self._code, dependencies)
        return next(filter(None, (part.global_name(file, name) for part in parts)), None)

    def brings_package(self, name: str, dependencies: frozenset[str]) -> bool:
        return any(name in part.brings_packages for part in frameworks_among(self._code, dependencies))

    # What frameworks start

    def replaced_lines(self, file: SourceFile) -> set[int]:
        """The lines whose strings name code only to keep it from running."""
        places = [
            link.place
            for part in frameworks_reading(self._code, file.path)
            for space in part.spaces
            if not space.runs
            for link in self.links_by(part, file.path)
            if isinstance(link.target, Key) and link.target.space == space.name
        ]
        return {line for place in places for line in range(place.line, place.end_line + 1)}

    def is_entry_point(self, symbol: Symbol) -> bool:
        """Whether the language or a framework uses a symbol with no reference in the code."""
        code, address = self._code, f"/{symbol.address}"
        is_ours = any(
            part.is_entry_point(symbol) or any(_fits(address, pattern) for pattern in part.entry_points)
            for part in frameworks_reading(code, symbol.path)
        )
        liveness = code.language(symbol.file).liveness
        return is_ours or liveness.is_entry_point(code.resolver(symbol.file), symbol, code.settings)

    def passes_imports_on(self, file: SourceFile) -> bool:
        """Whether a file imports names for other modules or for a framework, so that the import alone is a use."""
        if self._code.language(file).modules.passes_imports_on(file.path):
            return True
        return any(basename(file.path) in part.namespace_files for part in frameworks_reading(self._code, file.path))

    def route(self, file: SourceFile, call: Call) -> Route | None:
        """The route that a call or a decorator declares."""
        parts = frameworks_reading(self._code, file.path)
        return next(filter(None, (part.route(file, call) for part in parts)), None) or guessed_route(file, call)

    def routes_of(self, symbol: Symbol) -> list[Route]:
        """The routes that a function's decorators declare."""
        file = symbol.file
        calls = [call for decorator in symbol.definition.decorators if isinstance(call := file[decorator], Call)]
        return [route for call in calls if (route := self.route(file, call))]

    def queued_calls(self, file: SourceFile, lines: set[int]) -> list[QueuedCall]:
        return [each for part in frameworks_reading(self._code, file.path) for each in part.queued_calls(file, lines)]

    def command_names(self, symbol: Symbol) -> list[str]:
        return [name for part in frameworks_reading(self._code, symbol.path) for name in part.command_names(symbol)]

    def is_run_with_its_class(self, method: Symbol) -> bool:
        return any(part.is_run_with_its_class(method) for part in frameworks_reading(self._code, method.path))

    def program_names(self, symbol: Symbol) -> list[str]:
        return [name for part in frameworks_reading(self._code, symbol.path) for name in part.program_names(symbol)]

    # Changes

    def operations(self, path: str) -> list[Operation] | None:
        """What a migration does to the schema, if it is a framework's that we read from facts."""
        file = self._code.source(path)
        answers = [part.operations(file) for part in frameworks_reading(self._code, path)] if file else []
        known = [answer for answer in answers if answer is not None]
        return [operation for answer in known for operation in answer] if known else None

    def reverse_arguments(self, file: SourceFile) -> list[range]:
        return [span for part in frameworks_reading(self._code, file.path) for span in part.reverse_arguments(file)]

    def migration(self, file: SourceFile) -> Migration | None:
        return next(filter(None, (part.migration(file) for part in frameworks_reading(self._code, file.path))), None)

    def migration_paths(self, history: str, name: str) -> list[str]:
        return [path for part in frameworks_of(self._code) for path in part.migration_paths(history, name)]

    def steps(self, file: SourceFile) -> list[MigrationStep]:
        return [step for part in frameworks_reading(self._code, file.path) for step in part.steps(file)]

    def table(self, cls: Symbol) -> Table | None:
        return next(filter(None, (part.table(cls) for part in self._parts_near(cls))), None)

    def is_deprecated(self, symbol: Symbol) -> bool:
        return any(part.is_deprecated(symbol) for part in frameworks_reading(self._code, symbol.path))

    # Control and data flow

    def never_returns(self, file: SourceFile, call: Call) -> bool:
        name = qualified_name(self._code, file, call.target)
        return any(name in part.never_return for part in frameworks_knowing(self._code, file, name))

    def guarding(self, file: SourceFile, name: str = "") -> list[Guarding]:
        """From the frameworks that may know a qualified name or, with none, from all that read the file."""
        parts = frameworks_knowing(self._code, file, name) if name else frameworks_reading(self._code, file.path)
        return [part.guarding for part in parts if part.guarding]

    def request_source(self, file: SourceFile, name: str) -> RequestSource | None:
        sources = (each for part in frameworks_knowing(self._code, file, name) for each in part.request_sources)
        return next((each for each in sources if name in each.requests), None)

    def sinks(self, file: SourceFile, callee: str) -> list[Sink]:
        parts = frameworks_knowing(self._code, file, callee)
        return [each for part in parts for each in part.sinks if callee in each.callees]

    def sanitisers(self, file: SourceFile, callee: str) -> list[Sanitiser]:
        parts = frameworks_knowing(self._code, file, callee)
        return [each for part in parts for each in part.sanitisers if callee in each.callees]

    def slow_calls(self, file: SourceFile, callee: str, slowness: Slowness) -> list[SlowCalls]:
        """The groups that a callee of this name may belong to."""
        parts = frameworks_knowing(self._code, file, callee)
        return [each for part in parts for each in part.slow_calls if each.slowness == slowness]


def _scope_of_strings(symbol: Symbol) -> Symbol:
    """Where a string may be used: in the outermost function around it, else the outermost class, else anywhere."""
    around = [symbol, *symbol.enclosing()]
    functions = [each for each in around if each.is_callable]
    classes = [each for each in around if each.kind is Kind.CLASS]
    return (functions or classes or around)[-1]


def _fits(text: str, pattern: str) -> bool:
    """Compiling every pattern costs more than a small review does, so a plain piece of each is tried first."""
    return all("[" in piece or piece in text for piece in pattern.split("*")) and fnmatchcase(text, pattern)
