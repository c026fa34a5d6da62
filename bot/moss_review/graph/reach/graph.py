"""The hops into each symbol, worked out when a search asks for them.

Most hops are the graph's links, weighed by `costs.py`. The rest are things that run code and are no use of it: a
set-up method runs for the tests of its class, an import runs a module, and a request runs a route's view.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from posixpath import commonprefix

from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.registry import runner_of
from moss_review.frameworks.routing.keys import ADDRESSES, ROUTE_SPACES, address_of
from moss_review.graph.graph import graph_of
from moss_review.graph.reach import costs
from moss_review.graph.reach.drivers import Drivers
from moss_review.graph.reach.handed import is_handed_over
from moss_review.graph.reach.hooks import hooked
from moss_review.graph.reach.hops import Expansion, Hop, Work
from moss_review.graph.reach.remote import remote_ways
from moss_review.graph.reach.starts import is_plug_in_hook, registries, started, triggered
from moss_review.graph.reach.suite import Suite, affinity
from moss_review.graph.reach.summary import FileSummary
from moss_review.graph.reach.triggers import Trigger, declared_triggers, route_around
from moss_review.graph.reach.visits import entered
from moss_review.languages.registry import language_of
from moss_review.model.facts import Import, Kind, Placed, Reference, Role, Trait
from moss_review.model.links import Basis, Certainty, Key, Link, LinkKind
from moss_review.model.paths import PathKind, folder_of_kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Module
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.judge import Judge
from moss_review.resolve.references import is_named_in_damage, nominated

MANY_FILES = 5
MOST_RENAMES = 4
MOST_FILES = 300
NAMESAKES = (Basis.UNKNOWN_RECEIVER, Basis.MIXIN_OVERRIDE, Basis.STRING)


class ReachGraph:
    def __init__(self, code: Codebase) -> None:
        self.code, self.suite = code, code.derived(Suite)
        self.examples: dict[Symbol, Symbol] = {}
        """A stand-in for the examples in a symbol's documentation, and that symbol."""
        self._stand_ins: dict[Symbol, Symbol] = {}
        self._expansions: dict[Symbol, Expansion] = {}
        self._paths: dict[Symbol, list[str]] = {}
        self._test_cases: dict[Symbol, bool] = {}
        self._summaries: dict[SourceFile, FileSummary] = {}

    def expansion(self, symbol: Symbol) -> Expansion:
        if symbol not in self._expansions:
            self._expansions[symbol] = Expansion(partial(self._into, symbol))
        return self._expansions[symbol]

    def may_be_loaded(self, file: SourceFile) -> bool:
        """Examples, scripts and the tests' data run under test only if something names them."""
        names = self.code.language(file).modules.module_words(file.path)
        if file.path in self.suite.paths:
            is_run = self.suite.within(file.module) or isinstance(runner_of(file.language).prepares(file.module), str)
            return bool(is_run) or any(path != file.path for name in names for path in self.code.containing(name))
        if not (side := folder_of_kind(file.path, PathKind.SIDE_CODE)):
            return True
        naming = self.suite.paths.intersection(self.code.containing(side.split("/")[-2]))
        return any(not naming.isdisjoint(self.code.containing(name)) for name in names)

    def _into(self, symbol: Symbol) -> Work:
        if symbol in self.examples or self.suite.is_test(symbol):
            return
        if self.suite.holds(symbol):
            yield from self._prepared(symbol)
        yield Expansion(partial(self._taught, symbol), delay=costs.TAUGHT_MEMBER if symbol.is_member else costs.TAUGHT)
        if not symbol.parent:
            yield from self._imported(symbol)
            return
        yield from entered(self.code, symbol)
        if is_handed_over(self.code, symbol):
            yield None
        # The search for mixins would read files that no budget counts.
        judge = Judge(self.code, symbol, finds_mixins=False)
        if symbol.has(Trait.CONSTRUCTOR) and judge.owner:
            yield Hop(judge.owner, 0, Certainty.CERTAIN)
            return
        is_hidden = symbol.is_local and not symbol.is_member
        if is_hidden and (self._is_entry_point(symbol) or self.suite.holds(symbol) or symbol.parent.has(Trait.OPEN)):
            yield Hop(symbol.parent, costs.REFERENCE, Certainty.LIKELY)
        for name in dict.fromkeys([symbol.name, *self.code.supplier.other_names(symbol)]):
            paths = [symbol.path] if is_hidden else self.code.containing(name)
            if judge.owner and len(paths) > MANY_FILES and (only := self._files_seeing(judge.owner)):
                paths = [path for path in paths if path in only]
            if len(paths) > MOST_FILES:
                # So common a name is followed only where its class or module is named too. The rest stays in doubt.
                words = (
                    [judge.owner.name]
                    if judge.owner
                    else self.code.language(symbol.file).modules.module_words(symbol.path)
                )
                hinted = {symbol.path, *(path for word in words for path in self.code.containing(word))}
                paths = sorted(hinted.intersection(paths), key=lambda path: (path != symbol.path, path))
                yield None
            yield from self.in_files(symbol, paths, partial(self._mentions, symbol, judge, name))
        if not is_hidden:
            yield Expansion(partial(self._unnamed, symbol, judge.owner), delay=costs.CALL)
            yield Expansion(partial(remote_ways, self, symbol), delay=costs.LAST)

    def in_files(self, symbol: Symbol, paths: Iterable[str], read: Callable[[SourceFile], Work]) -> Iterator[Expansion]:
        """An expansion for each file in the symbol's language. Likely tests come first, and then the nearest code."""

        def work(path: str) -> Work:
            file = self.code.source(path)
            yield from read(file) if file else [None]

        family = self.code.language(symbol.file).family
        ours = [path for path in paths if (language := language_of(path)) and language.family == family]
        return self._in_order(symbol, ours, work)

    def _in_order(
        self, symbol: Symbol, paths: list[str], work: Callable[[str], Work], product_delay: float = 0.5
    ) -> Iterator[Expansion]:
        hinted = set(self.code.containing(symbol.parent.name)) if symbol.parent and symbol.is_member else set(paths)
        tests = [path for path in paths if path in self.suite.paths]
        tests.sort(key=lambda path: (path != symbol.path, path not in hinted, -affinity(symbol, path), path))
        others = [path for path in paths if path not in self.suite.paths]
        others.sort(key=lambda path: (-len(commonprefix([path, symbol.path])), path))
        yield from (Expansion(partial(work, path), path, 0.6 * rank) for rank, path in enumerate(tests))
        yield from (
            Expansion(partial(work, path), path, product_delay + 0.4 * rank) for rank, path in enumerate(others)
        )

    def summary(self, file: SourceFile) -> FileSummary:
        return self._summaries.get(file) or self._summaries.setdefault(file, FileSummary(self.code, file))

    def _taught(self, symbol: Symbol) -> Work:
        """The links that frameworks make: to the symbol, and to the keys that are declared with it."""
        taught = graph_of(self.code).taught

        def read(path: str, end: Symbol | Key) -> Work:
            for link in taught.links_in(path, end, symbol):
                if not self._only_builds_address(link):
                    yield from costs.hops_along(self.code, link, symbol)
                elif self.code.derived(Drivers).may_follow(link.place.path, symbol):
                    yield None
            if end is symbol:
                for key in taught.keys_in(path, symbol):
                    # What uses a key in the product is mostly a link on a page, which leads to no test.
                    yield from self._in_order(symbol, taught.nominated(key), partial(read, end=key), costs.REFERENCE)

        for path in dict.fromkeys([symbol.path, *taught.nominated(symbol)]):
            yield Expansion(partial(read, path, symbol), path)

    def _only_builds_address(self, link: Link) -> bool:
        """A link on a page does not run its view, as another view's redirect may. A test may follow it unseen."""
        is_to_route = link.key is not None and link.key.space in ROUTE_SPACES
        is_followed = link.kind is LinkKind.CALL and bool(self.paths_to(link.source))
        return is_to_route and not is_followed and not self.code.is_test(link.place.path)

    def paths_to(self, view: Symbol) -> list[str]:
        """The whole paths of the routes that lead to a function. With any, we know how it comes to run."""
        if view not in self._paths:
            taught, is_top = graph_of(self.code).taught, view.is_callable and view.parent is view.file.module
            files = [view.path, *taught.nominated(view)] if is_top else []
            keys = {key for path in files[:MANY_FILES] for key in taught.keys_in(path, view)}
            self._paths[view] = sorted(address_of(key)[1] for key in keys if key.space == ADDRESSES.name)
        return self._paths[view]

    def _links_in(self, judge: Judge, name: str, file: SourceFile) -> Iterator[tuple[Link, Placed]]:
        """The links by one spelling, but for those that only check for a type or name what a mock replaces."""
        found = [(expr, each) for expr in file.facts.mentions.get(name, ()) if isinstance(each := file[expr], Placed)]
        target = judge.target
        by_own_name = name == target.name or name in self.code.supplier.other_names(target)
        for expr, mention in found:
            if isinstance(mention, Reference):
                is_silent = expr in self.summary(file).inspected
            else:
                is_silent = mention.line in self.summary(file).mocked or mention.role is Role.EXPORTED
            link = None if is_silent else judge.link(file, expr, by_own_name=by_own_name)
            if link and link.certainty <= Certainty.POSSIBLE:
                yield link, mention

    def _under_alias(self, symbol: Symbol, judge: Judge, link: Link, mention: Placed, renames: int) -> Work:
        """The mentions under the name that an import or an export gives it."""
        file, alias = link.file, mention.alias
        if mention.role is Role.EXPORTED:
            paths = [path for path in nominated(self.code, file, alias) if path != file.path]
        else:
            paths = [file.path] if renames or file.path in self.suite.paths else self.code.containing(alias)
        if alias != symbol.name and renames < MOST_RENAMES:
            yield from self.in_files(symbol, paths, partial(self._mentions, symbol, judge, alias, renames=renames + 1))

    def _mentions(self, symbol: Symbol, judge: Judge, name: str, file: SourceFile, renames: int = 0) -> Work:
        testing, in_tests = runner_of(file.language), file.path in self.suite.paths
        types_make_values = self.code.language(file).semantics.types_make_values
        for link, mention in self._links_in(judge, name, file):
            if link.basis is Basis.RESOLVED and _gives_another_name(self.code, file, mention, name):
                yield from self._under_alias(symbol, judge, link, mention, renames)
            elif mention.role is Role.TYPE and not (types_make_values or self._is_built_from_type(symbol, link)):
                continue
            elif link.certainty is Certainty.POSSIBLE and self.paths_to(symbol):
                # A string or a member that only shares a view's name. Its route is often called the same.
                if not any(mention.line in call.lines for call in self.summary(file).routes):
                    yield None
            elif link.basis is Basis.MIXIN_OVERRIDE and self.suite.holds(symbol) and testing.prepares(symbol):
                # Another class's `super().setUp()` gets here only in a subclass of this one, which is reached anyway.
                continue
            elif link.basis in NAMESAKES and file is not symbol.file and self._is_test_case(judge.owner):
                # The runner makes a test case, and hands it to nobody: `settings.get` is not its helper `get`.
                continue
            elif mention.role is Role.BASE:
                certainty = max(link.certainty, Certainty.LIKELY)
                yield Hop(file.symbols[mention.context], costs.CALL / 2, certainty, is_subclass=True)
            elif not in_tests and (route := self._route(symbol, file, mention)):
                yield from triggered(self, symbol, route)
            elif file.symbols[mention.scope] is file.module and mention.line in testing.program_lines(self.code, file):
                if mention.role is not Role.IMPORTED:
                    yield from started(self, file.module)
            else:
                yield from costs.hops_along(self.code, link, symbol)
                is_dispatch = not in_tests and mention.role is Role.CALLED and link.certainty is Certainty.LIKELY
                if judge.owner and is_dispatch and len(self.code.containing(name)) >= MANY_FILES:
                    # Of all the tests that reach a call of a common name, those that use this class run this method.
                    yield Hop(judge.owner, costs.OVERRIDE, Certainty.POSSIBLE)
        if symbol.is_local and not symbol.is_member:
            return
        summary = self.summary(file)
        for user in summary.embedding(name):
            yield None if self.paths_to(symbol) else Hop(user, costs.STRING - in_tests, Certainty.POSSIBLE)
        for user in summary.examples.get(name, ()):
            yield self._example(user, certain=file is symbol.file)
        if is_named_in_damage(self.code, file, name):
            yield None

    def _is_test_case(self, cls: Symbol | None) -> bool:
        if cls is None or not self.suite.holds(cls):
            return False
        if cls not in self._test_cases:
            self._test_cases[cls] = bool(self.suite.within(cls))
        return self._test_cases[cls]

    def _files_seeing(self, cls: Symbol) -> set[str] | None:
        """The only files that can use the members of a test case with no subclass. Nearly all others have a `setUp`."""
        if not self._is_test_case(cls):
            return None
        naming, inheritance = self.code.containing(cls.name), self.code.inheritance
        if len(naming) > MANY_FILES or inheritance.direct_subclasses(cls):
            return None
        return {*naming, *(base.path for base in inheritance.own_ancestors(cls))}

    def _example(self, documented: Symbol, certain: bool) -> Hop | None:
        if runner_of(documented.file.language).example_id(self.code, documented) is None:
            return None
        if documented not in self._stand_ins:
            self._stand_ins[documented] = Symbol(documented.file, documented.index, documented.definition)
            self.examples[self._stand_ins[documented]] = documented
        return Hop(self._stand_ins[documented], costs.REFERENCE if certain else costs.STRING, Certainty.LIKELY)

    def _route(self, symbol: Symbol, file: SourceFile, place: Placed) -> Trigger | None:
        if place.role not in (Role.ARGUMENT, Role.OWNER) or not (symbol.is_callable or symbol.kind is Kind.CLASS):
            return None
        return route_around(self.code, file, place, self.summary(file).routes)

    def _is_entry_point(self, symbol: Symbol) -> bool:
        return self.code.derived(Knowledge).is_entry_point(symbol)

    def _is_built_from_type(self, cls: Symbol, link: Link) -> bool:
        """A library makes a model where it is the type of another's field, or of a route's parameter."""
        if self._is_entry_point(cls):
            return True
        is_read = link.source.kind is Kind.FIELD or bool(declared_triggers(self.code, link.source))
        return is_read and cls.kind is Kind.CLASS and self.code.derived(Knowledge).is_model(cls)

    def calling_syntax(self, symbol: Symbol) -> str | None:
        if not symbol.is_callable:
            return None
        if self.code.derived(Knowledge).is_run_with_its_class(symbol):
            return ""
        return runner_of(symbol.file.language).calling_syntax(symbol)

    def _prepared(self, symbol: Symbol) -> Work:
        """Set-up code runs for the tests around it."""
        if symbol.kind is Kind.CLASS and not symbol.is_local:
            yield from (Hop(test, costs.CALL, Certainty.LIKELY) for test in self.suite.within(symbol))
        scope = runner_of(symbol.file.language).prepares(symbol)
        if isinstance(scope, str):
            paths = runner_of(symbol.file.language).prepared_files(self.code, scope, self.suite.paths)
            yield from self.in_files(symbol, paths, self._all_tests)
        elif scope is symbol:
            yield from self._all_tests(symbol.file)
        elif scope:
            yield Hop(scope, costs.CALL / 2, Certainty.LIKELY)

    def _all_tests(self, file: SourceFile) -> Work:
        yield from (Hop(test, costs.PREPARATION, Certainty.LIKELY) for test in self.suite.within(file.module))

    def _imported(self, module: Symbol) -> Work:
        def importers(file: SourceFile) -> Work:
            resolver = self.code.resolver(file)
            for index in file.facts.imports:
                place = file[index]
                if isinstance(place, Import) and any(word in f"{place.module}.{place.name}" for word in words):
                    found = [*language.modules.find_module(self.code, file.path, place.module)]
                    # Only a name that may be the module itself is looked up, since that reads the file it comes from.
                    if not place.name or place.name in words:
                        found += resolver.values(file, index)
                    if any(isinstance(value, Module) and module.path in value.paths for value in found):
                        yield Hop(file.symbols[place.scope], costs.IMPORT, Certainty.POSSIBLE)

        language = self.code.language(module.file)
        words = language.modules.module_words(module.path)
        paths = {path for word in words for path in self.code.containing(word)}
        yield from self.in_files(module, paths, importers)
        yield from started(self, module)
        # Frameworks and plug-in loaders import modules that nothing names.
        yield None

    def _unnamed(self, symbol: Symbol, owner: Symbol | None) -> Work:
        """What the language, a library or a framework runs with no mention of its name."""
        file, triggers = symbol.file, declared_triggers(self.code, symbol)
        if triggers and self.may_be_loaded(file):
            for trigger in triggers:
                yield from triggered(self, symbol, trigger)
        if owner and symbol.kind is Kind.FIELD:
            yield Hop(owner, costs.INSTANCE, Certainty.LIKELY if self.suite.holds(symbol) else Certainty.POSSIBLE)
        elif owner and (
            self._is_entry_point(symbol)
            or self.calling_syntax(symbol) is not None
            or self.code.inheritance.library_may_have(symbol)
        ):
            yield Expansion(partial(hooked, self, symbol, owner))
        elif triggers:
            yield from started(self, symbol)
            yield from registries(self, symbol)
        elif self.paths_to(symbol):
            return
        elif runner_of(file.language).runs_on_load(symbol):
            yield Hop(file.module, costs.IMPORT, Certainty.POSSIBLE)
        elif self._is_entry_point(symbol) and not (self.suite.holds(symbol) and symbol.kind is Kind.CLASS):
            yield from started(self, symbol)
            yield from registries(self, symbol)
            if symbol.kind is Kind.CLASS:
                bases = self.code.inheritance.own_ancestors(symbol)[1:2]
                yield from (Hop(base, costs.REMOTE, Certainty.POSSIBLE) for base in bases)
            if not (self.suite.holds(symbol) and self.code.supplier.other_names(symbol)):
                yield Hop(file.module, costs.IMPORT, Certainty.POSSIBLE)
        elif is_plug_in_hook(self.code, symbol):
            yield None


def _gives_another_name(code: Codebase, file: SourceFile, mention: Placed, name: str) -> bool:
    """A default export has a new name in each file, even where an index only passes it on."""
    if mention.role is Role.EXPORTED and mention.alias:
        return mention.alias != name or name == code.language(file).semantics.default_export
    return isinstance(mention, Import) and mention.alias not in ("", name)
