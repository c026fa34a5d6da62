"""Go's templates, which read the fields and methods of structs by name.

Which struct a template gets is not followed. A name is lost once no type of the repository has it any more.
"""

import re
from collections.abc import Iterator

from moss_review.frameworks.framework import Framework, Usage
from moss_review.frameworks.support.keys import Declaration, Space
from moss_review.model.facts import OPAQUE, Text
from moss_review.model.links import Certainty, Key, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol

USAGE = Usage("go", packages=("html/template", "text/template"), files=("*.html", "*.gohtml", "*.tmpl", "*.gotmpl"))

MEMBERS = Space("go-template-member", "field or method", use="this template still reads it", holds_values=True)

ACTION = re.compile(r"\{\{(?!-?\s*/\*)([^{}]*)\}\}")
CHAIN = re.compile(r"""(?:"[^"]*"|`[^`]*`)|(?<![\w.)\]])(?:\$\w*)?((?:\.\w+)+)""")
"""`.User.Name` or `$user.Name`. A string is matched only to pass over it."""


class GoTemplates(Framework):
    spaces = (MEMBERS,)

    def declares(self, file: SourceFile) -> Iterator[Declaration]:
        for symbol in file.symbols:
            if symbol.is_member and symbol.name[:1].isupper():
                yield Declaration(Key(MEMBERS.name, symbol.name), Place.of(symbol))

    def links(self, file: SourceFile) -> Iterator[Link]:
        if file.language == "go":
            return
        text = self.code.text(file.path)
        line, counted = 1, 0
        for action in ACTION.finditer(text):
            line, counted = line + text.count("\n", counted, action.start()), action.start()
            place = Place(file.path, line, line + action[0].count("\n"))
            names = [name for chain in CHAIN.findall(action[1]) for name in chain.split(".") if name[:1].isupper()]
            for name in dict.fromkeys(names):
                # A library's type may have the name too.
                yield Link(file.module, Key(MEMBERS.name, name), LinkKind.REFERENCE, Certainty.LIKELY, place, OPAQUE)

    def words(self, target: Symbol | Key) -> list[str]:
        return [target.name] if isinstance(target, Key) and target.space == MEMBERS.name else []

    def may_exist(self, key: Key) -> bool:
        """It may be a map's key. If Go code still names it, that is a library's member or a struct with no name."""
        paths = [path for word in self.words(key) for path in self.code.containing(word) if path.endswith(".go")]
        return any(
            isinstance(file[expr], Text) or not self.code.resolver(file).lookup(file, expr).absent
            for file in self.code.load(paths)
            for expr in file.facts.mentions.get(key.name, ())
        )


FRAMEWORK = GoTemplates
