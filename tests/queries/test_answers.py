import json

import pytest

from moss_review.api import ReviewError
from moss_review.cli.query import answer_in
from moss_review.queries.support.budget import BYTES_PER_TOKEN, printed_tokens
from moss_review.queries.support.declaration import Query


def names(places):
    return [each.symbol for each in places]


def test_impact_of_a_function(ask):
    answer = ask("impact", "charge")
    assert [(each.symbol, each.path, each.line, each.certain) for each in answer.callers] == [
        ("checkout", "shop/orders.py", 8, True)
    ]
    assert set(names(answer.callees)) == {"Gateway.send", "round_cents"}
    assert set(names(answer.types)) == {"Money", "Gateway"}
    assert {(each.symbol, each.shares) for each in answer.related} == {
        ("retryWithBackoff", "callers"),
        ("total", "types"),
    }
    assert (answer.verdict, names(answer.tests), answer.complete) == ("tested", ["test_checkout"], True)


def test_masking_leaves_the_keys_of_an_answer_alone(shop, project):
    shop.commit({"users.py": "def set_password(): ...\n\ndef sign_up():\n    set_password()\n"})
    [edge] = json.loads(answer_in("json", Query("graph"), project.workspace(), {"path": "users.py"}))["edges"]
    assert (edge["to"], edge["kind"]) == ("users.py::set_password", "call")


def test_impact_to_a_depth(ask):
    callers = ask("impact", "round_cents", depth=3).callers
    assert [(each.symbol, each.depth) for each in callers] == [
        ("charge", 1),
        ("checkout", 2),
        ("main", 3),
        ("test_checkout", 3),
    ]


def test_impact_of_a_type_and_of_a_method(ask):
    users = ask("impact", "Gateway").type_users
    assert {(each.symbol, each.kind) for each in users} == {("CardGateway", "inherits"), ("charge", "type")}
    assert names(ask("impact", "Gateway.send").overrides) == ["CardGateway.send"]
    override = ask("impact", "CardGateway.send")
    assert names(override.overridden) == ["Gateway.send"]
    assert [(each.symbol, each.certain) for each in override.callers] == [("charge", False)]


def test_impact_of_a_file_is_that_of_all_it_defines(ask):
    assert set(names(ask("impact", "shop/net.py").callers)) == {"checkout"}


def test_a_namesake_is_no_caller(ask, shop):
    shop.write({"battery.py": "def charge(): ...\n\ndef plug_in():\n    charge()\n"})
    assert names(ask("impact", "billing.charge").callers) == ["checkout"]
    with pytest.raises(ReviewError, match=r"battery\.py::charge\n.*billing\.py::charge"):
        ask("impact", "charge")


def test_impact_as_a_diagram(project):
    chart = answer_in("mermaid", Query("impact"), project.workspace(), {"symbol": "round_cents"})
    assert chart.startswith("flowchart LR")
    assert chart.index("charge") < chart.index("round_cents") < chart.index("n0 --> n1")


def test_show_a_symbol(ask):
    answer = ask("show", "charge")
    assert answer.source.startswith("def charge(")
    assert answer.source.endswith("(amount.cents))")
    assert [note.text for note in answer.notes] == ["The bank rejects a second attempt."]
    assert {each.signature for each in answer.types} == {"class Money:", "class Gateway:"}


def test_show_a_file(ask):
    answer = ask("show", "./shop/billing.py")
    assert (
        "14 def charge(amount: Money, gateway: Gateway):  -- Takes the payment from a credit card.\n" in answer.source
    )
    assert "return" not in answer.source
    assert (answer.skeleton, len(answer.notes)) == (True, 1)
    assert ask("show", "docs/notes.toml").source.startswith("[[note]]")
    with pytest.raises(ReviewError, match=r"Did you mean `shop/billing\.py`"):
        ask("show", "shop/biling.py")


