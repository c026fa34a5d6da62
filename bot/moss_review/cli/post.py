"""Post a saved JSON report on the pull request that this job belongs to."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from moss_review.api import Project
from moss_review.cli.console import remark
from moss_review.hosts.current import current_job
from moss_review.hosts.job import Job
from moss_review.hosts.markers import DEFAULT_KEY, KEY
from moss_review.hosts.publisher import Publisher
from moss_review.hosts.saved import read_report, without_fixes
from moss_review.model.errors import ReviewError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report", type=Path, metavar="REPORT", help="written by `ci --report` or `--format json`")
    add_key_option(parser)


def add_key_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--key", type=_key, default=DEFAULT_KEY, help="jobs with different keys keep separate comments")


def run(arguments: argparse.Namespace) -> int:
    """The verdict is that of the job which reviewed. This one fails only if it could not post."""
    report = read_report(arguments.report)
    job = current_job()
    if report.head != job.head:
        raise ReviewError(f"The report is not of this job's commit. Review with `--head {job.head}`.")
    publisher = Publisher(job, without_fixes(report) if job.relayed else report, arguments.key, _templates(job))
    publisher.publish()
    for text in publisher.remarks + publisher.problems:
        remark(text)
    return 2 if publisher.failed else 0


def _key(text: str) -> str:
    if not KEY.fullmatch(text):
        raise argparse.ArgumentTypeError("use up to 64 letters, digits and characters from `_./-`")
    return text


def _templates(job: Job) -> Mapping[str, str]:
    """A team's templates, if the job has a checkout of the branch that its own workflow came from."""
    if not job.trusted_commit or not Path(".git").exists():
        return {}
    try:
        with Project() as project:
            return project.templates(job.trusted_commit)
    except ReviewError as error:
        remark(f"The default templates were used. {error}")
        return {}
