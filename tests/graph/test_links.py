"""The graph's own promises: one answer from either end, taught links, and what a spent budget may change."""

import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType

import pytest

import moss_review
from moss_review.api import Project
from moss_review.frameworks import registry
from moss_review.frameworks.framework import Framework, Usage
from moss_review.frameworks.support.keys import Declaration, link_at
from moss_review.graph.graph import graph_of
from moss_review.graph.indirect import whole_word
from moss_review.index.budget import Budget
from moss_review.index.snapshot import Snapshot
from moss_review.model.facts import Call, Collection, Text
from moss_review.model.links import Basis, Certainty, Key, Link, LinkKind, Place
from moss_review.queries.dead import dead
from moss_review.queries.graph import graph
from moss_review.queries.impact import impact

AGREEMENT = Path(__file__).parents[2] / "benchmarks/agreement.py"

PAYMENTS = {
    "pay.py": """
        class Gateway:
            def __init__(self, fee=0):
                self.fee = fee

            def charge(self): ...

            @classmethod
            def free(cls):
                return cls(0)

            @property
            def gross(self):
                return self.fee + 1

            def __call__(self): ...

        class Card(Gateway):
            def charge(self): ...

        class Voucher(Gateway):
            def __init__(self):
                super().__init__(1)

        class Battery:
            def charge(self): ...

        class Declined(Exception):
            def __init__(self): ...

        def refund(): ...

        def logged(function):
            return function
    """,
    "shop.py": """
        from pay import Battery, Card, Declined, Gateway, logged, refund as undo

        FIRST = Card()

        def exact(): Card().charge()
        def declared(gateway: Gateway): gateway.charge()
        def unknown(thing): thing.charge()
        def spelt(): return "charge"
        def stranger(battery: Battery): battery.charge()
        def other(): Battery().charge()
        def reads(card: Card): return card.gross
        def renamed(): undo()
        def pick(): return undo
        def through_result(): pick()()
        def calls_instance(): FIRST()

        def through_variable():
            action = undo
            action()

        def both(queue):
            queue.append(undo)
            undo()

        @logged
        def refuses():
            raise Declined
    """,
}


@pytest.fixture
def opened(repo):
    with ExitStack() as stack:

        def opened(files):
            repo.commit(files)
            return stack.enter_context(Project(repo.path)).workspace()

        yield opened


def test_each_way_to_a_method_has_its_certainty(opened):
    code = opened(PAYMENTS).code
    links = graph_of(code).links_to(code.symbol("pay.py", "Card.charge"), down_to=Certainty.CONCEIVABLE)
    assert {link.source.name: (link.certainty, link.basis) for link in links} == {
        "exact": (Certainty.CERTAIN, Basis.RESOLVED),
        "declared": (Certainty.LIKELY, Basis.OVERRIDE),
        "unknown": (Certainty.LIKELY, Basis.UNKNOWN_RECEIVER),
        "spelt": (Certainty.POSSIBLE, Basis.STRING),
        "stranger": (Certainty.CONCEIVABLE, Basis.DUCK_TYPING),
    }


@pytest.mark.parametrize(
    ("function", "certain", "likely"),
    [
        ("refund", {"renamed", "through_variable", "both"}, {"through_result"}),
        ("Gateway.gross", {"reads"}, set()),
        ("Gateway.__init__", {"FIRST", "exact", "Gateway.free", "Voucher.__init__"}, set()),
        ("Gateway.__call__", set(), {"calls_instance"}),
        ("Declined.__init__", {"refuses"}, set()),
        ("logged", {"refuses"}, set()),
    ],
)
def test_both_ends_give_the_same_certain_callers(opened, function, certain, likely):
    workspace = opened(PAYMENTS)
    address = f"pay.py::{function}"
    edges = [edge for edge in graph(workspace).edges if edge.target == address and edge.kind == "call"]
    forwards = {edge.source.partition("::")[2]: edge.certain for edge in edges}
    assert forwards == dict.fromkeys(certain, True) | dict.fromkeys(likely, False)
    callers = impact(workspace, address).callers
    assert {each.symbol for each in callers if each.certain and each.kind == "call"} == certain


