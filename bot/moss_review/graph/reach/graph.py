"""The ways into each symbol, worked out when a search asks for them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from posixpath import commonprefix

from moss_review.graph.reach import steps
from moss_review.graph.reach.hooks import hooked
from moss_review.graph.reach.leads import LAST, Findings, Lead
from moss_review.graph.reach.mentions import Judge
from moss_review.graph.reach.remote import remote_ways
from moss_review.graph.reach.starts import registries, started, triggered
from moss_review.graph.reach.steps import Proof, Step
from moss_review.graph.reach.suite import SIDE_CODE, Suite, affinity
from moss_review.graph.reach.survey import Survey
from moss_review.graph.reach.triggers import declared_triggers, route_around
from moss_review.languages.registry import language_of
from moss_review.languages.testing import Trigger, testing_of
from moss_review.model.facts import Import, Kind, Placed, Role, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Module
from moss_review.resolve.codebase import Codebase

MANY_FILES = 5
MOST_FILES = 300


class Graph:
    def __init__(self, code: Codebase) -> None:
        self.code, self.suite = code, code.derived(Suite)
        self.examples: dict[Symbol, Symbol] = {}
        """A stand-in for the examples in a symbol's documentation, and that symbol."""
        self._stand_ins: dict[Symbol, Symbol] = {}
        self._leads: dict[Symbol, Lead] = {}
        self._surveys: dict[SourceFile, Survey] = {}

    def lead(self, symbol: Symbol) -> Lead:
        if symbol not in self._leads:
            self._leads[symbol] = Lead(partial(self._into, symbol))
        return self._leads[symbol]

    def may_be_loaded(self, file: SourceFile) -> bool:
        """Examples, scripts and the tests' data run under test only if something names them."""
        names = self.code.language(file).modules.module_words(file.path)
        if file.path in self.suite.paths:
            is_run = self.suite.within(file.module) or isinstance(testing_of(file.language).prepares(file.module), str)
            return bool(is_run) or any(path != file.path for name in names for path in self.code.containing(name))
        if not (side := SIDE_CODE.search(file.path)):
            return True
        naming = self.suite.paths.intersection(self.code.containing(side[2]))
        return any(not naming.isdisjoint(self.code.containing(name)) for name in names)

    def _into(self, symbol: Symbol) -> Findings:
        if symbol in self.examples or self.suite.is_test(symbol):
            return
        if self.suite.holds(symbol):
            yield from self._prepared(symbol)
        if not symbol.parent:
            yield from self._imported(symbol)
            return
        judge = Judge(self.code, symbol)
        if symbol.has(Trait.CONSTRUCTOR) and judge.owner:
            yield Step(judge.owner, 0, Proof.CERTAIN)
            return
        is_hidden = symbol.is_local and not symbol.is_member
        if is_hidden and (self._is_entry_point(symbol) or self.suite.holds(symbol) or symbol.parent.has(Trait.OPEN)):
            yield Step(symbol.parent, steps.REFERENCE, Proof.SHOWN)
        for name in dict.fromkeys([symbol.name, *self.code.language(symbol.file).modules.other_names(symbol)]):
            paths = [symbol.path] if is_hidden else self.code.containing(name)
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
            yield Lead(partial(self._unnamed, symbol, judge.owner), delay=steps.CALL)
            yield Lead(partial(remote_ways, self, symbol), delay=LAST)

    def in_files(self, symbol: Symbol, paths: Iterable[str], read: Callable[[SourceFile], Findings]) -> Iterator[Lead]:
        """A lead for each file in the symbol's language. Likely tests come first, and then the nearest code."""

        def work(path: str) -> Findings:
            file = self.code.source(path)
            yield from read(file) if file else [None]

        family = self.code.language(symbol.file).family
        ours = [path for path in paths if (language := language_of(path)) and language.family == family]
        hinted = set(self.code.containing(symbol.parent.name)) if symbol.parent and symbol.is_member else set(ours)
        tests = [path for path in ours if path in self.suite.paths]
        tests.sort(key=lambda path: (path != symbol.path, path not in hinted, -affinity(symbol, path), path))
        others = [path for path in ours if path not in self.suite.paths]
        others.sort(key=lambda path: (-len(commonprefix([path, symbol.path])), path))
        yield from (Lead(partial(work, path), path, 0.6 * rank) for rank, path in enumerate(tests))
        yield from (Lead(partial(work, path), path, 0.5 + 0.4 * rank) for rank, path in enumerate(others))

    def survey(self, file: SourceFile) -> Survey:
        return self._surveys.get(file) or self._surveys.setdefault(file, Survey(self.code, file))

    def _mentions(self, symbol: Symbol, judge: Judge, name: str, file: SourceFile) -> Findings:
        testing, in_tests = testing_of(file.language), file.path in self.suite.paths
        for place, cost, proof in judge.places(file, name, self.survey(file).inspected):
            if isinstance(place, Import) and place.alias not in ("", name) and proof is not Proof.GUESSED:
                paths = [file.path] if in_tests else self.code.containing(place.alias)
                if name == symbol.name:
                    yield from self.in_files(symbol, paths, partial(self._mentions, symbol, judge, place.alias))
            elif place.role is Role.TYPE and not (
                self.code.language(file).semantics.types_make_values or self._is_entry_point(symbol)
            ):
                continue
            elif place.role is Role.BASE:
                yield Step(file.symbols[place.context], steps.CALL / 2, proof, is_heir=True)
            elif not in_tests and (route := self._route(symbol, file, place)):
                yield from triggered(self, symbol, route)
            elif file.symbols[place.scope] is file.module and place.line in testing.program_lines(self.code, file):
                yield from started(self, file.module) if place.role is not Role.IMPORTED else ()
            else:
                yield from judge.steps_from(file, place, cost, proof)
                is_dispatch = not in_tests and place.role is Role.CALLED and proof is Proof.SHOWN
                if judge.owner and is_dispatch and len(self.code.containing(name)) >= MANY_FILES:
                    # Of all the tests that reach a call of a common name, those that use this class run this method.
                    yield Step(judge.owner, steps.OVERRIDE, Proof.GUESSED)
        if symbol.is_local and not symbol.is_member:
            return
        survey = self.survey(file)
        yield from (Step(user, steps.STRING - in_tests, Proof.GUESSED) for user in survey.embedding(name))
        for user in survey.examples.get(name, ()):
            yield self._example(user, certain=file is symbol.file)
        lines = (line for first, last in file.facts.damaged for line in self.code.lines(file.path)[first - 1 : last])
        if any(name in line for line in lines):
            yield None

    def _example(self, documented: Symbol, certain: bool) -> Step | None:
        if testing_of(documented.file.language).example_id(self.code, documented) is None:
            return None
        if documented not in self._stand_ins:
            self._stand_ins[documented] = Symbol(documented.file, documented.index, documented.definition)
            self.examples[self._stand_ins[documented]] = documented
        return Step(self._stand_ins[documented], steps.REFERENCE if certain else steps.STRING, Proof.SHOWN)

    def _route(self, symbol: Symbol, file: SourceFile, place: Placed) -> Trigger | None:
        if place.role not in (Role.ARGUMENT, Role.OWNER) or not (symbol.is_callable or symbol.kind is Kind.CLASS):
            return None
        return route_around(file, place, self.survey(file).routes)

    def _is_entry_point(self, symbol: Symbol) -> bool:
        language = self.code.language(symbol.file)
        return language.liveness.is_entry_point(self.code.resolver(symbol.file), symbol, self.code.settings)

    def cue(self, symbol: Symbol) -> str | None:
        return testing_of(symbol.file.language).cue(symbol) if symbol.is_callable else None

    def _prepared(self, symbol: Symbol) -> Findings:
        """Set-up code runs for the tests around it."""
        if symbol.kind is Kind.CLASS and not symbol.is_local:
            yield from (Step(test, steps.CALL, Proof.SHOWN) for test in self.suite.within(symbol))
        scope = testing_of(symbol.file.language).prepares(symbol)
        if isinstance(scope, str):
            paths = [path for path in self.suite.paths if path.startswith(f"{scope}/".lstrip("/"))]
            yield from self.in_files(symbol, paths, self._all_tests)
        elif scope is symbol:
            yield from self._all_tests(symbol.file)
        elif scope:
            yield Step(scope, steps.CALL / 2, Proof.SHOWN)

    def _all_tests(self, file: SourceFile) -> Findings:
        yield from (Step(test, steps.PREPARATION, Proof.SHOWN) for test in self.suite.within(file.module))

    def _imported(self, module: Symbol) -> Findings:
        def importers(file: SourceFile) -> Findings:
            resolver = self.code.resolver(file)
            for index in file.facts.imports:
                place = file[index]
                if isinstance(place, Import) and any(word in f"{place.module}.{place.name}" for word in words):
                    found = (
                        *resolver.values(file, index),
                        *language.modules.find_module(self.code, file.path, place.module),
                    )
                    if any(isinstance(value, Module) and module.path in value.paths for value in found):
                        yield Step(file.symbols[place.scope], steps.IMPORT, Proof.GUESSED)

        language = self.code.language(module.file)
        words = language.modules.module_words(module.path)
        paths = {path for word in words for path in self.code.containing(word)}
        yield from self.in_files(module, paths, importers)
        yield from started(self, module)
        # Frameworks and plug-in loaders import modules that nothing names.
        yield None

    def _unnamed(self, symbol: Symbol, owner: Symbol | None) -> Findings:
        """What the language, a library or a framework runs with no mention of its name."""
        file, triggers = symbol.file, declared_triggers(symbol)
        for trigger in triggers if triggers and self.may_be_loaded(file) else ():
            yield from triggered(self, symbol, trigger)
        if owner and symbol.kind is Kind.FIELD:
            yield Step(owner, steps.INSTANCE, Proof.SHOWN if self.suite.holds(symbol) else Proof.GUESSED)
        elif owner and (
            self._is_entry_point(symbol)
            or self.cue(symbol) is not None
            or self.code.inheritance.library_may_have(symbol)
        ):
            yield Lead(partial(hooked, self, symbol, owner))
        elif triggers:
            yield from started(self, symbol)
            yield from registries(self, symbol)
        elif self._is_entry_point(symbol) and not (self.suite.holds(symbol) and symbol.kind is Kind.CLASS):
            yield from started(self, symbol)
            yield from registries(self, symbol)
            if symbol.kind is Kind.CLASS:
                bases = self.code.inheritance.own_ancestors(symbol)[1:2]
                yield from (Step(base, steps.REMOTE, Proof.GUESSED) for base in bases)
            if not (self.suite.holds(symbol) and self.code.language(file).modules.other_names(symbol)):
                yield Step(file.module, steps.IMPORT, Proof.GUESSED)