def test_a_brief_has_every_part(ask):
    brief = ask("task", "Take the credit card payment in two steps")
    assert brief.symbols_to_change[0].symbol == "charge"
    assert "gateway.send(" in brief.code[0].source
    assert "round_cents" in names(brief.context)
    assert ("checkout", "charge") in [(each.symbol, each.uses) for each in brief.impact]
    assert brief.tests == ["tests/test_orders.py::test_checkout"]
    assert (brief.placement[0].path, brief.placement[0].test_file) == ("shop/billing.py", "tests/test_orders.py")
    assert [note.sentiment for note in brief.notes] == [-1]


def test_a_brief_asks_for_the_tests_that_are_missing(ask):
    assert "_refund" in names(ask("task", "refund the customer").untested)


def test_a_long_function_is_cut_to_what_the_task_is_about(ask, shop):
    steps = [f"    step_{number} = {number}" for number in range(400)]
    steps[300] = "    zebra = stripes()"
    shop.write({"long.py": "\n".join(["def pipeline():", *steps])})
    brief = ask("task", "count the zebra stripes", tokens=1000)
    assert not brief.code[0].whole
    assert brief.code[0].source.startswith("def pipeline():")
    assert "zebra = stripes()" in brief.code[0].source
    assert 500 < printed_tokens(brief.code) < 650, "the code takes its half, and what the overview left"
    assert brief.placement


def test_onboarding_starts_at_the_top(ask):
    steps = [(each.role, each.symbol) for each in ask("onboard", "completing an order").steps]
    assert steps[0] == ("entry", "checkout")
    assert {("callee", "charge"), ("type", "Money"), ("caller", "main"), ("test", "test_checkout")} <= set(steps)


def test_health(ask, shop):
    shop.write({"docs/notes.toml": '[[note]]\ntext = "Slow."\nmentions = ["charge", "vanished"]\n', "big.py": b"\0"})
    answer = ask("health")
    assert "charge" in names(answer.hot_spots)
    assert "_refund" in names(answer.untested_hot_spots)
    assert "charge" not in names(answer.untested_hot_spots)
    assert [note.gone for note in answer.stale_notes] == [["vanished"]]
    assert [each.path for each in answer.skipped] == ["big.py"]


@pytest.mark.parametrize("format", ["text", "json"])
@pytest.mark.parametrize("name", ["search", "impact", "show", "task", "onboard"])
def test_the_tokens_are_never_exceeded(project, shop, name, format):
    body = "".join(f"    odd('中文 \x1b \u200b ##[x] \\\\ \"{number}\"')\n" for number in range(60))
    users = "".join(f"def odd_user_{number}():\n    odd()\n" for number in range(30))
    shop.write({"odd.py": f"def odd():\n{body}{users}"})
    query, workspace, sizes = Query(name), project.workspace(), set()
    for tokens in (1, 20, 60, 100, 150, 333, 700, 2000):
        try:
            printed = answer_in(format, query, workspace, {query.parameters[0].name: "odd", "tokens": tokens})
        except ReviewError as error:
            assert tokens < 100 and "Raise `--tokens`" in str(error)
        else:
            assert len(printed.encode()) + 1 <= tokens * BYTES_PER_TOKEN
            sizes.add(len(printed))
    assert len(sizes) > 3


def test_of_two_that_fit_alike_a_brief_prefers_the_one_lately_edited(ask, shop):
    source = "def parse_{}(text):\n    return text.split('{}')\n"
    shop.commit({"one.py": source.format("left", ","), "two.py": source.format("right", ",")})
    shop.commit()
    shop.commit()
    for path, name in (("two.py", "right"), ("one.py", "left")):
        shop.write({path: source.format(name, ";")})
        assert ask("task", "split the text").symbols_to_change[0].path == path
        shop.git("checkout", "--quiet", path)


def test_a_suite_titled_after_a_function_does_not_make_its_name_ambiguous(ask, shop):
    shop.write(
        {"mix.js": "export function mix() {}\n", "mix.test.js": "describe('mix', () => { it('a', () => {}) })\n"}
    )
    assert ask("show", "mix").path == "mix.js"
