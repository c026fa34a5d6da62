"""Reads Cobertura XML, JaCoCo XML, LCOV and Go's cover profiles."""

import re
from collections.abc import Collection, Iterator
from json import detect_encoding
from posixpath import join
from xml.etree import ElementTree

from moss_review.model.coverage import Coverage
from moss_review.model.errors import ReviewError
from moss_review.tools.placing import Name, Parts, place

FORMATS = "Cobertura XML, JaCoCo XML, LCOV or Go cover profile"
REMEDY = "Write one with `coverage xml`, `coverage lcov` or your test runner's own option."
LONGEST_BLOCK = 100_000
GO_BLOCK = re.compile(r"(.+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)")

Record = tuple[Name, dict[int, bool]]
"""A measured file, and whether each of its lines ran."""


def read_coverage(content: bytes, name: str, paths: Collection[str], folder: Parts = ()) -> Coverage:
    """`folder` is where the file lies in the repository."""
    try:
        records = list(_records(content.decode(detect_encoding(content), errors="replace").strip()))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise ReviewError(f"`{name}` is not a whole {FORMATS} ({error}). {REMEDY}") from error
    if not any(lines for _, lines in records):
        raise ReviewError(f"`{name}` holds no line counts. {REMEDY}")
    placement = place((measured for measured, _ in records), paths, folder)
    if not placement.paths and not placement.doubtful:
        raise ReviewError(
            f"No file that `{name}` measures, such as `{records[0][0][-1]}`, is in this repository. "
            "Pass the coverage of this project's tests."
        )
    coverage = Coverage(name, {}, placement.doubtful)
    # A file is listed once for each of its classes or blocks, and for each run in a merged report.
    for measured, lines in records:
        if measured in placement.paths:
            coverage.add(placement.paths[measured], lines)
    return coverage


def _records(text: str) -> Iterator[Record]:
    if not text:
        raise ValueError("it is empty")
    if text.startswith("mode:"):
        return _go_profile(text)
    if re.search(r"(?m)^[ \t]*SF:", text.replace("\r", "\n")):
        return _lcov(text)
    root = ElementTree.fromstring(text)
    return _jacoco(root) if root.tag == "report" else _cobertura(root)


def _lcov(text: str) -> Iterator[Record]:
    source, lines = "", dict[int, bool]()
    for line in text.splitlines():
        key, _, value = line.strip().partition(":")
        if key == "SF":
            if source:
                raise ValueError(f"the record of {source} has no `end_of_record`")
            source, lines = value, {}
        elif key == "DA":
            number, count, *_ = value.split(",")
            lines[int(number)] = lines.get(int(number), False) or float(count) > 0
        elif key == "end_of_record":
            yield (source,), lines
            source = ""
    if source:
        raise ValueError("its last record has no `end_of_record`")


def _cobertura(root: ElementTree.Element) -> Iterator[Record]:
    sources = [(source.text or "").strip() for source in root.iterfind("sources/source")]
    for cls in root.iterfind("packages/package/classes/class"):
        name = cls.attrib["filename"]
        lines = {int(line.attrib["number"]): float(line.attrib["hits"]) > 0 for line in cls.iterfind("lines/line")}
        yield (*(join(source, name) for source in sources), name), lines


def _jacoco(root: ElementTree.Element) -> Iterator[Record]:
    """`ci` counts the instructions of a line that ran."""
    for package in root.iter("package"):
        for file in package.iterfind("sourcefile"):
            lines = {int(line.attrib["nr"]): int(line.get("ci", "0")) > 0 for line in file.iterfind("line")}
            yield (join(package.attrib["name"], file.attrib["name"]),), lines


def _go_profile(text: str) -> Iterator[Record]:
    """Each line is a block: `example.com/shop/cart.go:7.15,9.3 1 0` has one statement, which ran 0 times."""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("mode:"):
            continue
        block = GO_BLOCK.fullmatch(line)
        if not block or int(block[3]) - int(block[2]) > LONGEST_BLOCK:
            raise ValueError(f"line {number} is no block")
        first, last, statements, count = map(int, block.groups()[1:])
        if statements:
            yield (block[1],), dict.fromkeys(range(first, last + 1), count > 0)
