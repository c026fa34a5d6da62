"""How a language's tests are run and named. Each hook has the answer that most test runners give."""

import re
from collections.abc import Collection
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import ClassVar

from moss_review.languages.language import Files, Resolving
from moss_review.model.symbols import SourceFile, Symbol

ASSERTING_NAME = re.compile(r"(?i)^_*(assert|expect|require|verify|should|must|check|fail|fatal|error[f]?$)")
SKIPPING_NAME = re.compile(r"(?i)skip(f|now|test)?|xit|xtest|xdescribe|todo|ignore|disabled")


class Testing:
    common_members: ClassVar[frozenset[str]] = frozenset()
    """Member names of library types, which say little on a receiver of unknown type."""
    interface_methods: ClassVar[frozenset[str]] = frozenset()
    """The standard library calls these on any type that has them, with no declaration that says so."""
    inline_mark: ClassVar[str] = ""
    """The text that shows a test inside a product file."""
    process_words: ClassVar[tuple[str, ...]] = ()
    """A test that starts a program holds one of these."""
    route_lists: ClassVar[tuple[str, ...]] = ()
    """A test that goes through all routes, without naming them, uses one of these."""
    command_lists: ClassVar[tuple[str, ...]] = ()
    inspecting_calls: ClassVar[tuple[str, ...]] = ()
    """These only check a value against the type that is their last argument."""
    listing_calls: ClassVar[tuple[str, ...]] = ()
    """These go through all the members of the module or class that they are given."""
    libraries: ClassVar[tuple[str, ...]] = ()
    """How the names of the modules start that only tests and their helpers import."""

    def serves_tests(self, file: SourceFile) -> bool:
        """Whether it holds mocks or helpers, wherever it lies."""
        return bool(self.libraries) and any(each.module.startswith(self.libraries) for _, each in file.imports())

    def is_misnamed(self, files: Files, path: str) -> bool:
        """Whether a file that is named like a test is part of the product."""
        return False

    def is_collected(self, resolver: Resolving, holder: Symbol) -> bool:
        """Whether the runner runs the tests that a module or class has, its inherited ones too."""
        return True

    def test_id(self, path: str, qualified: str) -> str:
        return f"{path}::{qualified}"

    def prepares(self, symbol: Symbol) -> Symbol | str | None:
        """The class, module or folder whose every test runs this test code without naming it."""
        return None

    def prepared_files(self, files: Files, folder: str, tests: Collection[str]) -> list[str]:
        """The files whose tests run what prepares a folder."""
        return [path for path in tests if path.startswith(f"{folder}/".lstrip("/"))]

    def example_id(self, files: Files, symbol: Symbol) -> str | None:
        """The name under which the examples in a symbol's documentation run, if this project runs them."""
        return None

    def examples(self, documentation: str) -> str:
        """The runnable code in a piece of documentation."""
        return ""

    def calling_syntax(self, method: Symbol) -> str | None:
        """A pattern for the text of code that makes the language or a library call this method."""
        return None

    def may_be_hook(self, method: Symbol) -> bool:
        """Whether a library base class that we cannot read may call it, although this repository calls it too."""
        return True

    def runs_on_load(self, function: Symbol) -> bool:
        """Whether the language calls it whenever its module is loaded."""
        return False

    def is_plainly_own(self, method: Symbol) -> bool:
        """Whether the way that it is written shows that it overrides nothing, and that no library looks for it."""
        return False

    def program_lines(self, files: Files, file: SourceFile) -> range:
        """The top-level lines that run only when the file is started as a program."""
        return range(0)

    def program_names(self, files: Files, symbol: Symbol) -> list[str]:
        """The words by which a command line starts this module or function."""
        return []

    def is_assertion(self, name: str) -> bool:
        """Whether calling something of this name can fail a test."""
        return bool(ASSERTING_NAME.search(name))

    def asserts_through(self, test: Symbol, owner: str) -> bool:
        """Whether the methods of a variable of this name are the test's assertions."""
        return False

    def skips(self, files: Files, symbol: Symbol) -> list[tuple[int, str]]:
        """The line and name of whatever switches off a test, or a group of tests, on every platform."""
        file = symbol.file
        marks = [(symbol.definition.first_line, file.name_of(mark)) for mark in symbol.definition.decorators]
        return [(line, name) for line, name in marks if SKIPPING_NAME.fullmatch(name)]


@cache
def testing_of(language: str) -> Testing:
    """A language's own hooks are `TESTING` in its `suite` module."""
    module = f"moss_review.languages.{language}.suite"
    testing: Testing = import_module(module).TESTING if find_spec(module) else Testing()
    return testing
