"""Reads Cobertura XML and LCOV, and places the files that they name in the repository."""

from collections.abc import Collection, Iterator
from posixpath import basename, join, normpath
from xml.etree import ElementTree

from moss_review.model.coverage import Coverage
from moss_review.model.errors import ReviewError

REMEDY = "Write one with `coverage xml`, `coverage lcov` or your test runner's own option."

Record = tuple[list[str], dict[int, bool]]
"""The names that a measured file may have had where the tests ran, and its lines."""


def read_coverage(content: bytes, name: str, paths: Collection[str]) -> Coverage:
    text = content.decode("utf-8-sig", errors="replace")
    try:
        is_lcov = any(line.startswith("SF:") for line in text.splitlines())
        records = list(_lcov(text) if is_lcov else _cobertura(content))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise ReviewError(f"`{name}` is not a whole Cobertura XML or LCOV file ({error}). {REMEDY}") from error
    if not records:
        raise ReviewError(f"`{name}` holds no Cobertura XML or LCOV line counts. {REMEDY}")
    if not (lines := _place(records, paths)):
        raise ReviewError(
            f"No file that `{name}` measures, such as `{records[0][0][-1]}`, is in this repository. "
            "Pass the coverage of this project's tests."
        )
    return Coverage(name, lines)


def _lcov(text: str) -> Iterator[Record]:
    source, lines = "", dict[int, bool]()
    for line in text.splitlines():
        key, _, value = line.strip().partition(":")
        if key == "SF":
            source, lines = value, {}
        elif key == "DA":
            number, count, *_ = value.split(",")
            lines[int(number)] = lines.get(int(number), False) or float(count) > 0
        elif key == "end_of_record":
            yield [source], lines
            source = ""
    if source:
        raise ValueError("its last record has no `end_of_record`")


def _cobertura(content: bytes) -> Iterator[Record]:
    root = ElementTree.fromstring(content)
    sources = [(source.text or "").strip() for source in root.iterfind("sources/source")]
    for cls in root.iterfind("packages/package/classes/class"):
        name = cls.attrib["filename"]
        lines = {int(line.attrib["number"]): float(line.attrib["hits"]) > 0 for line in cls.iterfind("lines/line")}
        yield [*(join(source, name) for source in sources), name], lines


def _place(records: list[Record], paths: Collection[str]) -> dict[str, dict[int, bool]]:
    namesakes: dict[str, list[str]] = {}
    for path in paths:
        namesakes.setdefault(basename(path), []).append(path)
    placed: dict[str, dict[int, bool]] = {}
    best_fit: dict[str, int] = {}
    for names, lines in records:
        spellings = [normpath(name.replace("\\", "/")) for name in names]
        candidates = namesakes.get(basename(spellings[-1]), ())
        fits = {path: max(_fit(spelling, path) for spelling in spellings) for path in candidates}
        fit = max(fits.values(), default=0)
        winners = [path for path in fits if fits[path] == fit]
        if not fit or len(winners) > 1 or fit < best_fit.get(path := winners[0], 0):
            continue
        # A file is listed once for each of its classes, and for each run in a merged report.
        merged = placed[path] if fit == best_fit.get(path) else {}
        placed[path] = merged | {line: ran or merged.get(line, False) for line, ran in lines.items()}
        best_fit[path] = fit
    return placed


def _fit(measured: str, path: str) -> int:
    """How well the ends of two paths agree. Tests run in other folders, and on installed copies."""
    theirs, ours = measured.split("/")[::-1], path.split("/")[::-1]
    shortest = min(len(theirs), len(ours))
    shared = next((index for index in range(shortest) if theirs[index] != ours[index]), shortest)
    return 2 * shared + (shared == len(ours)) if shared > 1 or shared == shortest else 0
