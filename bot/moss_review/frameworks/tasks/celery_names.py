"""The names of Celery's tasks, in `send_task`, beat schedules and routes.

A task is named by its `name` option or else by its module and function, so moving or renaming it changes its name.
Workers of other repositories may have tasks of any name, except those that start with one of this repository's
modules. These are a closed space of their own, `TASK_PATHS`, and each task is declared in both.
"""

from collections.abc import Iterator

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.dotted import follow, module_name
from moss_review.frameworks.support.keys import Declaration, Space, link_at
from moss_review.frameworks.support.literals import entries_of
from moss_review.frameworks.support.names import Names, calls_named, is_spelt, qualified_name, text_of
from moss_review.frameworks.support.queued import QueuedCall
from moss_review.frameworks.tasks._libraries import CELERY, PACKED
from moss_review.frameworks.tasks._sending import as_passed, marker_of, options_of, task_function, unpacked
from moss_review.model.facts import OPAQUE, Call, Collection, ExprId, Kind, Role, Text
from moss_review.model.links import Certainty, Key, Link, LinkKind, Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Module

TASK_NAMES = Space("task-name", "task", use="this still asks for it")
TASK_PATHS = Space("task-path", "task", use="this still asks for it")
SPACES = (TASK_NAMES.name, TASK_PATHS.name)
BY_NAME = Names(r"celery.(\S+.)?(send_task|signature|subtask)")


class CeleryNames(Framework):
    spaces = (TASK_NAMES, TASK_PATHS)

    def declares(self, file: SourceFile) -> Iterator[Declaration]:
        for symbol in file.symbols:
            if name := self._name_of(symbol):
                for space in SPACES:
                    yield Declaration(Key(space, name), Place.of(symbol), symbol, is_pattern=name == "*")

    def links(self, file: SourceFile) -> Iterator[Link]:
        if is_kind(file.path, PathKind.MIGRATION):
            return
        for given, _ in self._sent(file):
            yield link_at(file, given, self._key(file, given), LinkKind.CALL)
        # A route for a name that no task has is never used, and the task goes to the default queue.
        for given in self._routed(file):
            yield link_at(file, given, self._key(file, given), certainty=Certainty.LIKELY)

    def words(self, target: Symbol | Key) -> list[str]:
        is_ours = isinstance(target, Key) and target.space in SPACES
        return [target.name.rpartition(".")[2]] if is_ours else []

    def is_closed(self, space: str) -> bool:
        return space == TASK_PATHS.name

    def may_exist(self, key: Key) -> bool:
        """A decorator or a base class of the project's own can make a task that we do not see."""
        if key.space not in SPACES:
            return False
        files = self.code.load(path for path in self.code.containing(self.words(key)[0]) if path.endswith(".py"))
        if is_spelt(self.code, "gen_task_name") or any(_is_given_as_name(file, key.name) for file in files):
            return True
        found = follow(self.code.resolver_named("python"), "", key.name)[-1].lookup.symbols
        return any(
            not marker_of(self.code, each) and (each.definition.decorators or each.kind is not Kind.FUNCTION)
            for each in found
        )

    def queued_calls(self, file: SourceFile, lines: set[int]) -> Iterator[QueuedCall]:
        for given, call in self._sent(file):
            key = self._key(file, given)
            paths = [path for path in self.code.containing(self.words(key)[0]) if path.endswith(".py")]
            tasks = [each.symbol for other in self.code.load(paths) for each in self.declares(other) if each.key == key]
            if len(tasks) == 1 and tasks[0]:
                yield QueuedCall(given, task_function(self.code, tasks[0]), call)

    def _name_of(self, symbol: Symbol) -> str | None:
        marked = marker_of(self.code, symbol)
        if not marked or marked[0] is not CELERY:
            return None
        options = options_of(symbol.file, marked[1])
        if "name" in options:
            return text_of(symbol.file, options["name"]) or "*"
        return f"{module_name(self.code.paths, symbol.path)}.{symbol.name}"

    def _key(self, file: SourceFile, given: ExprId) -> Key:
        name = text_of(file, given) or ""
        module = name.rpartition(".")[0]
        found = self.code.language(file).modules.find_module(self.code, file.path, module)
        paths = [path for each in found if isinstance(each, Module) for path in each.paths]
        is_ours = len(found) == 1 and any(module_name(self.code.paths, path) == module for path in paths)
        return Key((TASK_PATHS if is_ours else TASK_NAMES).name, name)

    def _sent(self, file: SourceFile) -> Iterator[tuple[ExprId, Call]]:
        """Each name, with the call that its task will get."""
        for _, call in calls_named(file, "send_task", "signature", "subtask"):
            given = call.argument(0, "name")
            if text_of(file, given) and qualified_name(self.code, file, call.target) in BY_NAME:
                is_sent = file.name_of(call.target) == "send_task"
                yield given, as_passed(file, call, PACKED if is_sent else CELERY.methods["signature"], 1)
        if "schedule" not in file.facts.mentions or "task" not in file.facts.mentions:
            return
        for index, _ in file.each(Collection, file.module.expressions):
            entry = entries_of(file, index) or {}
            name = file[entry.get("task", OPAQUE)]
            if "schedule" in entry and isinstance(name, Text):
                call = Call(name.scope, name.line, name.end_line, Role.READ, 0, "", entry["task"], [], {}, [], 0)
                yield entry["task"], unpacked(file, call, entry.get("args", OPAQUE), entry.get("kwargs", OPAQUE))

    def _routed(self, file: SourceFile) -> Iterator[ExprId]:
        """The keys of a mapping from names to `{"queue": ...}`."""
        if "queue" not in file.facts.mentions:
            return
        for _, mapping in file.each(Collection, file.module.expressions):
            for key, route in zip(mapping.keys, mapping.items, strict=False):
                name = file[key]
                is_whole_name = isinstance(name, Text) and "." in name.value and "*" not in name.value
                if is_whole_name and "queue" in (entries_of(file, route) or {}):
                    yield key


def _is_given_as_name(file: SourceFile, name: str) -> bool:
    if any(
        text_of(file, result) == name
        for each in file.symbols
        if each.name == "name"
        for result in each.definition.results
    ):
        return True
    return any(
        text_of(file, call.keywords["name"]) == name
        and file.name_of(call.target) not in ("send_task", "add_periodic_task")
        for _, call in file.calls()
        if "name" in call.keywords
    )


FRAMEWORK = CeleryNames
