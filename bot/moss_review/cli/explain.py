"""Says what a rule finds, why, and what it cannot see. With no name, lists the rules."""

import argparse

from moss_review.checks.rule import Rule, all_rules, rules_named
from moss_review.cli.console import write
from moss_review.languages.registry import FOR_ONE_LANGUAGE, SUFFIXES, supports


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule or a check")
    parser.add_argument("--format", choices=("text", "markdown", "json"), default="text")
    parser.add_argument("--languages", action="store_true", help="print the table of rules by language")


def run(arguments: argparse.Namespace) -> int:
    rules = rules_named(arguments.rule) if arguments.rule else all_rules()
    if arguments.languages:
        write(language_table())
    elif arguments.format == "json":
        import json

        pages = [{"rule": rule.name, "check": rule.check, "severity": rule.severity, "doc": rule.doc} for rule in rules]
        write(json.dumps({"rules": pages}))
    elif arguments.format == "markdown":
        write(manual(rules))
    elif arguments.rule:
        write("\n\n".join(f"{rule.name} ({rule.check}, {rule.level})\n\n{rule.doc}" for rule in rules))
    else:
        write("\n".join(f"{rule.check:<12}{rule.name:<20}{rule.level:<12}{_summary(rule)}" for rule in rules))
    return 0


def _summary(rule: Rule) -> str:
    return rule.doc.partition("\n")[0]


def manual(rules: list[Rule]) -> str:
    """The page `docs/rules.md`."""
    rows = [f"| {rule.check} | [`{rule.name}`](#{rule.name}) | {rule.level} | {_summary(rule)} |" for rule in rules]
    return "\n".join(
        [
            "# Rules\n",
            "Generated from the rules by `moss-review explain --format markdown`.\n",
            "**Critical**: we can show that it fails or is exploitable.",
            "**Warning**: a reviewer would ask for a change.",
            "**Suggestion**: worth a glance. Only what the change caused is reported, wherever it lands.",
            "A rule that is **off** runs when [`levels`](settings.md) or `--only` names it or its check.\n",
            "| Check | Rule | Usual level | Finds |\n|---|---|---|---|",
            *rows,
            *(f"\n## {rule.name}\n\n{rule.doc}" for rule in rules),
        ]
    )


def language_table() -> str:
    """The table in `docs/languages.md`. Languages that support the same rules share a column."""
    rules = all_rules()
    columns: dict[tuple[bool, ...], list[str]] = {}
    for language in dict.fromkeys(SUFFIXES.values()):
        marks = tuple(
            supports(language, (rule.check, rule.name)) and FOR_ONE_LANGUAGE.get(rule.name, language) == language
            for rule in rules
        )
        columns.setdefault(marks, []).append(language.rpartition(".")[2])
    rows = [["Check", "Rule", *map(", ".join, columns.values())], ["---"] * (len(columns) + 2)]
    rows += [
        [rule.check, f"`{rule.name}`", *("yes" if marks[row] else "" for marks in columns)]
        for row, rule in enumerate(rules)
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
