"""The calls that hand a task to its queue, as `send_mail.delay(user)` and `queue.enqueue(send_mail, user)` do."""

from collections.abc import Iterator

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.dotted import DOTTED_PATHS, follow, names_in
from moss_review.frameworks.support.keys import link_at
from moss_review.frameworks.support.names import calls_named, qualified_name, text_of
from moss_review.frameworks.support.queued import QueuedCall
from moss_review.frameworks.tasks._libraries import MARKERS, QUEUES, Queue
from moss_review.frameworks.tasks._sending import as_passed, marker_of, task_function
from moss_review.model.facts import Call, ExprId, Member, Reference, Text
from moss_review.model.links import Key, Link, LinkKind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Function

METHODS = sorted({method for marker in MARKERS for method in marker.methods if method})


class Arguments(Framework):
    def links(self, file: SourceFile) -> Iterator[Link]:
        for queued in self._sent(file):
            yield link_at(file, queued.expr, queued.function.symbol, LinkKind.CALL)
        for given, _, _ in self._enqueued(file):
            path = file[given]
            if isinstance(path, Text) and "." in path.value and all(map(str.isidentifier, path.value.split("."))):
                yield link_at(file, given, Key(DOTTED_PATHS.name, path.value))

    def words(self, target: Symbol | Key) -> list[str]:
        if isinstance(target, Key):
            return names_in(target.name)[-1:] if target.space == DOTTED_PATHS.name else []
        return [target.name] if marker_of(self.code, target) else []

    def queued_calls(self, file: SourceFile, lines: set[int]) -> Iterator[QueuedCall]:
        yield from self._sent(file)
        for given, queue, call in self._enqueued(file):
            if function := self._function(file, given):
                yield QueuedCall(given, function, as_passed(file, call, queue.sending, queue.position + 1))
        for _, call in file.each_on(Call, lines):
            if queued := self._through(file, call, call.target, ""):
                yield queued

    def _sent(self, file: SourceFile) -> Iterator[QueuedCall]:
        for _, call in calls_named(file, *METHODS):
            method = file[call.target]
            if isinstance(method, Member) and (queued := self._through(file, call, method.owner, method.name)):
                yield queued

    def _through(self, file: SourceFile, call: Call, expr: ExprId, method: str) -> QueuedCall | None:
        if not isinstance(file[expr], Reference):
            return None
        found = self.code.resolver(file).lookup(file, expr)
        marked = marker_of(self.code, found.symbols[0]) if len(found.symbols) == 1 and not found.partial else None
        if not marked or method not in marked[0].methods:
            return None
        passed = as_passed(file, call, marked[0].methods[method])
        return QueuedCall(expr, task_function(self.code, found.symbols[0]), passed)

    def _enqueued(self, file: SourceFile) -> Iterator[tuple[ExprId, Queue, Call]]:
        for name, queue in QUEUES.items():
            for _, call in calls_named(file, name):
                if (
                    len(call.arguments) > queue.position
                    and qualified_name(self.code, file, call.target) in queue.callees
                ):
                    yield call.arguments[queue.position], queue, call

    def _function(self, file: SourceFile, given: ExprId) -> Function | None:
        resolver, path = self.code.resolver(file), text_of(file, given)
        values = follow(resolver, file.path, path)[-1].lookup.values if path else resolver.values(file, given)
        function = values[0] if len(values) == 1 else None
        if not isinstance(function, Function):
            return None
        return task_function(self.code, function.symbol) if marker_of(self.code, function.symbol) else function


FRAMEWORK = Arguments
