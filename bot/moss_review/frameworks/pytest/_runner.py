"""How pytest and unittest collect, name, prepare and skip tests."""

import re
from posixpath import basename, dirname

from moss_review.languages.language import Files, Resolving
from moss_review.languages.python.suite import PythonTesting
from moss_review.languages.python.testing import COLLECTED_FILE, TEST_FILE
from moss_review.model.facts import Call, Kind, Literal
from moss_review.model.symbols import Symbol

PREPARING_NAME = re.compile(r"(async)?(set_?up|tear_?down)\w*|pytestmark|pytest_\w+", re.IGNORECASE)
TESTING_WORD = re.compile(r"^\s*assert |\.assert|TestCase|pytest|unittest", re.MULTILINE)


class Runner(PythonTesting):
    route_lists = ("url_map", "routes", "urlpatterns", "get_resolver", "schemathesis")
    command_lists = ("commands", "list_commands", "registered_commands", "get_commands")

    def is_misnamed(self, files: Files, path: str) -> bool:
        is_doubtful = basename(path) == "tests.py" and not TEST_FILE.search(f"{dirname(path)}/")
        return is_doubtful and not TESTING_WORD.search(files.text(path))

    def is_collected(self, resolver: Resolving, holder: Symbol) -> bool:
        if holder.kind is not Kind.CLASS:
            return bool(COLLECTED_FILE.search(holder.path))
        # A library base is most likely a `TestCase`, whatever it is called.
        is_case = any(
            base is None or not (isinstance(base, Symbol) or base.name.startswith(("builtins.", "abc.", "typing.")))
            for base in resolver.ancestors(holder)
        )
        return (is_case or holder.name.startswith("Test")) and self.is_collected(resolver, holder.file.module)

    def test_id(self, path: str, qualified: str) -> str:
        return f"{path}::{qualified.replace('.', '::')}"

    def prepares(self, symbol: Symbol) -> Symbol | str | None:
        file = symbol.file
        options = [call for decorator in symbol.definition.decorators if isinstance(call := file[decorator], Call)]
        is_automatic = any(
            file[call.keywords["autouse"]] != Literal("builtins.bool", False)
            for call in options
            if "autouse" in call.keywords
        )
        if not (is_automatic or symbol is file.module or PREPARING_NAME.fullmatch(symbol.name)):
            return None
        holder = symbol.parent or symbol
        return dirname(file.path) if holder is file.module and basename(file.path) == "conftest.py" else holder

    def is_assertion(self, name: str) -> bool:
        return super().is_assertion(name) or bool(
            re.search(r"raises|warns|simplefilter|deprecated_call|match_line|snapshot", name)
        )

    def skips(self, files: Files, symbol: Symbol) -> list[tuple[int, str]]:
        file, lines = symbol.file, files.text(symbol.path).split("\n")
        marks = [*symbol.definition.decorators]
        for binding in symbol.definition.bindings.get("pytestmark", ()):
            marks += getattr(file[binding.value], "items", [binding.value])
        found = []
        for mark in marks:
            name, made = file.name_of(mark), file[mark]
            condition = file[made.argument(0, "condition")] if isinstance(made, Call) else None
            is_plain = not isinstance(made, Call) or not (made.arguments or "condition" in made.keywords)
            is_always = isinstance(condition, Literal) and condition.truth is (name != "skipUnless")
            if (
                name in ("skip", "expectedFailure")
                or (name == "xfail" and is_plain)
                or (name in ("skipif", "skipIf", "skipUnless", "xfail") and is_always)
            ):
                found.append((getattr(made, "line", symbol.line), name))
        # Only a statement at the top of the body runs whatever the platform.
        body = re.match(r"\s*", lines[symbol.line - 1]) if symbol.is_callable else None
        top = re.compile(rf"{body[0]}( {{2,4}}|\t)" if body else "")
        for _, call in file.calls(symbol) if symbol.kind is not Kind.CLASS else ():
            start = top.match(line := lines[call.line - 1])
            skip = start and re.match(
                r"(pytest\.(skip|xfail)|self\.skipTest|raise [\w.]*SkipTest)\(", line[start.end() :]
            )
            if skip and call.scope == symbol.index and (name := file.name_of(call.target)) in skip[0]:
                found.append((call.line, name))
        return found


RUNNER = Runner()
