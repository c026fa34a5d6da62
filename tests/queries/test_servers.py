"""`batch` and `mcp`, as real processes."""

import gc
import json
import os
import shlex
import shutil
import subprocess
from contextlib import closing

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from moss_review.cli.batch import reply, split_pipeline
from moss_review.cli.session import TREES_BETWEEN_TIDYING, Session
from moss_review.model.symbols import SourceFile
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
    answer = json.loads(reply(project.workspace, 'search "round_cents" --limit 1 | impact | show'))
    assert [each["input"] for each in answer["results"]] == ["shop/billing.py::charge"]
    assert answer["results"][0]["source"].startswith("def charge")


def test_the_tokens_of_a_pipeline_are_for_its_whole_line(project):
    line = reply(project.workspace, "search cents | show --tokens 300")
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


@pytest.mark.parametrize("loss", ["worker", "folder", "file"])
def test_a_session_recovers(shop, loss):
    with closing(Session(shop.path, None)) as session:
        shop.write({"tip.py": f"def tip():\n    return 1  # {loss}\n"})
        assert "return 1" in reply(session.workspace, "show tip")
        project = session.project()
        if loss == "worker":
            project.index.pool._idle[-1].process.kill()
        elif loss == "folder":
            shutil.rmtree(project.repository.scratch.folder)
        else:
            (project.repository.scratch.objects / "info/alternates").unlink()
        shop.write({"tip.py": f"def tip():\n    return {loss!r}\n"})
        assert f"return {loss!r}" in reply(session.workspace, "show tip")


def test_a_session_keeps_nothing_of_old_edits(shop):
    with closing(Session(shop.path, None)) as session:
        counts = []
        for edit in range(2 * TREES_BETWEEN_TIDYING):
            shop.write({"tip.py": f"def tip():\n    return {edit}\n"})
            assert f"return {edit}" in reply(session.workspace, "show tip")
            if (edit + 1) % TREES_BETWEEN_TIDYING == 0:
                files = sum(type(each) is SourceFile for each in gc.get_objects())
                counts.append(files + len(session.project().index._loaded))
        assert 0 < counts[1] <= counts[0]


def converse(folder, options, *calls):
    """The results of some calls, by hand, since the real client hides how the server ends."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipe = subprocess.PIPE
    with subprocess.Popen([MOSS_REVIEW, "mcp", *options], cwd=folder, stdin=pipe, stdout=pipe, text=True) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        send(id=0, method="initialize", params=hello)
        send(method="notifications/initialized")
        results = [send(id=1, method="tools/call", params={"name": name, "arguments": given}) for name, given in calls]
        # It leaves with a call under way.
        last = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "dead"}}
        print(json.dumps(last), file=server.stdin, flush=True)
        server.stdout.close()
    assert server.returncode == 0
    return results


def test_mcp_starts_outside_a_repository_and_names_the_remedy():
    (result,) = converse("/", [], ("show", {"symbol": "charge"}))
    assert result["isError"]
    assert "--repo" in result["content"][0]["text"]


def test_mcp_serves_the_repository_that_it_is_given_and_bounds_its_answers(repo):
    callers = "".join(f"def use_{number}():\n    charge({number})\n" for number in range(100))
    repo.commit({"billing.py": "def charge(a): ...\n", "shop.py": f"from billing import charge\n{callers}"})
    repo.write({"billing.py": "def charge(a, b): ...\n"})
    review = {"only": "broken-call"}
    calls = [("review", review), ("review", review | {"format": "text"}), ("impact", {"symbol": "charge"})]
    results = converse("/", ["--repo", str(repo.path), "--tokens", "1000"], *calls, ("graph", {}))
    assert [result["isError"] for result in results] == [False] * 4
    assert all(len(result["content"][0]["text"]) <= 1000 * BYTES_PER_TOKEN for result in results)
    report = results[0]["structuredContent"]
    assert report["findings"]
    assert len(report["findings"]) + report["cut"]["findings"] == 100
    assert "100 critical" in results[1]["content"][0]["text"]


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
