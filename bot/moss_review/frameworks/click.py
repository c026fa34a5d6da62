"""The commands of click, and of the libraries that are built on it or follow it."""

import re

from moss_review.frameworks.framework import Framework, Usage
from moss_review.frameworks.support.names import Names, applied_name, text_of, with_aliases
from moss_review.model.facts import Call
from moss_review.model.symbols import Symbol

USAGE = Usage("python", ("click", "typer", "flask", "quart", "cloup", "rich_click", "asyncclick"))

DECLARING = Names(rf"({'|'.join(USAGE.packages)})\S*.(command|group)")


class Click(Framework):
    def command_names(self, symbol: Symbol) -> list[str]:
        file = symbol.file
        for decorator in symbol.definition.decorators:
            if file.name_of(decorator) not in with_aliases(file, ("command", "group")):
                continue
            # A group is a decorated function, whose members have no library name.
            library = applied_name(self.code, file, decorator)
            if library and library not in DECLARING:
                continue
            call = file[decorator]
            if isinstance(call, Call) and (given := text_of(file, call.argument(0, "name"))):
                return [given]
            dashed = symbol.name.lower().replace("_", "-").strip("-")
            return [symbol.name, dashed, re.sub("-(command|cmd|group|grp)$", "", dashed)]
        return []


FRAMEWORK = Click
