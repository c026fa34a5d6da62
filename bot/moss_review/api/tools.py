"""Makes the tools that a review's options ask for. Each is imported only then."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from moss_review.api.options import ReviewOptions, read_input
from moss_review.api.settings import read_team_rules
from moss_review.git.repository import Repository
from moss_review.index.snapshot import Snapshot
from moss_review.index.store import Store
from moss_review.model.diff import Diff
from moss_review.model.errors import ReviewError
from moss_review.model.prose import code
from moss_review.model.report import Skipped
from moss_review.model.settings import Settings
from moss_review.model.tools import Tools
from moss_review.tools.checkers.ruff import Ruff
from moss_review.tools.checkers.ty import Ty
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
        basic_tools(repository, store, settings),
        scanners=[stack.enter_context(closing(each)) for each in scanners],
        checkers={each.name: stack.enter_context(closing(each)) for each in (Ruff(store), Ty(store))},
    )
    for path in options.get("sarif", ()):
        tools = _with_sarif(tools, path, repository.root, diff)
    if options.get("sarif_base") and not options.get("sarif"):
        raise ReviewError("`--sarif-base` is only compared with `--sarif`. Pass the tool's results for head too.")
    for path in options.get("sarif_base", ()):
        tools = _with_base_sarif(tools, path, repository.root, diff)
    measured = options.get("coverage") or ()
    for path in measured if isinstance(measured, Sequence) else [measured]:
        tools = _with_coverage(tools, path, repository.root, diff)
    if options.get("run_tests") or options.get("mutate"):
        from moss_review.tools.runner.scratch import open_runner

        runner = stack.enter_context(closing(open_runner(repository, diff, settings)))
        tools = replace(tools, runner=runner, mutate=bool(options.get("mutate")))
    if options.get("llm"):
        from moss_review.tools.llm.client import model_from_environment

        tools = replace(tools, language_model=model_from_environment())
    return tools


def _with_sarif(tools: Tools, path: Path, root: Path | None, diff: Diff) -> Tools:
    from moss_review.tools.placing import folder_of, place
    from moss_review.tools.scanners.sarif import read_sarif

    alerts = read_sarif(read_input(path, "SARIF file"), str(path), root)
    placement = place(((alert.path,) for alert in alerts), diff.head.files, folder_of(path, root))
    placed = [replace(alert, path=placement.paths[alert.path,]) for alert in alerts if (alert.path,) in placement.paths]
    unplaced = _unplaced(path, placement.doubtful, diff)
    if alerts and not placed and not placement.doubtful:
        reason = f"no file that {code(path.name)} has results for, such as {code(alerts[0].path)}, is in the repository"
        unplaced.append(Skipped("", reason, step="sarif"))
    return replace(
        tools, imported_alerts=[*tools.imported_alerts, *placed], unplaced_alerts=[*tools.unplaced_alerts, *unplaced]
    )


def _with_base_sarif(tools: Tools, path: Path, root: Path | None, diff: Diff) -> Tools:
    from moss_review.tools.placing import folder_of, place
    from moss_review.tools.scanners.sarif import read_by_tool

    known = dict(tools.base_alerts)
    for tool, alerts in read_by_tool(read_input(path, "SARIF file"), str(path), root).items():
        paths = place(((alert.path,) for alert in alerts), diff.base.files, folder_of(path, root)).paths
        placed = [replace(alert, path=paths[alert.path,]) for alert in alerts if (alert.path,) in paths]
        # Every old result would otherwise be blamed on the change.
        if alerts and not placed:
            raise ReviewError(
                f"No file that `{path}` has results for, such as {code(alerts[0].path)}, is in base. "
                "Run the tool at the top of a checkout of the merge base."
            )
        known[tool] = [*known.get(tool, ()), *placed]
    return replace(tools, base_alerts=known)


def _with_coverage(tools: Tools, path: Path, root: Path | None, diff: Diff) -> Tools:
    from moss_review.tools.coverage import read_coverage
    from moss_review.tools.placing import folder_of

    coverage = read_coverage(read_input(path, "coverage file"), str(path), diff.head.files, folder_of(path, root))
    if tools.coverage:
        for measured, lines in tools.coverage.lines.items():
            coverage.add(measured, lines)
    return replace(
        tools,
        coverage=coverage,
        unplaced_coverage=[*tools.unplaced_coverage, *_unplaced(path, coverage.doubtful, diff)],
    )


def _unplaced(report: Path, doubtful: set[str], diff: Diff) -> list[Skipped]:
    reason = (
        f"{code(report.name)} names a file like it, but not clearly this one, so that entry was not used: "
        "keep the report in the folder where its tool ran"
    )
    return [Skipped(file.path, reason) for file in diff.files if file.new_path in doubtful]
