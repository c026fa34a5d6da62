"""Plays through what Python does when it imports a module, to find the cycles that fail.

A module is *under way* from its first statement to its last, and then has only the names that it has bound so far.
A *step* is an import, or a read of a module's attribute, that runs whenever its module is loaded.

    pen.py       from keeper import Keeper      `pen` is under way, and loads `keeper`
    keeper.py    from pen import Pen            `pen` is not loaded twice, and has no `Pen` yet: a failure

With `import pen` in place of the last line it would load, unless `keeper` went on to read `pen.Pen` outside a function.
"""

import re
from collections.abc import Iterable, Iterator, Set
from posixpath import dirname

from msgspec import Struct

from moss_review.checks.faults._edited import flow_of
from moss_review.model.facts import MODULE, ExprId, Import, Member, Name, Reference, Role, Trait
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile
from moss_review.model.values import Module
from moss_review.resolve.codebase import Codebase

IMPORT_LINE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?:from +([\w.]+) +)?import\b *(\([^)]*|(?:.*\\\r?\n)*.*)")
DOTTED = re.compile(rb"#.*|\bas +\w+|([\w.]+)")
"""These only nominate the modules of a ring. Parsing all that a module imports would cost seconds."""
MOST_MODULES = 1500
LONGEST_CHAIN = 150


class Failure(Struct, frozen=True):
    chain: list[Place]
    """The step at which each module waits, from the one that lacks the name to the one that asks for it."""
    name: str


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").removeprefix("src/").replace("/", ".")


def needed_on(code: Codebase, file: SourceFile, lines: Set[int]) -> set[str]:
    """The repository's modules that the steps on some lines load or read."""
    loader, needed = code.derived(Loader), set[str]()
    for index, step in file.each_on(Reference, lines):
        if isinstance(step, Import) and _is_unconditional(code, file, step):
            needed.update(loader.loaded_by(file.path, step.module, step.name))
        elif isinstance(step, Member) and _runs_on_loading(file, index, step):
            needed.update(_module_read(code, file, step))
    return needed


def _is_step(code: Codebase, file: SourceFile, index: ExprId, step: Import | Member) -> bool:
    return _is_unconditional(code, file, step) if isinstance(step, Import) else _runs_on_loading(file, index, step)


def _is_unconditional(code: Codebase, file: SourceFile, imported: Import) -> bool:
    return imported.scope == MODULE and code.lines(file.path)[imported.line - 1].startswith(("import", "from"))


def _runs_on_loading(file: SourceFile, index: ExprId, member: Member) -> bool:
    scope = file.symbols[member.scope]
    is_deferred = scope.is_callable or scope.is_local or file.is_type_only(index)
    return not is_deferred and member.role not in (Role.WRITTEN, Role.PROBED)


def _module_read(code: Codebase, file: SourceFile, member: Member) -> tuple[str, ...]:
    root = file[member.owner]
    while isinstance(root, Member):
        root = file[root.owner]
    bindings = file.module.definition.bindings.get(root.name, []) if isinstance(root, Name) else []
    if not any(isinstance(file[binding.value], Import) for binding in bindings):
        return ()
    owner, *others = code.resolver(file).values(file, member.owner)
    return owner.paths if isinstance(owner, Module) and not others else ()


class Loader:
    def __init__(self, code: Codebase) -> None:
        self.code = code
        self.modules = code.resolver_named("python").language.modules
        self._imports: dict[str, set[str]] = {}
        self._steps: dict[str, list[tuple[ExprId, Import | Member]]] = {}

    def file_of(self, importer: str, specifier: str) -> str | None:
        found, *others = self.modules.find_module(self.code, importer, specifier)
        return found.paths[0] if isinstance(found, Module) and found.paths and not others else None

    def submodule(self, importer: str, specifier: str, name: str) -> str | None:
        return self.file_of(importer, f"{specifier}{'' if specifier.endswith('.') else '.'}{name}") if name else None

    def packages(self, path: str) -> list[str]:
        """Those that are loaded before a module, outermost first."""
        return [each for each in reversed(self.modules.package_files(path)) if each != path and each in self.code.paths]

    def loaded_by(self, importer: str, specifier: str, name: str) -> list[str]:
        """The importer's own packages are under way already, and count only if a name is asked of them."""
        target = self.submodule(importer, specifier, name) or self.file_of(importer, specifier)
        if not target:
            return []
        own = self.packages(importer)
        return [
            each
            for each in (*self.packages(target), target)
            if each != importer and (each not in own or each == target)
        ]

    def ring_through(self, path: str, needed: Iterable[str]) -> list[str]:
        """The modules on the ways from `needed` back to a module, itself first. Empty if there is no such way."""
        word = self.modules.module_words(path)[0]
        if not path.endswith("__init__.py") and not set(self.code.containing(word)) - {path}:
            return []
        reached = self._reached_from(needed)
        return [path, *sorted(self._leading_to(path, reached) - {path})] if path in reached else []

    def failure(self, start: str, edited: str, *, widely: bool = False) -> Failure | None:
        """What goes wrong if a program's first import is `start`.

        Only modules that lead to the edited one can affect its ring, so the others are passed over, unless `widely`.
        """
        roots = [start, edited, *self.packages(start), *self.packages(edited)]
        reached = self._reached_from(roots)
        return _Run(self, reached if widely else self._leading_to(edited, reached) | set(roots)).load(start)

    def _reached_from(self, paths: Iterable[str]) -> set[str]:
        reached, level = set[str](), set(paths)
        while level and len(reached) < MOST_MODULES:
            reached |= level
            self._scan(sorted(level - self._imports.keys()))
            level = {target for path in level for target in self._imports[path]} - reached
        return reached

    def _scan(self, paths: list[str]) -> None:
        contents = self.code.index.blobs.read([self.code.blobs[path] for path in paths])
        for path, content in zip(paths, list(contents), strict=True):
            targets = self._imports[path] = set()
            for source, listed in IMPORT_LINE.findall(content):
                for name in (each.decode() for each in DOTTED.findall(listed) or [b"*"] if each):
                    specifier, member = (source.decode(), name) if source else (name, "")
                    targets.update(self.loaded_by(path, specifier, member))

    def _leading_to(self, path: str, among: set[str]) -> set[str]:
        found = {path}
        while more := {each for each in among - found if not found.isdisjoint(self._imports[each])}:
            found |= more
        return found

    def steps(self, file: SourceFile) -> list[tuple[ExprId, Import | Member]]:
        if file.path not in self._steps:
            self._steps[file.path] = list(self._steps_in(file))
        return self._steps[file.path]

    def _steps_in(self, file: SourceFile) -> Iterator[tuple[ExprId, Import | Member]]:
        for index, step in file.references():
            if isinstance(step, Import | Member) and _is_step(self.code, file, index, step):
                yield index, step


