"""Review the pull or merge request that this CI job belongs to, and post the result."""

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path

from moss_review.cli.console import remark, write
from moss_review.cli.main import explain
from moss_review.cli.options import add_review_options, open_project, review_options, write_report
from moss_review.cli.post import add_key_option
from moss_review.hosts.checkout import Checkout
from moss_review.hosts.current import current_job
from moss_review.hosts.github import runner
from moss_review.hosts.job import Job
from moss_review.hosts.publisher import Publisher
from moss_review.hosts.scope import narrowed
from moss_review.model.report import Report, Severity
from moss_review.report.formats import render


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_review_options(parser)
    add_key_option(parser)
    add = parser.add_argument
    add(
        "--paths",
        action="append",
        default=[],
        metavar="PATTERN",
        help="report only what concerns these files",
    )
    add("--report", type=Path, metavar="FILE", help="also save the JSON report, for `post`")
    add("--no-comment", action="store_true", help="give the verdict and post nothing")


def run(arguments: argparse.Namespace) -> int:
    job = current_job()
    report, templates = _review(job, arguments)
    if arguments.report:
        write(render(report, "json"), arguments.report)
    publisher = Publisher(job, report, arguments.key, templates)
    try:
        publisher.publish(read_only=arguments.no_comment)
    finally:
        # Even a job that is cancelled while it waits for the host leaves its review behind.
        write_report(publisher.standing, arguments, publisher.templates)
    if arguments.output:
        write(render(publisher.standing, "text"), None)
    if job.host != "gitlab":
        _tell_runner(publisher, arguments)
    for text in publisher.remarks:
        remark(text)
    for text in publisher.problems:
        if job.host != "gitlab":
            print(runner.warning(text), file=sys.stderr)
        else:
            remark(f"warning: {text}")
    return publisher.standing.exit_code(arguments.fail_on)


def _review(job: Job, arguments: argparse.Namespace) -> tuple[Report, Mapping[str, str]]:
    try:
        checkout = Checkout(Path())
        base, target = job.base_and_target(checkout)
        with open_project(arguments) as project:
            project.repository.partial.authorise(checkout.settings)
            options = review_options(arguments)
            options.update({"base": base, "head": job.head, "target": target, "is_merge_base": True})
            return narrowed(project.review(**options), tuple(arguments.paths)), project.last_templates
    except Exception as error:
        # Posted like any other, or the comment on an earlier push would stand as the verdict on this one.
        errors = [explain(error)]
        return Report(base="", head=job.head, complete=False, changes=[], findings=[], skipped=[], errors=errors), {}


def _tell_runner(publisher: Publisher, arguments: argparse.Namespace) -> None:
    report = publisher.standing
    runner.write_summary(publisher.summary(runner.SUMMARY_LIMIT))
    runner.write_outputs(
        {
            "critical": report.count(Severity.CRITICAL),
            "warnings": report.count(Severity.WARNING),
            "suggestions": report.count(Severity.SUGGESTION),
            "verdict": ("passed", "failed", "incomplete")[report.exit_code(arguments.fail_on)],
            "posted": str(publisher.posted).lower(),
            "report": arguments.report.resolve() if arguments.report else "",
        }
    )
    # Beside inline comments, annotations would say everything twice.
    if not publisher.posted and (arguments.output or arguments.format != "github"):
        # The runner reads both streams, and a program may be reading the report from the first.
        is_free = arguments.output or arguments.format == "text"
        print(render(report, "github"), end="", file=sys.stdout if is_free else sys.stderr)
