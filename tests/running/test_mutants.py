import ast
import textwrap

import pytest

from moss_review.api import Project, review
from moss_review.change.mutation import mutants
from moss_review.frameworks.support.reporting import reporting_calls

SHOP = """
    import logging

    def discount(total):
        logging.getLogger(__name__).info("asked for %s", total)
        if total >= 100:
            return 10
        return 0

    def shipping(weight):
        if weight > 5:
            return 7
        return 3
"""
TESTS = """
    from shop import discount, shipping

    def test_discount():
        assert (discount(200), discount(1)) == (10, 0)

    def test_shipping():
        assert (shipping(5), shipping(6)) == (3, 7)
"""


def mutate(repo):
    report = review(repo.path, mutate=True, only=["surviving-mutant"])
    assert report.errors == []
    return report


def test_only_the_function_with_a_gap_in_its_tests_gets_a_finding(repo):
    repo.commit()
    repo.write({"shop.py": SHOP, "test_shop.py": TESTS})
    report = mutate(repo)
    assert [(each.symbol, each.line, each.message) for each in report.findings] == [
        ("discount", 5, "Tests still pass if `>=` becomes `>` here.")
    ]
    assert not report.skipped


def test_a_test_that_sees_only_a_shared_fixtures_result_still_kills(repo):
    tests = """
        import pytest, shop

        @pytest.fixture(scope="session")
        def answer():
            return shop.answer()

        def test_first(answer): pass
        def test_second(answer): assert answer == 42
    """
    repo.commit()
    repo.write({"shop.py": "def answer():\n    return 42\n", "test_shop.py": tests})
    assert not mutate(repo).findings


def test_what_the_time_budget_left_is_listed(repo):
    repo.commit({".moss-review.toml": "mutation-seconds = 1"})
    slow = TESTS.replace("assert", "__import__('time').sleep(1); assert")
    repo.write({"shop.py": SHOP, "test_shop.py": slow.partition("    def test_shipping")[0]})
    report = mutate(repo)
    assert not report.findings
    assert report.skipped[0].reason.startswith("4 mutants of `discount`: the time budget of 1 second")


def test_nothing_is_concluded_from_tests_that_fail_as_it_is(repo):
    repo.commit()
    repo.write({"shop.py": SHOP, "test_shop.py": TESTS.replace("==", "!=")})
    report = mutate(repo)
    assert not report.findings
    assert "whose tests do not all pass" in report.skipped[0].reason


def wordings(repo, body, before="pass", changed=range(100)):
    functions = [f"def {name}(a, b):\n{textwrap.indent(text, '    ')}\n" for name, text in (("f", body), ("g", before))]
    repo.write({"it.py": "".join(functions).encode()})
    with Project(repo.path) as project:
        code = project.workspace().code
        new, old = (code.syntax(code.symbol("it.py", name)).body for name in "fg")
        reporting = reporting_calls(code, code.symbol("it.py", "f"))
    found = mutants(new, changed, old, reporting)
    for mutant in found:
        assert ast.dump(ast.parse(mutant.source)) != ast.dump(ast.parse(new.source))
    return [mutant.wording.replace("`", "") for mutant in found]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "if a < b:\n    raise E(a > b)",
            ["< becomes <=", "the condition a < b is negated", "raise E(a > b) is dropped"],
        ),
        ("x = 0 < a < b", ["< becomes <= in 0 < a < b"] * 2),
        ("x = 1 if a is not None else 2", ["is not becomes is"]),
        ("x = [c for c in a if(c.ok)]", ["the condition c.ok is negated"]),
        ("x = 1\nx += a\na.b = x\n(a.save())", ["x += a is dropped", "a.b = x is dropped", "a.save() is dropped"]),
        ("return(True)", ["False is returned instead of True"]),
        ("return a, 'é'", ["None is returned instead of a, 'é'"]),
        ("while True:\n    break\nreturn []", []),
        ("if a > b:\n    self.log.debug(a == b)\nelse:\n    print(a)\nwarnings.warn(a)\nassert a > b", []),
        (
            "a.login()\na.catalog.add(b)\naudit_log.append(a)",
            ["a.login() is dropped", "a.catalog.add(b) is dropped", "audit_log.append(a) is dropped"],
        ),
        ("import logging\naudit = logging.getLogger()\naudit.info(a)\nb.info(a)", ["b.info(a) is dropped"]),
        ("from time import sleep as pause\nif a:\n    pause(b)", []),
        ("if sys.version_info >= (3, 12):\n    x = 1", []),
        ("a.go()  # pragma: no mutate\na._cache[b] = 1", []),
        ("x = a if a > b else b", ["the condition a > b is negated"]),
        ("if a > b:\n    a = b", ["the condition a > b is negated", "a = b is dropped"]),
    ],
)
def test_operators(repo, body, expected):
    assert wordings(repo, body) == expected


def test_a_boundary_is_spared_only_where_both_sides_agree(repo):
    assert "> becomes >=" not in wordings(repo, "if a > b:\n    return b\nreturn a")
    assert "> becomes >=" in wordings(repo, "if a > b:\n    return b\nreturn 0")
    assert "> becomes >=" not in wordings(repo, "if a == 1:\n    a.go()\nelif a > 1:\n    b.go()")
    assert "> becomes >=" not in wordings(repo, "if a == 1:\n    return\nif a > 1:\n    b.go()")
    assert "> becomes >=" in wordings(repo, "if a == 1:\n    a.go()\nif a > 1:\n    b.go()")


def test_only_changed_code_is_mutated(repo):
    assert wordings(repo, "a.one()\na.two()", changed={3}) == ["a.two() is dropped"]
    assert wordings(repo, "if a:\n    a.go()", before="a.go()") == ["the condition a is negated"]
