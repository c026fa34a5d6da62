"""Makes the tools that a review's options ask for."""

from contextlib import ExitStack, closing

from moss_review.api.options import ReviewOptions, read_input
from moss_review.api.settings import read_team_rules
from moss_review.git.repository import Repository
from moss_review.index.snapshot import Snapshot
from moss_review.model.settings import Settings
from moss_review.model.tools import Tools
from moss_review.scanners.installed import installed_scanners


def open_tools(
    stack: ExitStack, repository: Repository, trusted: Snapshot, settings: Settings, options: ReviewOptions
) -> Tools:
    scanners = installed_scanners(trusted.index.store, read_team_rules(trusted, settings))
    alerts = []
    for path in options.get("sarif", ()):
        from moss_review.scanners.sarif import read_sarif

        alerts += read_sarif(read_input(path, "SARIF file"), str(path), repository.root)
    return Tools(
        scanners=[stack.enter_context(closing(scanner)) for scanner in scanners],
        imported_alerts=alerts,
    )
