from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._conflicts import conflict_markers
from moss_review.checks.faults._witnesses import Witnesses, start_witnesses
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Confidence, FileDiff, Severity

DATA_SUFFIXES = (".json", ".toml", ".yml", ".yaml")
TEMPLATE_MARKS = ("{{", "{%", "<%", "${")


@rule("syntax-error", Severity.CRITICAL, prepare=start_witnesses)
def syntax_error(review: Review) -> Iterator[Claim]:
    """The change leaves a file that cannot be parsed, or that holds the markers of a merge conflict.

    Markers count in any text file that had none before. In a string, a block of code in a page, or a test's data
    they may be an example, so there they count only if they enclose a line that was in the file already.

    Python is parsed by ruff, and JSON, TOML and YAML by their own parsers. In Go, Rust, Java, C# and C, only brackets
    that no longer pair up are proof. A file that did not parse before is left alone, and so are templates and new test
    data, which may be broken on purpose. In a notebook's cell it is a warning.
    """
    for file in review.files:
        if not file.new_path or not file.hunks:
            continue
        if markers := list(conflict_markers(review, file)):
            yield from markers
        elif (error := _first_error(review, file)) and (claim := _claim(review, file, *error)):
            yield claim
    # Our grammar lets pass some layout that Python refuses, such as an unexpected indent.
    for file in review.edits_set_aside:
        if (error := _first_error(review, file)) and (claim := _claim(review, file, *error)):
            yield claim


def _first_error(review: Review, file: FileDiff) -> tuple[int, str, bool] | None:
    """Its line, its message, and whether every reader of the file must reject it."""
    if file.path.endswith(DATA_SUFFIXES):
        from moss_review.checks.faults._data_syntax import data_error

        return data_error(review, file)
    if file.path.endswith((".py", ".pyw")):
        return _python_error(review, file.path)
    if is_kind(file.path, PathKind.NOTEBOOK):
        return _cell_error(review, file.path)
    source = review.head.source(file.path) if any(each is file for each, _, _ in review.sources) else None
    if source and source.facts.damaged:
        from moss_review.checks.faults._brackets import bracket_error

        return bracket_error(review, file, source.language)
    return None


def _python_error(review: Review, path: str) -> tuple[int, str, bool] | None:
    witnesses = review.derived(Witnesses)
    error = witnesses.unparsable.get(path)
    if not error or witnesses.was_unparsable(path):
        return None
    lines = review.head.lines(path)
    if lines[0].startswith("#!") and "python2" in lines[0]:
        return None
    # Pyodide and IPython run scripts that await outside any function.
    may_run = "await" in error.message and not lines[min(error.line, len(lines)) - 1].startswith((" ", "\t"))
    return error.line, f"Python cannot parse this file: {code(error.message, 120)}.", not may_run


def _cell_error(review: Review, path: str) -> tuple[int, str, bool] | None:
    """Never sure, since the other cells still run. IPython allows more than ruff, so our grammar must object too."""
    source = review.head.source(path)
    if not source or not source.facts.damaged or not (error := _python_error(review, path)):
        return None
    # ruff notices a bracket that is left open only in the next cell.
    line = min(error[0], max(first for first, _ in source.facts.damaged))
    return line, error[1].replace("this file", "this cell", 1), False


def _claim(review: Review, file: FileDiff, line: int, message: str, is_sure: bool) -> Claim | None:
    path, lines = file.path, review.head.lines(file.path)
    if _may_be_test_data(review, path):
        if not file.old_path or path.endswith(DATA_SUFFIXES):
            return None
        is_sure = False
    if not file.old_path:
        if is_kind(path, PathKind.NOT_OURS) or any(mark in path for mark in TEMPLATE_MARKS):
            return None
        if "template" in path.lower() and any(mark in review.head.text(path) for mark in (*TEMPLATE_MARKS, "$", "%(")):
            return None
        if path.endswith(DATA_SUFFIXES) and _is_an_example_for_tests(review, path):
            return None
        # It may be a fragment that a page includes, or in a dialect that only its reader knows.
        is_sure &= not path.endswith(DATA_SUFFIXES) and not is_kind(path, PathKind.SIDE_CODE)
    line = max(1, min(line, len(lines)))
    confidence = Confidence.CERTAIN if is_sure else Confidence.LIKELY
    return Claim(Place(path, line, line), "", message, confidence=confidence, fault="syntax")


def _is_an_example_for_tests(review: Review, path: str) -> bool:
    """A test that names a broken example expects it to be so."""
    name, head = path.rpartition("/")[2], review.head
    holders = head.containing(name.partition(".")[0]) if is_kind(path, PathKind.EXAMPLE) else ()
    return any(head.is_test(each) and name in head.text(each) for each in holders)


def _may_be_test_data(review: Review, path: str) -> bool:
    """Whether it lies among tests, but no test runner would take it for one."""
    if not review.head.is_test(path) and not is_kind(path, PathKind.TEST_LIKE):
        return False
    is_named_as_test = "test" in path.rpartition("/")[2].lower()
    return path.endswith(DATA_SUFFIXES) or "testdata/" in path or not is_named_as_test
