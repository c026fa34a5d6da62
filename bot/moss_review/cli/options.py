"""The options that every command which reviews takes."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from moss_review.api import Project, Report, ReviewOptions
from moss_review.cli.console import remark, wants_colour, write
from moss_review.model.report import FailOn
from moss_review.report.formats import FORMATS, render


def _names(text: str) -> list[str]:
    if not (names := text.replace(",", " ").split()):
        raise argparse.ArgumentTypeError("name at least one check or rule")
    return names


def add_cache_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache-dir", type=Path, metavar="DIR", help="where to keep the index (default: inside .git)")


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    for flag, meaning in (("--only", "run only these checks or rules"), ("--skip", "leave these out")):
        parser.add_argument(flag, type=_names, action="extend", default=[], metavar="NAME,...", help=meaning)


def add_review_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", choices=FORMATS, default="text", metavar="FORMAT", help=", ".join(FORMATS))
    add("--output", type=Path, metavar="FILE", help="write the report here")
    add(
        "--fail-on",
        choices=get_args(FailOn),
        default="critical",
        metavar="LEVEL",
        help="critical (default), warning, suggestion or never",
    )
    add_selection_options(parser)
    add(
        "--coverage",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="line coverage of head, as Cobertura, JaCoCo, LCOV or a Go profile; may be repeated",
    )
    add(
        "--sarif",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="fold in another tool's results",
    )
    add(
        "--sarif-base",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="the same tool's results for base; then all its new results count, in untouched files too",
    )
    add("--run-tests", action="store_true", help="run the tests that reach the change")
    add("--mutate", action="store_true", help="also see if they notice faults in the changed lines")
    add("--llm", action="store_true", help="add one pass of a language model")
    add_cache_option(parser)


def review_options(arguments: argparse.Namespace) -> ReviewOptions:
    return ReviewOptions(
        only=arguments.only,
        skip=arguments.skip,
        coverage=arguments.coverage,
        sarif=arguments.sarif,
        sarif_base=arguments.sarif_base,
        run_tests=arguments.run_tests,
        mutate=arguments.mutate,
        llm=arguments.llm,
    )


def open_project(arguments: argparse.Namespace) -> Project:
    return Project(cache_dir=arguments.cache_dir, remark=remark)


def write_report(report: Report, arguments: argparse.Namespace, templates: Mapping[str, str] | None) -> None:
    from moss_review.checks.rule import all_rules

    descriptions = {rule.name: rule.doc for rule in all_rules()} if arguments.format == "sarif" else None
    colour = arguments.output is None and wants_colour()
    write(
        render(report, arguments.format, colour=colour, templates=templates, descriptions=descriptions),
        arguments.output,
    )
    if arguments.output or arguments.format != "text":
        for error in report.errors:
            remark(f"error: {error}")
