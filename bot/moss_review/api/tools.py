"""Makes the tools that a review's options ask for. Each is imported only then."""

from contextlib import ExitStack, closing
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from moss_review.api.options import ReviewOptions, read_input
from moss_review.api.settings import read_team_rules
from moss_review.git.repository import Repository
from moss_review.index.snapshot import Snapshot
from moss_review.index.store import Store
from moss_review.model.diff import Diff
from moss_review.model.settings import Settings
from moss_review.model.tools import Tools
from moss_review.tools.scanners.installed import installed_scanners

if TYPE_CHECKING:
    from moss_review.model.embedding import Embedder


def basic_tools(repository: Repository, store: Store, settings: Settings) -> Tools:
    @cache
    def embedder() -> "Embedder":
        from moss_review.tools.embedding.embedder import open_embedder

        return open_embedder(store, settings.embedding_model, repository.root)

    return Tools(embedder=embedder)


def review_tools(
    stack: ExitStack, repository: Repository, diff: Diff, trusted: Snapshot, settings: Settings, options: ReviewOptions
) -> Tools:
    store = trusted.index.store
    scanners = installed_scanners(store, read_team_rules(trusted, settings))
    tools = replace(
        basic_tools(repository, store, settings), scanners=[stack.enter_context(closing(each)) for each in scanners]
    )
    for path in options.get("sarif", ()):
        from moss_review.tools.scanners.sarif import read_sarif

        alerts = read_sarif(read_input(path, "SARIF file"), str(path), repository.root)
        tools = replace(tools, imported_alerts=[*tools.imported_alerts, *alerts])
    if measured := options.get("coverage"):
        from moss_review.tools.coverage import read_coverage

        content = read_input(measured, "coverage file")
        tools = replace(tools, coverage=read_coverage(content, str(measured), diff.head.files))
    if options.get("run_tests") or options.get("mutate"):
        from moss_review.tools.runner.scratch import open_runner

        runner = stack.enter_context(closing(open_runner(repository, diff, settings)))
        tools = replace(tools, runner=runner, mutate=bool(options.get("mutate")))
    if options.get("llm"):
        from moss_review.tools.llm.client import model_from_environment

        tools = replace(tools, language_model=model_from_environment())
    return tools