def test_impact_graph_and_a_review_agree_on_our_own_source(repo):
    package = Path(moss_review.__file__).parent
    own = [file for folder in ("model", "index", "resolve", "graph") for file in (package / folder).rglob("*.py")]
    files = {str(file.relative_to(package.parent)): file.read_text() for file in [package / "__init__.py", *own]}
    repo.commit(files | PAYMENTS)
    result = subprocess.run([sys.executable, AGREEMENT, repo.path], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    described, functions, callers, differing = map(int, re.findall(r"(\d+) (?:functions|certain)", result.stdout))
    assert min(described, functions, callers) > 200
    assert differing == 0


class Pages(Framework):
    """`show("cart.page")` shows a page, and a line `run checkout` in it runs what `@action("checkout")` marks."""

    def declares(self, file):
        if file.path.endswith(".page"):
            yield Declaration(Key("page", file.path), Place.of(file.module), file.module)
        for _, call, name in self._calls(file, "action"):
            yield Declaration(Key("action", name), Place.at(file, call), file.symbol_at(call.line))

    def links(self, file):
        for index, _, name in self._calls(file, "show"):
            yield link_at(file, index, Key("page", name), LinkKind.CALL)
        for number, line in enumerate(self.code.lines(file.path), 1):
            command, _, name = line.partition(" ")
            place = Place(file.path, number, number)
            if command == "run":
                yield Link(file.module, Key("action", name), LinkKind.CALL, Certainty.CERTAIN, place)
            elif command == "shout":
                function = self.code.symbol("helpers.py", f"_{name.lower()}")
                yield Link(file.module, function, LinkKind.CALL, Certainty.CERTAIN, place)

    def words(self, target):
        return [target.name] if isinstance(target, Key) else [target.name.strip("_").upper()]

    def declaring_paths(self, key):
        return [key.name] if key.space == "page" else self.linking_paths(key)

    def _calls(self, file, name):
        calls = [(index, call) for index, call in file.calls() if file.name_of(call.target) == name]
        return [(index, call, file[call.arguments[0]].value) for index, call in calls]


SITE = {
    "views.py": """
        from pages import action, show

        def cart():
            return show("cart.page")

        @action("check-out")
        def pay(): ...
    """,
    "helpers.py": "def _total(): ...\n\ndef _spare(): ...\n",
    "cart.page": "run check-out\nshout TOTAL\n",
    "tests/test_views.py": "from views import cart\n\ndef test_cart():\n    assert cart()\n",
}


@pytest.fixture
def site(opened, monkeypatch):
    plug_in = ModuleType("pages")
    plug_in.USAGE, plug_in.FRAMEWORK = Usage("python", ("pages",), ("*.page",)), Pages
    known = registry._known() | {plug_in: plug_in.USAGE}
    monkeypatch.setattr(registry, "_known", lambda: known)
    return opened(SITE)


def test_a_link_to_a_key_leads_on_to_its_symbol(site):
    links, pay, key = graph_of(site.code), site.code.symbol("views.py", "pay"), Key("action", "check-out")
    assert links.declarations(key) == [pay]
    assert [link.place for link in links.links_to(key)] == [Place("cart.page", 1, 1)]
    (link,) = links.links_to(pay)
    assert (link.source.path, link.key, link.is_certain) == ("cart.page", key, True)
    assert link in links.links_from(link.source)


@pytest.mark.parametrize("function", ["pay", "_total"])
def test_a_taught_link_shows_in_impact_and_carries_reach(site, function):
    answer = impact(site, function)
    assert [(each.path, each.certain) for each in answer.callers] == [("cart.page", True)]
    assert (answer.verdict, [test.symbol for test in answer.tests]) == ("tested", ["test_cart"])
    assert ("cart.page::<module>", f"{answer.path}::{function}") in [(e.source, e.target) for e in graph(site).edges]


def test_a_taught_link_keeps_code_alive(site):
    assert [each.symbol for each in dead(site).dead] == ["_spare"]


def test_a_budget_counts_the_files_of_taught_links(site):
    search = graph_of(site.code).links_to(site.code.symbol("helpers.py", "_total"), Budget(1))
    assert (list(search), search.complete) == ([], False)


def test_a_name_is_found_inside_strings_keywords_and_lookups(opened):
    forms = ["find(author__nickname=1)", "find(nickname__in=1)", "find('a:nickname-b')", "find('a.nickname.c')"]
    forms += ["find(nickname=1)", "find({'nickname': 1})", "find('-author__nickname__lower')"]
    holding = {f"holds_{number}.py": form for number, form in enumerate(forms)}
    code = opened(holding | {"near.py": "find(old_nickname=1, __nickname__='nicknames')"}).code
    assert code.containing("nickname") == sorted(holding)
    assert code.containing("author__nickname") == ["holds_0.py"]
    assert code.source("near.py").spelling("nickname") == []
    for file in code.load(holding):
        assert [type(file[expr]) for expr in file.spelling("nickname")] in ([Call], [Text])


@pytest.mark.parametrize(
    ("path", "source", "keys"),
    [
        ("a.py", "x = {'a': 1, **rest, name: 2, 'b': 3}", ["a", None, None, "b"]),
        ("a.js", "f({a: 1, ...rest, [name]: 2, 'b': 3, /* c */ d, e() {}})", ["a", None, None, "b", "d", "e"]),
    ],
)
def test_a_literal_mapping_keeps_its_keys(opened, path, source, keys):
    file = opened({path: source}).code.source(path)
    ((_, mapping),) = file.each(Collection, file.module.expressions)
    assert [getattr(file[key], "value", None) for key in mapping.keys] == keys
    assert len(mapping.items) == len(keys)
    assert file.spelling("a") == mapping.keys[:1]


def test_a_spent_budget_loses_answers_and_changes_none(repo, monkeypatch):
    """Eight callers of 180 kB each are more than a review reads. Only the last of them has a test."""
    padding = f"# {'filler ' * 140}\n" * 180
    users = {
        f"use_{n:02}.py": f"from fees import fee\n\ndef use_{n:02}():\n    return fee()\n{padding}" for n in range(8)
    }
    test = "from use_07 import use_07\n\ndef test_it():\n    assert use_07()\n"
    repo.commit(users | {"fees.py": "def fee():\n    return 1\n", "tests/test_it.py": test})
    repo.commit({"fees.py": "def fee():\n    return 2\n"})
    refused, admits = set(), Budget.admits

    def watched(budget, path, size):
        is_admitted = admits(budget, path, size)
        refused.update([] if is_admitted else [path])
        return is_admitted

    def review():
        with Project(repo.path) as project:
            report = project.review(base="HEAD~", head="HEAD", only=["untested-change", "callers", "dead-code"])
        assert report.errors == []
        return report.findings, report.changes

    monkeypatch.setattr(Budget, "admits", watched)
    cold, warm = review(), review()
    assert refused
    monkeypatch.setattr(Snapshot, "containing", every_file_with_word)
    assert cold == warm == review()

    monkeypatch.setattr(Budget, "admits", lambda budget, path, size: budget.paid.add(path) or True)
    (findings, (change,)), (all_findings, (in_full,)) = cold, review()
    assert change.verdict in ("unknown", in_full.verdict)
    assert in_full.verdict != "untested"
    assert 0 < len(change.callers) < len(in_full.callers)
    assert change.callers == in_full.callers[: len(change.callers)]
    assert {each.fingerprint for each in findings} <= {each.fingerprint for each in all_findings}


def every_file_with_word(snapshot, word):
    return sorted(path for path in snapshot.paths if whole_word(word).search(snapshot.text(path)))
