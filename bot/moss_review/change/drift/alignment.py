"""Says which step of the old body became which step of the new one."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property

from moss_review.change.changes import local_names
from moss_review.change.drift.difference import callee, shared_start
from moss_review.change.drift.steps import Key, Step, steps_of
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form, Node
from moss_review.resolve.codebase import Codebase

ALIKE = 0.6
"""The least likeness at which one step is taken for an edit of another."""
MOST_COMPARISONS = 10_000
LARGEST_MATCHING = 100_000
"""The search for the best match can take cubic time, so longer runs are matched by position."""
BRANCHING = (Form.IF, Form.CATCH, Form.LOOP)
IN_ANY_CONDITION = {"self", "this", "cls", "None", "null", "nil", "undefined", "len", "length", "0"}


def opcodes(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[bool, range, range]]:
    """Runs of the two sequences that correspond, each with whether they are equal."""
    numbers: dict[Hashable, int] = {}
    before, after = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (old, new))
    front = shared_start(before, after)
    back = shared_start(before[front:][::-1], after[front:][::-1])
    olds, news = range(front, len(before) - back), range(front, len(after) - back)
    yield True, range(front), range(front)
    if len(olds) * len(news) <= LARGEST_MATCHING:
        matcher = SequenceMatcher(None, [before[i] for i in olds], [after[i] for i in news], autojunk=False)
        for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            yield tag == "equal", olds[old_start:old_end], news[new_start:new_end]
    elif len(olds) == len(news):
        yield from ((before[i] == after[i], range(i, i + 1), range(i, i + 1)) for i in olds)
    else:
        yield False, olds, news
    yield True, range(olds.stop, len(before)), range(news.stop, len(after))


class Alignment:
    def __init__(self, base: Codebase, old: Symbol, head: Codebase, new: Symbol) -> None:
        self.old, self.new = steps_of(base, old), steps_of(head, new)
        self.renames = self._renames(old, new)
        """The new name of each local variable that has one."""
        self.became: dict[Step, Step] = {}
        self.was: dict[Step, Step] = {}
        self.reordered: list[Step] = []
        """The old steps that stand unchanged at another place."""
        self.edited: list[Step] = []
        self._align()
        self.removed = [step for step in self.old if step not in self.became]
        self.added = [step for step in self.new if step not in self.was]

    @cached_property
    def old_tokens(self) -> Counter[str]:
        return Counter(node.token for step in self.old for node in step.node.walk())

    def same(self, old: Node, new: Node) -> bool:
        return len(old.children) == len(new.children) and old.key(self.renames) == new.key()

    def _renames(self, old: Symbol, new: Symbol) -> dict[str, str]:
        """Names that one side alone has, paired where they stand at the same place in otherwise equal steps."""
        before, after = local_names(old), local_names(new)
        gone, fresh = (
            dict.fromkeys(one.keys() - other.keys(), "$") for one, other in ((before, after), (after, before))
        )
        if not gone or not fresh:
            return {}
        pairs = zip(old.definition.parameters, new.definition.parameters, strict=False)
        votes = Counter((one.name, other.name) for one, other in pairs)
        for equal, olds, news in opcodes([step.key(gone) for step in self.old], [step.key(fresh) for step in self.new]):
            for one, other in zip(olds, news, strict=True) if equal else ():
                votes.update(zip(_names(self.old[one].node), _names(self.new[other].node), strict=False))
        renames: dict[str, str] = {}
        for (name, new_name), _ in votes.most_common():
            if name in gone and name not in renames and fresh.pop(new_name, ""):
                renames[name] = new_name
        return renames

    def _pair(self, old: Step, new: Step, among: list[Step] | None = None) -> None:
        self.became[old], self.was[new] = new, old
        if among is not None:
            among.append(old)

    def _align(self) -> None:
        old_keys, new_keys = [step.key(self.renames) for step in self.old], [step.key({}) for step in self.new]
        # What governs a step is part of it at first, or one `return None` would pass for another.
        gaps: list[tuple[range, range]] = []
        for equal, olds, news in opcodes(_in_context(self.old, old_keys), _in_context(self.new, new_keys)):
            if equal:
                for one, other in zip(olds, news, strict=True):
                    self._pair(self.old[one], self.new[other])
                continue
            for same, inner_olds, inner_news in opcodes([old_keys[i] for i in olds], [new_keys[i] for i in news]):
                for one, other in zip(inner_olds, inner_news, strict=True) if same else ():
                    self._pair(self.old[olds[one]], self.new[news[other]])
                if not same:
                    gaps.append((olds[inner_olds.start : inner_olds.stop], news[inner_news.start : inner_news.stop]))
        waiting = defaultdict[Key, deque[Step]](deque)
        for step, key in zip(self.new, new_keys, strict=True):
            if step not in self.was:
                waiting[key].append(step)
        for step, key in zip(self.old, old_keys, strict=True):
            if step not in self.became and waiting[key]:
                self._pair(step, waiting[key].popleft(), self.reordered)
        for olds, news in gaps:
            self._pair_edits([self.old[i] for i in olds], [self.new[i] for i in news], is_gap=True)
        self._pair_edits(self.old, self.new, is_gap=False)
        self.edited.sort(key=lambda step: step.node.start)

    def _pair_edits(self, olds: list[Step], news: list[Step], *, is_gap: bool) -> None:
        olds, news = [step for step in olds if step not in self.became], [step for step in news if step not in self.was]
        if len(olds) * len(news) > MOST_COMPARISONS:
            return
        words = {step: _words(step.node, self.renames) for step in olds} | {
            step: _words(step.node, {}) for step in news
        }

        def likeness(old: Step, new: Step) -> float:
            shared = 2 * (words[old] & words[new]).total() / max(1, words[old].total() + words[new].total())
            if len(self.old) == len(self.new) == 1:
                return 1
            if old.form != new.form:
                return shared if any(self.same(*pair) for pair in _wrappings(old.node, new.node)) else 0
            if old.form in BRANCHING:
                kept = sum(self.became.get(step) in new.inner for step in old.inner)
                has_same_body = kept * 2 > max(len(old.inner), len(new.inner))
                # Guards all end alike, so only what they test can show that one became the other.
                is_unrelated = old.form == Form.IF and (words[old] & words[new]).keys() <= IN_ANY_CONDITION
                if is_unrelated and (old.is_guard or not has_same_body):
                    return 0
                return shared + (ALIKE if has_same_body else 0)
            left, new_left = old.node.child("left"), new.node.child("left")
            if old.form == Form.ASSIGN and left and new_left:
                return shared + (ALIKE / 2 + ALIKE / 2 * is_gap if self.same(left, new_left) else -0.2)

            in_place = self.became.get(old.parent) is new.parent if old.parent else not new.parent
            if old.form in (Form.RETURN, Form.RAISE):
                return shared + (-0.2 if not in_place else ALIKE if is_gap or not old.parent else 0)
            is_same_call = old.form == Form.CALL and callee(old.node) == callee(new.node)
            return shared + (ALIKE if is_same_call and is_gap else 0)

        # Heads go first, since where a statement stands is evidence of what it was.
        for heads in (True, False):
            scored = [(likeness(old, new), old, new) for old in olds if bool(old.inner) == heads for new in news]
            for score, old, new in sorted(scored, key=lambda found: -found[0]):
                if score >= ALIKE + (0 if is_gap else 0.15) and old not in self.became and new not in self.was:
                    self._pair(old, new, self.edited)


def _in_context(steps: list[Step], keys: list[Key]) -> list[tuple[Key, Key | None]]:
    by_step = dict(zip(steps, keys, strict=True))
    return [(by_step[step], by_step.get(step.parent) if step.parent else None) for step in steps]


def _wrappings(old: Node, new: Node) -> list[tuple[Node, Node]]:
    """As when a call is newly awaited, returned or assigned."""
    return [*((child, new) for child in old.children[-1:]), *((old, child) for child in new.children[-1:])]


def _names(node: Node) -> list[str]:
    return [part.token for part in node.walk() if part.form == Form.NAME]


def _words(node: Node, renames: dict[str, str]) -> Counter[str]:
    leaves = [part for part in node.walk() if part.token and part.form != Form.TOKEN]
    return Counter(renames.get(part.token, part.token) if part.form == Form.NAME else part.token for part in leaves)
