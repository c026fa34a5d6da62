import re
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.introduced import Occurrence, introduced, of_alert
from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.security._alerts import claim_of
from moss_review.checks.security._scans import touches_added_lines
from moss_review.model.claims import Claim
from moss_review.model.report import Severity
from moss_review.model.scanning import Alert


@rule("sarif", Severity.WARNING)
def sarif(review: Review) -> Iterator[Claim]:
    """Another tool, whose results were passed with `--sarif FILE`, objects to a line that the change wrote.

    The rule's name says which, as in `sarif/ruff/F401`. An error or a warning is a warning, and a note is a
    suggestion. A result is critical only if it comes with a data flow and a security severity of 9 or more.

    The file must have been made from head: its line numbers are taken as they are. With the same tool's results for
    base in `--sarif-base FILE`, every result that base lacked counts, in untouched files too, and no old one does.
    """
    review.skipped += review.tools.unplaced_alerts
    alerts, compared = review.tools.imported_alerts, review.tools.base_alerts
    on_new_lines = [alert for alert in alerts if alert.tool not in compared and touches_added_lines(review, alert)]
    for alert in (*on_new_lines, *_not_in_base(review, [alert for alert in alerts if alert.tool in compared])):
        yield claim_of(review, f"{alert.tool}/{alert.rule}", alert)


def _not_in_base(review: Review, new: list[Alert]) -> list[Alert]:
    old = [alert for alerts in review.tools.base_alerts.values() for alert in alerts]
    # Most results stand unchanged in untouched files. Striking those out first saves parsing every file with one.
    touched = {path for file in review.all_files for path in (file.old_path, file.new_path)}
    same = Counter(alert for alert in old if alert.path not in touched) & Counter(new)
    before, after = (list((Counter(side) - same).elements()) for side in (old, new))

    def occurrence(alert: Alert) -> Occurrence:
        # In an untouched file nothing was renamed, so other words mean another result. Numbers may be lines or counts.
        words = "" if alert.path in touched else re.sub(r"\d+", "", alert.message)
        return replace(of_alert(alert), kind=(alert.tool, alert.rule, words))

    return introduced(review, after, lambda paths: [alert for alert in before if alert.path in paths], occurrence)
