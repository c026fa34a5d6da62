import json
import subprocess
import sys

import pytest

from moss_review.api import Project
from moss_review.queries import tests as query
from support.repository import ScratchRepository

PROJECT = {
    "pytest.ini": "[pytest]\naddopts = --doctest-modules\npythonpath = . tests\n",
    "shop.py": '''
        def seed(): return 1
        def reset(): return 2
        def by_price(item): return item
        def cheapest(items): return min(items, key=by_price)
        def parse(text): return int(text)
        def prepare(): return 3
        def lonely(): return 4

        def double(number):
            """
            >>> double(2)
            4
            """
            return number * 2

        class Store:
            def size(self): raise NotImplementedError
            def __enter__(self): return self
            def __exit__(self, *error): return None
            def __repr__(self): return "store"

        class Memory(Store):
            def size(self): return 0
        ''',
    "tests/conftest.py": """
        import pytest
        import shop

        @pytest.fixture
        def seeded(): return shop.seed()

        @pytest.fixture
        def store(seeded): return shop.Memory()
        """,
    "tests/contract.py": """
        class Contract:
            def test_size(self):
                assert self.make().size() == 0
        """,
    "tests/test_shop.py": """
        import unittest
        import pytest
        import shop
        from contract import Contract
        from shop import cheapest as least

        def test_with(store):
            with store:
                pass

        def test_least(): assert least([2, 1]) == 1

        @pytest.mark.parametrize("read", [shop.parse])
        def test_read(read): assert read("1") == 1

        class TestMemory(Contract):
            def make(self): return shop.Memory()

        class Legacy(unittest.TestCase):
            def setUp(self): shop.prepare()
            def test_nothing(self): pass
        """,
    "tests/inner/conftest.py": """
        import pytest
        import shop

        @pytest.fixture(autouse=True)
        def clean(): shop.reset()
        """,
    "tests/inner/test_inner.py": "def test_inner(): pass\n",
}
REACHED = {
    "seed": "tests/test_shop.py::test_with",
    "reset": "tests/inner/test_inner.py::test_inner",
    "by_price": "tests/test_shop.py::test_least",
    "parse": "tests/test_shop.py::test_read",
    "prepare": "tests/test_shop.py::Legacy::test_nothing",
    "double": "shop.py::shop.double",
    "Store.__enter__": "tests/test_shop.py::test_with",
    "Memory.size": "tests/test_shop.py::TestMemory::test_size",
}
DJANGO = {
    "manage.py": "",
    "shop/__init__.py": "",
    "shop/views.py": """
        from django.views import View

        def basket(request): return 1
        def export(request): return 2

        class Order(View):
            def get(self, request, number): return 3
        """,
    "shop/urls.py": """
        from django.urls import path
        from . import views

        urlpatterns = [
            path("basket/", views.basket, name="my-basket"),
            path("export/", views.export),
            path("orders/<int:number>/", views.Order.as_view()),
        ]
        """,
    "shop/management/commands/restock.py": """
        from django.core.management import BaseCommand

        class Command(BaseCommand):
            def handle(self): return 4
        """,
    "shop/tests.py": """
        from django.core.management import call_command
        from django.test import TestCase
        from django.urls import reverse

        class Pages(TestCase):
            def test_first(self):
                self.client.get(reverse("shop:my-basket"))

            def test_second(self):
                self.client.get(f"/orders/{self.number}/")

            def test_third(self):
                call_command("restock")
        """,
}


def ask(repo, symbol="", **options):
    with Project(repo.path) as project:
        answer = query.tests(project.workspace(), symbol, **options)
    return answer.verdict, [test.id for test in answer.tests]


@pytest.fixture
def shop(repo: ScratchRepository):
    repo.commit(PROJECT)
    return repo


@pytest.mark.parametrize("symbol", REACHED)
def test_the_test_that_runs_a_function_comes_first(shop, symbol):
    verdict, tests = ask(shop, f"shop.py::{symbol}")
    assert (verdict, tests[0]) == ("tested", REACHED[symbol])


@pytest.mark.parametrize(
    ("symbol", "verdict"), [("lonely", "untested"), ("Store.size", "untested"), ("Store.__repr__", "unknown")]
)
def test_no_path_is_untested_and_a_possible_one_unknown(shop, symbol, verdict):
    assert ask(shop, f"shop.py::{symbol}")[0] == verdict


def test_pytest_takes_the_names(shop):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *sorted(set(REACHED.values()))]
    done = subprocess.run(command, cwd=shop.path, capture_output=True, text=True)
    assert f"{len(set(REACHED.values()))} passed" in done.stdout


def test_with_no_symbol_it_answers_for_the_change(shop):
    shop.write({"shop.py": PROJECT["shop.py"].replace("int(text)", "int(text, 10)").replace("return 4", "return 5")})
    assert shop.run("tests").stdout.split() == [REACHED["parse"]]
    assert json.loads(shop.run("tests", "--format", "json").stdout)["untested"] == ["shop.py::lonely"]
    changes = {each["symbol"]: each for each in json.loads(shop.run("--format", "json").stdout)["changes"]}
    assert (changes["parse"]["tests"], changes["parse"]["risk"]) == ([REACHED["parse"]], "low")
    assert (changes["lonely"]["verdict"], changes["lonely"]["risk"]) == ("untested", "high")


def test_routes_and_commands_are_followed(repo):
    repo.commit(DJANGO)
    assert ask(repo, "views.basket") == ("tested", ["shop/tests.py::Pages::test_first"])
    assert ask(repo, "Order.get")[0] == "tested"
    assert ask(repo, "Order.get")[1][0] == "shop/tests.py::Pages::test_second"
    assert ask(repo, "Command.handle")[1][0] == "shop/tests.py::Pages::test_third"
    assert ask(repo, "views.export") == ("untested", [])


@pytest.mark.parametrize(
    ("modifier", "use", "verdict"),
    [
        ("public", "rights.renewLease()", "tested"),
        ("public", "[rights.renewLease]", "unknown"),
        ("private", "rights.renewLease()", "unknown"),
    ],
)
def test_a_namesake_shows_a_test_only_if_it_could_be_a_call_of_the_method(repo, modifier, use, verdict):
    repo.commit(
        {
            "dialog.ts": f"export class Dialog {{ {modifier} renewLease() {{ return 1; }} }}",
            "server.ts": f"export function allowed(rights) {{ return {use}; }}",
            "dialog.spec.ts": "import { Dialog } from './dialog';\nit('opens', () => { new Dialog(); });",
            "server.spec.ts": "import { allowed } from './server';\nit('allows', () => { allowed(load()); });",
        }
    )
    assert ask(repo, "Dialog.renewLease")[0] == verdict
