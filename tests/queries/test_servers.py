"""`batch` and `mcp`, as real processes."""

import json
import os
import shlex
import subprocess

import anyio
from hypothesis import given
from hypothesis import strategies as st
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from moss_review.cli.batch import reply, split_pipeline
from moss_review.queries.support.budget import BYTES_PER_TOKEN
from moss_review.queries.support.declaration import query_names
from support.repository import MOSS_REVIEW

CALLS = {
    "search": {"query": "payment", "limit": 3},
    "impact": {"symbol": "charge", "depth": 2, "tokens": None},
    "show": {"symbol": "charge"},
    "tests": {"symbol": "charge"},
    "task": {"description": "refund a payment", "tokens": 1000},
    "onboard": {"concept": "payment"},
    "drift": {"ref": "HEAD"},
}


@given(st.lists(st.lists(st.text("ab |'\"\\#", max_size=5), min_size=1, max_size=3), min_size=1, max_size=3))
def test_a_quoted_pipe_is_only_a_character(stages):
    assert split_pipeline("|".join(map(shlex.join, stages))) == stages


def test_each_line_gets_one_line_and_errors_do_not_stop_it(shop):
    lines = ["\ufeffshow charge\r", "serch x", 'search "open', "impact nothing", "show --help", "show charge |", "dead"]
    result = shop.run("batch", stdin="\n".join([*lines, "", "# a comment"]))
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 0
    assert ["error" in answer for answer in answers] == [False, True, True, True, True, True, False]
    assert "Did you mean `search`" in answers[1]["error"]


def test_a_pipeline_feeds_symbols_on(project):
    answer = json.loads(reply(project, 'search "round_cents" --limit 1 | impact | show'))
    assert [each["input"] for each in answer["results"]] == ["shop/billing.py::charge"]
    assert answer["results"][0]["source"].startswith("def charge")


def test_the_tokens_of_a_pipeline_are_for_its_whole_line(project):
    line = reply(project, "search cents | show --tokens 300")
    assert len(line) < 300 * BYTES_PER_TOKEN
    assert json.loads(line)["results"]
    assert json.loads(line)["left_out"]


def test_batch_answers_at_once_and_sees_edits(shop):
    pipe = subprocess.PIPE
    with subprocess.Popen([MOSS_REVIEW, "batch"], cwd=shop.path, stdin=pipe, stdout=pipe, text=True) as batch:

        def callers():
            print("impact round_cents", file=batch.stdin, flush=True)
            return {each["symbol"] for each in json.loads(batch.stdout.readline())["callers"]}

        assert callers() == {"charge"}
        shop.write({"tip.py": "from shop.money import round_cents\n\ndef tip():\n    round_cents(1)\n"})
        assert callers() == {"charge", "tip"}


def test_a_real_client_calls_every_tool(shop):
    async def talk():
        server = StdioServerParameters(command=MOSS_REVIEW, args=["mcp"], cwd=shop.path, env=dict(os.environ))
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            tools = {tool.name: tool for tool in (await session.list_tools()).tools}
            assert set(tools) == {*query_names(), "review"}
            assert tools["search"].inputSchema["required"] == ["query"]
            for name in tools:
                result = await session.call_tool(name, CALLS.get(name, {}))
                assert not result.isError, result.content
                assert json.loads(result.content[0].text) == result.structuredContent

            for name, arguments in [("show", {}), ("show", {"symbol": "nothing"}), ("review", {"bas": "x"}), ("x", {})]:
                result = await session.call_tool(name, arguments)
                assert result.isError
                assert "report this" not in result.content[0].text

            net = shop.path / "shop/net.py"
            net.write_text(net.read_text().replace("(attempts):", "(attempts, pause):", 1))
            shown = await session.call_tool("show", {"symbol": "retryWithBackoff", "format": "text"})
            assert "(attempts, pause)" in shown.content[0].text
            for arguments in ({}, {"patch": shop.git("diff") + "\n"}):
                report = (await session.call_tool("review", {"only": "callers", **arguments})).structuredContent
                assert ("broken-call", "shop/orders.py") in [
                    (each["rule"], each["path"]) for each in report["findings"]
                ]

    anyio.run(talk)
