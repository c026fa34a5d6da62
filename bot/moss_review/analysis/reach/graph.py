"""The ways into each symbol, worked out when a search asks for them."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from posixpath import commonprefix

from moss_review.analysis.codebase import Codebase
from moss_review.analysis.liveness import PROSE
from moss_review.analysis.reach import steps
from moss_review.analysis.reach.mentions import Judge
from moss_review.analysis.reach.steps import Proof, Step, Ways
from moss_review.analysis.reach.suite import SIDE_CODE, Suite, affinity
from moss_review.analysis.reach.survey import Survey
from moss_review.analysis.reach.triggers import declared_triggers, pulls, route_around, telling_words
from moss_review.analysis.reflection import reflective_users
from moss_review.languages.registry import language_of
from moss_review.languages.testing import Trigger, testing_of
from moss_review.model.facts import Import, Kind, Member, Name, Placed, Receiver, Role, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Module, Outside

PATH_BEFORE = r"(\w[.:]|\| ?|import |\{[{%] *)"
MANY_FILES = 5
CUE_DEPTH = 2
"""How many fixtures or helpers may stand between a class and the code that uses an instance."""
LAST = 50.0
"""The delay of work that is worth doing only when nothing else has found a test."""


class Lead:
    """A piece of work that finds some ways into a symbol, and may turn up further leads."""

    __slots__ = ("delay", "further", "path", "ways", "work")

    def __init__(self, work: "Callable[[], Iterable[Step | Lead | None]]", path: str = "", delay: float = 0) -> None:
        self.work, self.path, self.delay = work, path, delay
        self.ways: Ways | None = None
        self.further: list[Lead] = []

    def follow(self) -> Ways:
        if self.ways is None:
            found = list(self.work())
            best: dict[tuple[Symbol, Proof], Step] = {}
            for step in found:
                if isinstance(step, Step) and step.cost < best.setdefault((step.user, step.proof), step).cost:
                    best[step.user, step.proof] = step
            self.further = [lead for lead in found if isinstance(lead, Lead)]
            self.ways = Ways(list(best.values()), None in found)
        return self.ways


Findings = Iterator[Step | Lead | None]
"""None stands for a way that we cannot follow."""


class Graph:
    def __init__(self, code: Codebase) -> None:
        self.code, self.suite = code, code.computed(Suite)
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
        names = self.code.language(file).module_words(file.path)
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
        for name in dict.fromkeys([symbol.name, *self.code.language(symbol.file).other_names(symbol)]):
            paths = [symbol.path] if is_hidden else self.code.containing(name)
            yield from self._in_files(symbol, paths, partial(self._mentions, symbol, judge, name))
        if not is_hidden:
            yield Lead(partial(self._unnamed, symbol, judge.owner), delay=steps.CALL)
            yield Lead(partial(self._remote, symbol), delay=LAST)

    def _in_files(self, symbol: Symbol, paths: Iterable[str], read: Callable[[SourceFile], Findings]) -> Iterator[Lead]:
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
                    yield from self._in_files(symbol, paths, partial(self._mentions, symbol, judge, place.alias))
            elif place.role is Role.TYPE and not self._is_entry_point(symbol):
                continue
            elif place.role is Role.BASE:
                yield Step(file.symbols[place.context], steps.CALL / 2, proof, is_heir=True)
            elif not in_tests and (route := self._route(symbol, file, place)):
                yield from self._triggered(symbol, route)
            elif file.symbols[place.scope] is file.module and place.line in testing.program_lines(self.code, file):
                yield from self._started(file.module) if place.role is not Role.IMPORTED else ()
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
        return language.is_entry_point(self.code.resolver(symbol.file), symbol, self.code.settings)

    def _cue(self, symbol: Symbol) -> str | None:
        return testing_of(symbol.file.language).cue(symbol) if symbol.is_callable else None

    def _prepared(self, symbol: Symbol) -> Findings:
        """Set-up code runs for the tests around it."""
        if symbol.kind is Kind.CLASS and not symbol.is_local:
            yield from (Step(test, steps.CALL, Proof.SHOWN) for test in self.suite.within(symbol))
        scope = testing_of(symbol.file.language).prepares(symbol)
        if isinstance(scope, str):
            paths = [path for path in self.suite.paths if path.startswith(f"{scope}/".lstrip("/"))]
            yield from self._in_files(symbol, paths, self._all_tests)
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
                    found = (*resolver.values(file, index), *language.find_module(self.code, file.path, place.module))
                    if any(isinstance(value, Module) and module.path in value.paths for value in found):
                        yield Step(file.symbols[place.scope], steps.IMPORT, Proof.GUESSED)

        language = self.code.language(module.file)
        words = language.module_words(module.path)
        paths = {path for word in words for path in self.code.containing(word)}
        yield from self._in_files(module, paths, importers)
        yield from self._started(module)
        # Frameworks and plug-in loaders import modules that nothing names.
        yield None

    def _started(self, symbol: Symbol) -> Findings:
        testing = testing_of(symbol.file.language)
        starters = {path for word in testing.process_words for path in self.code.containing(word)} & self.suite.paths
        for name in testing.program_names(self.code, symbol) if starters else ():
            paths = starters.intersection(self.code.containing(name))
            yield from self._in_files(symbol, paths, partial(self._pulls, Trigger(names=(name,))))

    def _pulls(self, trigger: Trigger, file: SourceFile) -> Findings:
        in_tests = file.path in self.suite.paths
        declared = {call.line for call in self.survey(file).routes} if not in_tests else set()
        texts = [text for text in self.survey(file).texts if text.line not in declared]
        yield from pulls(file, texts, trigger, in_tests)

    def _triggered(self, symbol: Symbol, trigger: Trigger) -> Findings:
        """A route or command that no test names is run only by a test that goes through all of them."""
        words = telling_words(trigger)
        paths = {path for word in words for path in self.code.containing(word)} if words else set(self.suite.paths)
        yield from self._in_files(symbol, paths, partial(self._pulls, trigger))
        testing = testing_of(symbol.file.language)
        lists = testing.command_lists if trigger.url is None else testing.route_lists
        named_in_data = any(not language_of(path) and self.code.is_test(path) for path in paths)
        if not self.suite.holds(symbol) and (not words or named_in_data or any(map(self._goes_through, lists))):
            yield None

    def _goes_through(self, word: str) -> bool:
        paths = self.suite.paths.intersection(self.code.containing(word))
        use = re.compile(rf"\b(in \S*|import |\w\(\S*){word}\b|\b{word}(\.\w+)?\(")
        return any(use.search(self.code.text(path)) for path in paths)

    def _unnamed(self, symbol: Symbol, owner: Symbol | None) -> Findings:
        """What the language, a library or a framework runs with no mention of its name."""
        file, triggers = symbol.file, declared_triggers(symbol)
        for trigger in triggers if triggers and self.may_be_loaded(file) else ():
            yield from self._triggered(symbol, trigger)
        if owner and symbol.kind is Kind.FIELD:
            yield Step(owner, steps.INSTANCE, Proof.SHOWN if self.suite.holds(symbol) else Proof.GUESSED)
        elif owner and (
            self._is_entry_point(symbol) or self._cue(symbol) is not None or self._overrides_library(symbol, owner)
        ):
            yield Lead(partial(self._hooked, symbol, owner))
        elif triggers:
            yield from self._started(symbol)
            yield from self._groups(symbol)
        elif self._is_entry_point(symbol) and not (self.suite.holds(symbol) and symbol.kind is Kind.CLASS):
            yield from self._started(symbol)
            yield from self._groups(symbol)
            if symbol.kind is Kind.CLASS:
                bases = self.code.inheritance.own_ancestors(symbol)[1:2]
                yield from (Step(base, steps.REMOTE, Proof.GUESSED) for base in bases)
            if not (self.suite.holds(symbol) and self.code.language(file).other_names(symbol)):
                yield Step(file.module, steps.IMPORT, Proof.GUESSED)

    def _groups(self, symbol: Symbol) -> Findings:
        """Whoever uses the object that a decorator registers a function with may run that function."""
        file, is_named = symbol.file, bool(declared_triggers(symbol))
        for decorator in symbol.definition.decorators:
            target = getattr(file[decorator], "target", decorator)
            root = member.owner if isinstance(member := file[target], Member) else target
            for registry in self.code.resolver(file).meaning(file, root).symbols:
                if not is_named:
                    yield Step(registry, steps.INSTANCE, Proof.GUESSED)
                elif not declared_triggers(registry) and testing_of(file.language).command(symbol):
                    # An application with one command runs it without being told its name.
                    siblings = [other for other in file.module.children if declared_triggers(other)]
                    yield from [Step(registry, steps.REFERENCE, Proof.SHOWN)] if len(siblings) < 2 else ()

    def _hooked(self, method: Symbol, owner: Symbol) -> Findings:
        cue = self._cue(method)
        if cue is None and self._is_ordinary(method, owner):
            return
        yield Step(owner, steps.INSTANCE, Proof.GUESSED)
        yield from self._groups(method)
        pattern = re.compile(rf"\b{re.escape(method.name)}\b" if cue is None else cue)
        yield self._cued(self.lead(owner), pattern, CUE_DEPTH)

    def _cued(self, lead: Lead, cue: re.Pattern[str], depth: int) -> Lead:
        """The users of a class whose text shows the syntax that calls one of its methods."""

        def work() -> Findings:
            for step in lead.follow().steps:
                user = step.user
                if step.proof is Proof.GUESSED or not user.parent:
                    continue
                text = self.code.lines(user.path)[user.line : user.lines.stop - 1] if user.is_callable else []
                if text and cue.search("\n".join(text)):
                    yield Step(user, steps.REFERENCE + (CUE_DEPTH - depth) / 2, Proof.SHOWN)
                elif depth:
                    yield self._cued(self.lead(user), cue, depth - 1)
            kept = [
                further for further in lead.further if further.path or (depth == CUE_DEPTH and further.delay < LAST)
            ]
            yield from (self._cued(further, cue, depth) for further in kept)

        return Lead(work, lead.path, lead.delay + (not lead.path))

    def _overrides_library(self, method: Symbol, owner: Symbol) -> bool:
        resolver = self.code.resolver(method.file)
        return any(
            base is None
            or (isinstance(base, Outside) and resolver.language.outside_base_has(base, method.name) is not False)
            for base in resolver.ancestors(owner)
        )

    def _is_ordinary(self, method: Symbol, owner: Symbol) -> bool:
        """Whether a method that a library base could call is plainly this repository's own."""
        file, resolver = method.file, self.code.resolver(method.file)
        bases = [base for base in resolver.ancestors(owner) if isinstance(base, Outside)]
        extends = any(
            isinstance(place, Member) and isinstance(receiver := file[place.owner], Receiver) and receiver.inherited
            for _, place in file.references(method)
        )
        if (
            testing_of(file.language).may_be_hook(method)
            or self.suite.holds(method)
            or extends
            or (method.definition.decorators and not method.has(Trait.PROPERTY, Trait.CLASS_METHOD, Trait.STATIC))
            or any(resolver.language.outside_base_has(base, method.name) for base in bases)
        ):
            return False
        paths = [file.path] if resolver.language.is_private(method) else self.code.containing(method.name)
        return len(paths) <= MANY_FILES and any(
            isinstance(place, Member) for each in self.code.load(paths) for _, place in each.references_to(method.name)
        )

    def _remote(self, symbol: Symbol) -> Findings:
        for user in dict.fromkeys(reflective_users(self.code, symbol)):
            if self._dispatches(user, symbol):
                yield Step(user, steps.OVERRIDE, Proof.GUESSED)
            elif self.suite.paths.intersection(self.code.containing(symbol.name)):
                yield Step(user, steps.REMOTE, Proof.GUESSED)
        language, testing = self.code.language(symbol.file), testing_of(symbol.file.language)
        # A common word stands in many files by chance, so there it has to look like code.
        is_plain = symbol.name.isalpha() and symbol.name.islower()
        word = re.compile(rf"{PATH_BEFORE if is_plain else '(?<![A-Za-z0-9_])'}{re.escape(symbol.name)}(?!\w)")
        for path in self.code.containing(symbol.name):
            other = language_of(path)
            if not (other and other.family == language.family) and not SIDE_CODE.search(path):
                is_prose = PROSE.search(path) and not self.code.is_test(path)
                if word.search(testing.examples(self.code.text(path)) if is_prose else self.code.text(path)):
                    yield None
                    break
        if (holder := symbol.parent) and not language.is_private(symbol):
            names = [holder.name] if holder.parent else language.module_words(symbol.path)
            listing = {path for call in testing.listing_calls for path in self.code.containing(call)}
            paths = {path for name in names for path in self.code.containing(name)} & listing
            yield from self._in_files(symbol, paths, partial(self._listings, names))

    def _dispatches(self, user: Symbol, symbol: Symbol) -> bool:
        """Whether code may run what it looks up by any name at all. Most lookups only fetch data, by listed names."""
        file, language = user.file, self.code.language(user.file)
        lookups = [each for each in file.facts.dispatches if each.line in user.lines]
        if not lookups or symbol.has(Trait.PROPERTY) or any(each.prefix or each.suffix for each in lookups):
            return True
        called = {file.name_of(call.target) for _, call in file.calls(user)}
        results = [call for _, call in file.calls(user) if file.name_of(call.target) in language.reflection_words]
        return (
            not called.isdisjoint(testing_of(file.language).listing_calls)
            or any(call.role is Role.CALLED or call.alias in called - {""} for call in results)
            or (any(call.role is Role.RETURNED for call in results) and self._is_spelt(symbol))
        )

    def _is_spelt(self, symbol: Symbol) -> bool:
        """Whether the repository holds a word from which a symbol's name could be computed."""
        name = symbol.name
        spellings = {name.upper(), name.title().replace("_", ""), name.capitalize()} - {name}
        return any(map(self.code.containing, spellings)) or not self.suite.paths.isdisjoint(
            self.code.containing(name.replace("_", " "))
        )

    def _listings(self, holders: list[str], file: SourceFile) -> Findings:
        for name in testing_of(file.language).listing_calls:
            for _, place in file.references_to(name):
                arguments = getattr(file[place.context], "arguments", []) if place.role is Role.CALLED else []
                if any(
                    isinstance(file[given], Name | Member) and file.name_of(given) in holders for given in arguments[:1]
                ):
                    yield Step(file.symbol_at(place.line), steps.STRING, Proof.GUESSED)
