"""Links `process.env.NAME` to the `.env` files that list it, and to the `env` of Next's configuration.

A deployment may set a name that no file lists, so most reads are only possible links, which count after a rename.
"""

import re
from collections.abc import Iterator
from posixpath import basename

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.configuration import entries_of, settings_named
from moss_review.frameworks.support.keys import Declaration, Space, link_at
from moss_review.model.facts import ExprId, Member, Role
from moss_review.model.links import Certainty, Key, Link, Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol

VARIABLES = Space("env", "environment variable", raises=False, use="this still reads it", holds_values=True)

LISTED = re.compile(r"\s*(?:#\s*)?(?:export\s+)?([A-Z][A-Z\d_]+)=")
"""A sample file lists an optional name in a comment."""


def is_env_file(path: str) -> bool:
    return basename(path) == ".env" or basename(path).startswith(".env.")


def listed_names(lines: list[str]) -> dict[str, int]:
    return {found[1]: number for number, line in enumerate(lines, 1) if (found := LISTED.match(line))}


def reads_in(file: SourceFile) -> list[tuple[ExprId, Member]]:
    """Of `process.env` and of `import.meta.env`, whose owner has no name."""
    members = [(at, each) for at, each in file.references_to("env") if isinstance(each, Member)]
    tables = {at for at, each in members if file.name_of(each.owner) in ("process", "")}
    found = file.each(Member, range(min(tables), file.module.expressions.stop)) if tables else []
    return [(at, each) for at, each in found if each.owner in tables and each.role is not Role.WRITTEN]


class Environment(Framework):
    spaces = (VARIABLES,)

    def declares(self, file: SourceFile) -> Iterator[Declaration]:
        names = {}
        if is_env_file(file.path):
            names = listed_names(self.code.lines(file.path))
        elif basename(file.path).startswith("next.config."):
            for name in (name for table in settings_named(file, "env") for name in entries_of(file, table)):
                spelt = (number for number, line in enumerate(self.code.lines(file.path), 1) if name in line)
                names[name] = next(spelt, 1)
        for name, line in names.items():
            yield Declaration(Key(VARIABLES.name, name), Place(file.path, line, line))

    def links(self, file: SourceFile) -> Iterator[Link]:
        reads = reads_in(file)
        lines = [read.line for _, read in reads]
        for expr, read in reads:
            # Beside another name it is a fallback for older deployments. Only a build supplies a name in small letters.
            if lines.count(read.line) == 1:
                certainty = Certainty.POSSIBLE if read.name.isupper() else Certainty.LIKELY
                yield link_at(file, expr, Key(VARIABLES.name, read.name), certainty=certainty)

    def words(self, target: Symbol | Key) -> list[str]:
        return [target.name] if isinstance(target, Key) and target.space == VARIABLES.name else []

    def may_exist(self, key: Key) -> bool:
        """A compose file, a workflow or a Dockerfile may set it."""
        paths = [path for word in self.words(key) for path in self.code.containing(word)]
        others = [path for path in paths if not is_kind(path, PathKind.INERT | PathKind.DOCS)]
        word = re.compile(rf"\b{re.escape(key.name)}\b")
        return any(not self.code.source(path) and word.search(self.code.text(path)) for path in others)


FRAMEWORK = Environment