class _Run:
    """One start of the interpreter."""

    def __init__(self, loader: Loader, involved: set[str]) -> None:
        self.loader, self.code, self.involved = loader, loader.code, involved
        self.begun: set[str] = set()
        self.under_way: dict[str, tuple[SourceFile, ExprId, Reference]] = {}
        """For each module, the step that it has got to. The innermost is last."""

    def load(self, path: str | None) -> Failure | None:
        for each in (*self.loader.packages(path), path) if path else ():
            if each in self.involved and each not in self.begun and (failure := self._run(each)):
                return failure
        return None

    def _run(self, path: str) -> Failure | None:
        self.begun.add(path)
        file = self.code.source(path)
        if not file or len(self.under_way) > LONGEST_CHAIN:
            return None
        for index, step in self.loader.steps(file):
            self.under_way[path] = file, index, step
            if failure := self._import(file, step) if isinstance(step, Import) else self._read(file, step):
                return failure
        self.under_way.pop(path, None)
        return None

    def _import(self, file: SourceFile, step: Import) -> Failure | None:
        source = self.loader.file_of(file.path, step.module)
        if failure := self.load(source):
            return failure
        # A submodule that is under way can be imported by name, though its package has no such attribute yet.
        if submodule := self.loader.submodule(file.path, step.module, step.name):
            return self.load(submodule)
        return self._lack(source, step.name) if source and step.name and source != file.path else None

    def _read(self, file: SourceFile, step: Member) -> Failure | None:
        for owner in _module_read(self.code, file, step):
            failure = self._lack(owner, step.name) or self._unfinished_submodule(owner, step.name)
            if failure and not self._is_conditional(file, step):
                return failure
        return None

    def _unfinished_submodule(self, owner: str, name: str) -> Failure | None:
        package = self.code.source(owner) if owner.endswith("__init__.py") else None
        if not package or name in package.module.definition.bindings or _is_open(package):
            return None
        paths = (f"{dirname(owner)}/{name}.py", f"{dirname(owner)}/{name}/__init__.py")
        return next((self._failure(path, name) for path in paths if path in self.under_way), None)

    def _lack(self, path: str, name: str) -> Failure | None:
        """A name that a module never gets is no matter of order, and is left to other rules."""
        if path not in self.under_way:
            return None
        file, position, _ = self.under_way[path]
        if _is_open(file) or any(wildcard < position for wildcard in file.facts.wildcards):
            return None
        bindings = file.module.definition.bindings.get(name, [])
        if any(binding.at <= position or binding.since == 0 for binding in bindings):
            return None
        later = self.code.resolver(file).scope_member(file.module, name)
        return self._failure(path, name) if bindings or (later and later.symbols) else None

    def _failure(self, path: str, name: str) -> Failure:
        waiting = list(self.under_way.values())[list(self.under_way).index(path) :]
        return Failure([Place.at(file, step) for file, _, step in waiting], name)

    def _is_conditional(self, file: SourceFile, step: Member) -> bool:
        from moss_review.flow import tree

        owner = file.symbols[step.scope]
        for scope in (owner, *owner.enclosing()):
            if not (flow := flow_of(self.code, scope)):
                return True
            branching = tree.IfStmt | tree.TryStmt | tree.ChoiceExpr | tree.LogicalExpr | tree.ComprehensionExpr
            if any(isinstance(node, branching) and step.line in node.lines for node in flow.nodes):
                return True
        return False


def _is_open(file: SourceFile) -> bool:
    return file.module.has(Trait.OPEN) or "__getattr__" in file.named or bool(file.facts.damaged)
