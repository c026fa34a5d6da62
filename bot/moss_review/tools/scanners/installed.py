"""The scanners that every review runs."""

from collections.abc import Mapping

from moss_review.model.scanning import ResultCache, Scanner
from moss_review.tools.scanners.bandit import Bandit
from moss_review.tools.scanners.semgrep import Semgrep


def installed_scanners(cache: ResultCache, team_rules: Mapping[str, bytes]) -> list[Scanner]:
    """`team_rules` maps the name of each file of semgrep rules to its content. Nothing is started yet."""
    return [Bandit(cache), Semgrep(cache, team_rules)]
