"""What the test runner finds by its name."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.languages.python.testing import is_test, is_test_file
from moss_review.model.symbols import Symbol


class PytestCollection(Framework):
    entry_points = (
        "*::pytest_*",
        "*::*.pytest_*",
        "*::pytestmark",
        "*/conftest.py::collect_ignore*",
        "*::load_tests",
        "*::setUp*",
        "*::tearDown*",
        "*::*.setUp*",
        "*::*.tearDown*",
        "*test*::setup*",
        "*test*::teardown*",
        "*test*::*.setup*",
        "*test*::*.teardown*",
    )
    namespace_files = ("conftest.py",)
    signature_keepers = Names(r"pytest.mark.\S+")

    def is_entry_point(self, symbol: Symbol) -> bool:
        if not is_test_file(symbol.path):
            return False
        resolver = self.code.resolver(symbol.file)
        return symbol.name.startswith("Test") or any(is_test(resolver, each) for each in (symbol, *symbol.children))


FRAMEWORK = PytestCollection
