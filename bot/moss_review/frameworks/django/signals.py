"""What a signal sends to its receivers.

    @receiver(post_delete)
    def forget(sender, instance, created, **kwargs): ...      # `post_delete` sends no `created`

Django's own signals send what the table says. One of the repository sends what its calls of `send` pass.
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.classes import pieces, python_files
from moss_review.frameworks.support.names import Names, applied_name, calls_named, qualified_name
from moss_review.frameworks.support.queued import QueuedCall
from moss_review.model.facts import MODULE, OPAQUE, Call, ExprId, Member
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function

SENT = {
    "django.db.models.signals.pre_init": "args kwargs",
    "django.db.models.signals.post_init": "instance",
    "django.db.models.signals.pre_save": "instance raw using update_fields",
    "django.db.models.signals.post_save": "instance created raw using update_fields",
    "django.db.models.signals.pre_delete": "instance using origin",
    "django.db.models.signals.post_delete": "instance using origin",
    "django.db.models.signals.m2m_changed": "instance action reverse model pk_set using",
    "django.contrib.auth.signals.user_logged_in": "request user",
    "django.contrib.auth.signals.user_logged_out": "request user",
    "django.contrib.auth.signals.user_login_failed": "request credentials",
}
"""Besides `signal` and `sender`, in any version from 3.2 to 5.2."""
RECEIVER = Names("django.dispatch(.dispatcher)?.receiver")
SIGNAL = Names("django.dispatch(.dispatcher)?.Signal()")
SENDING = ("send", "send_robust", "asend", "asend_robust")


class Connection(Struct, frozen=True):
    file: SourceFile
    call: Call
    """The decorator, up to the function's name, or the call of `connect`."""
    signal: ExprId
    function: Function


class DjangoSignals(Framework):
    def queued_calls(self, file: SourceFile, lines: set[int]) -> Iterator[QueuedCall]:
        for connection in self._connections(file):
            if not lines.isdisjoint(connection.call.lines):
                name = file.name_of(connection.signal)
                for keywords in self._sent_to(connection):
                    yield QueuedCall(connection.signal, connection.function, _passing(connection.call, keywords), name)
        for signal, send in self._sends(file):
            if lines.isdisjoint(send.lines):
                continue
            for other in self._files_naming(signal, "receiver", "connect"):
                for connection in self._connections(other):
                    if self._own_signal(other, connection.signal) is signal and self._hears(connection, file, send):
                        yield QueuedCall(send.target, connection.function, _passing(send, send.keywords))

    def _connections(self, file: SourceFile) -> Iterator[Connection]:
        """One that is made inside a function may last for a single send, unless an application's `ready` makes it."""
        for symbol in file.module.children:
            decorators = symbol.definition.decorators
            calls = [call for each in decorators if isinstance(call := file[each], Call)]
            if not any(file.name_of(call.target) == "receiver" for call in calls):
                continue
            # Any other decorator may change what the function takes.
            if all(applied_name(self.code, file, each) in RECEIVER for each in decorators):
                for call in calls:
                    for signal in self._signals_in(file, call.argument(0, "signal")):
                        yield Connection(file, replace(call, end_line=symbol.line), signal, Function(symbol))
        for _, call in calls_named(file, "connect"):
            method = file[call.target]
            if isinstance(method, Member) and (call.scope == MODULE or file.symbols[call.scope].name == "ready"):
                values = self.code.resolver(file).values(file, call.argument(0, "receiver"))
                if len(values) == 1 and isinstance(values[0], Function):
                    yield Connection(file, call, method.owner, values[0])

    def _signals_in(self, file: SourceFile, expr: ExprId) -> Iterable[ExprId]:
        return [expr] if qualified_name(self.code, file, expr) else pieces(file, expr)

    def _sent_to(self, connection: Connection) -> Iterator[Iterable[str]]:
        """The keywords of each send that reaches a receiver."""
        if sent := SENT.get(qualified_name(self.code, connection.file, connection.signal)):
            yield sent.split()
        elif signal := self._own_signal(connection.file, connection.signal):
            for file in self._files_naming(signal, *SENDING):
                for each, send in self._sends(file):
                    if each is signal and self._hears(connection, file, send):
                        yield send.keywords

    def _sends(self, file: SourceFile) -> Iterator[tuple[Symbol, Call]]:
        for _, call in calls_named(file, *SENDING):
            method = file[call.target]
            if isinstance(method, Member) and not call.spreads and (signal := self._own_signal(file, method.owner)):
                yield signal, call

    def _own_signal(self, file: SourceFile, expr: ExprId) -> Symbol | None:
        if qualified_name(self.code, file, expr) not in SIGNAL:
            return None
        symbols = self.code.resolver(file).lookup(file, expr).symbols
        return symbols[0] if len(symbols) == 1 else None

    def _files_naming(self, signal: Symbol, *words: str) -> list[SourceFile]:
        paths = python_files(self.code, signal.name, *words)
        return self.code.load(path for path in paths if not self.code.is_test(path))

    def _hears(self, connection: Connection, file: SourceFile, send: Call) -> bool:
        """A receiver that names a sender is known to hear only those sends that name the same class."""
        wanted = connection.call.argument(1, "sender")
        if not wanted:
            return not connection.call.spreads
        senders = self.code.resolver(file).values(file, send.argument(0, "sender"))
        is_class = len(senders) == 1 and isinstance(senders[0], Class)
        return is_class and senders == self.code.resolver(connection.file).values(connection.file, wanted)


def _passing(call: Call, keywords: Iterable[str]) -> Call:
    return replace(call, arguments=[], spreads=[], keywords=dict.fromkeys(("signal", "sender", *keywords), OPAQUE))


FRAMEWORK = DjangoSignals
