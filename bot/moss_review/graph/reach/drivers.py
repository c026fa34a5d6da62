"""Suites that drive the whole program from outside: through a browser, or by starting it.

No path leads from such a test to a function. So wherever the program is entered, they leave a doubt.
"""

import re
from functools import cached_property
from posixpath import basename

from moss_review.graph.liveness import is_used_from_outside
from moss_review.graph.reach.suite import Suite
from moss_review.languages.registry import language_name
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

BROWSER_DRIVERS = ("playwright", "cypress", "puppeteer", "selenium", "webdriverio", "wdio", "testcafe", "nightwatch")
BROWSER_TEST = re.compile(r"(^|/)(cypress|playwright)/|\.cy\.\w+$")
PAGE_READERS = ("webtest", "WebTest", "splinter", "mechanize", "mechanicalsoup", "bs4", "lxml", "pyquery", "cheerio")
"""With these, a test can take an address from a page."""
PROCESS_STARTERS = ("subprocess", "child_process", "execa", "exec", "assert_cmd", "testscript", "ProcessBuilder")
SCRIPT_TEST = re.compile(r"\.(bats|t|exp|txtar)$")
SCRIPT = re.compile(r"\.(sh|bash|zsh|ps1|tcl|pl|test)$")
SUITE_FOLDER = re.compile(r"(^|/)(regress(ion)?|integration|acceptance|smoke|testsuite|t)/")
MAIN_SHARE = 0.2
"""With this share of the test files, the browser is how a team tests its server too."""


class Drivers:
    """Share one: `code.derived(Drivers)`."""

    def __init__(self, code: Codebase) -> None:
        self._code, self._suite = code, code.derived(Suite)

    @cached_property
    def browser_tests(self) -> frozenset[str]:
        """A test often takes its driver from a fixture beside it, so all in a folder named `e2e` then count."""
        naming = {path for word in BROWSER_DRIVERS for path in self._code.containing(word)}
        return frozenset(
            path
            for path in self._suite.paths
            if path in naming or BROWSER_TEST.search(path) or (naming and "e2e" in path)
        )

    @cached_property
    def script_tests(self) -> list[str]:
        scripts = filter(SCRIPT.search, self._code.paths)
        in_suites = [path for path in scripts if is_kind(path, PathKind.TEST_LIKE) or SUITE_FOLDER.search(path)]
        found = [*in_suites, *filter(SCRIPT_TEST.search, self._code.paths)]
        return [path for path in found if not is_kind(path, PathKind.NOT_OURS)]

    @cached_property
    def _starts_programs(self) -> bool:
        starters = (self._code.containing(word) for word in PROCESS_STARTERS)
        return bool(self.browser_tests or self.script_tests) or not all(map(self._suite.paths.isdisjoint, starters))

    def runs_in_browser(self, symbol: Symbol) -> bool:
        """Whether there is a browser suite, and the symbol is in the browser's language."""
        return self._code.language(symbol.file).family == "javascript" and bool(self.browser_tests)

    def may_enter(self, symbol: Symbol) -> bool:
        """Whether it is where a program starts, or what a web framework loads, and some test goes that way."""
        if self._suite.holds(symbol):
            return False
        if symbol.name in ("main", "Main") and symbol.is_callable and self._starts_programs:
            return True
        return self.runs_in_browser(symbol) and is_used_from_outside(self._code, symbol)

    def may_request(self, words: list[str], *, is_route: bool) -> bool:
        """Whether such a test may ask for a route or a command, of which these are the telling words."""
        if is_route and len(self.browser_tests) > MAIN_SHARE * len(self._suite.paths):
            return True
        tests = self.browser_tests.union(self.script_tests)
        return any(not tests.isdisjoint(self._code.containing(word)) for word in words)

    def may_follow(self, path: str, view: Symbol) -> bool:
        """Whether a test may request an address that a file builds. A template's or a front end's takes a browser."""
        return language_name(path) == view.file.language or self._reads_pages

    @cached_property
    def _reads_pages(self) -> bool:
        readers = (self._code.containing(word) for word in PAGE_READERS)
        return bool(self.browser_tests or self.script_tests) or not all(map(self._suite.paths.isdisjoint, readers))

    def may_load(self, symbol: Symbol) -> bool:
        """Whether the tests name its file, as one does to load it by its path, and name the symbol too."""
        code, name = self._code, basename(symbol.path)
        if symbol.parent is not symbol.file.module or self._suite.paths.isdisjoint(code.containing(symbol.name)):
            return False
        stem = re.split(r"\W", name)[0]
        spelt = re.compile(rf"""(?m)^(?!\s*import\b|.*\bfrom ['"]).*['"/]{re.escape(name)}['"]""")
        texts = map(code.text, sorted(self._suite.paths.intersection(code.containing(stem))))
        return any(name in text and spelt.search(text) for text in texts)
