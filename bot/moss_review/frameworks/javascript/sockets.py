"""Socket.IO's events, in both directions.

Each event is two keys: its listeners declare one that its senders link to, and the other way round. A socket is handed
from function to function and has no qualified name, so it is known by what it is called.
"""

from collections.abc import Iterator

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.keys import Declaration, Space, link_at
from moss_review.frameworks.support.names import calls_named
from moss_review.model.facts import Call, Defined, ExprId, Member, Text
from moss_review.model.links import Certainty, Key, Link, Place
from moss_review.model.symbols import SourceFile, Symbol

HEARD = Space("socket-listener", "listener for", raises=False, use="this still sends that event", holds_values=True)
SENT = Space("socket-event", "socket event", raises=False, use="this still listens for it", holds_values=True)

LISTENING = ("on", "once")
SENDING = ("emit", "emitWithAck")
BUILT_IN = frozenset(
    """connect connection connect_error disconnect disconnecting reconnect error message data open close end ping pong
    timeout drain""".split()
)


class Sockets(Framework):
    spaces = (HEARD, SENT)

    def declares(self, file: SourceFile) -> Iterator[Declaration]:
        for space, methods in ((HEARD, LISTENING), (SENT, SENDING)):
            for _, event in self._events(file, methods):
                yield Declaration(Key(space.name, event.value), Place.at(file, event))

    def links(self, file: SourceFile) -> Iterator[Link]:
        """A listener that nobody calls, or news that nobody hears, is a fault only after a rename: a possible link."""
        for call, event in self._events(file, SENDING):
            is_request = file.language in ("vue", "svelte", "typescript.tsx") or _awaits_answer(file, call)
            certainty = Certainty.LIKELY if is_request else Certainty.POSSIBLE
            yield link_at(file, call.arguments[0], Key(HEARD.name, event.value), certainty=certainty)
        for call, event in self._events(file, LISTENING):
            yield link_at(file, call.arguments[0], Key(SENT.name, event.value), certainty=Certainty.POSSIBLE)

    def words(self, target: Symbol | Key) -> list[str]:
        return [target.name] if isinstance(target, Key) and target.space in (HEARD.name, SENT.name) else []

    def may_exist(self, key: Key) -> bool:
        """Any other string that spells the name may reach a socket through a helper or a constant."""
        paths = [path for word in self.words(key) for path in self.code.containing(word)]
        for file in self.code.load(path for path in paths if not self.code.is_test(path)):
            known = {event.line for _, event in self._events(file, (*LISTENING, *SENDING, "off", "removeListener"))}
            texts = file.each(Text, file.module.expressions)
            if any(text.value == key.name and text.line not in known for _, text in texts):
                return True
        return False

    def _events(self, file: SourceFile, methods: tuple[str, ...]) -> Iterator[tuple[Call, Text]]:
        for _, call in calls_named(file, *methods):
            event = file[call.argument(0, "")]
            if not isinstance(event, Text) or event.value in BUILT_IN:
                continue
            if _is_on_socket(file, call.target) and not self.code.is_test(file.path):
                yield call, event


def _is_on_socket(file: SourceFile, expr: ExprId) -> bool:
    """As in `io.to(room).emit` and `this.getSocket().on`."""
    found, name = file[expr], file.name_of(expr).lower()
    if name == "io" or name.endswith("socket"):
        return True
    if isinstance(found, Call):
        return _is_on_socket(file, found.target)
    return isinstance(found, Member) and _is_on_socket(file, found.owner)


def _awaits_answer(file: SourceFile, call: Call) -> bool:
    return file.name_of(call.target) == "emitWithAck" or isinstance(file[call.arguments[-1]], Defined)


FRAMEWORK = Sockets
