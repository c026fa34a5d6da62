import sys
from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.introduced import introduced, of_claim
from moss_review.change.review import Review
from moss_review.change.slips import did_you_mean, meant_name, renaming
from moss_review.checks.faults._members import is_built
from moss_review.checks.faults._site import Site, confidence_at, is_told
from moss_review.checks.faults._witnesses import testimony
from moss_review.checks.rule import rule
from moss_review.languages.python.modules import ImportRoots, find_module
from moss_review.model.claims import Claim
from moss_review.model.facts import Import
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Confidence, Severity
from moss_review.model.symbols import SourceFile
from moss_review.model.values import ABSENT, External, Module
from moss_review.resolve.codebase import Codebase

MOST_SEARCHED = 25


@rule("bad-import", Severity.CRITICAL)
def bad_import(review: Review) -> Iterator[Claim]:
    """A new import names a module that the project does not have, or a name that the standard library does not.

    It is critical if the package has a module of nearly that name. Otherwise it is a warning, since a link or a build
    step that we cannot see may supply the module. So is an import that leaves out the name of its own package.

    It stays quiet where the code expects `ImportError`, and for modules that git ignores or a build file names.
    """
    files = [new for _, _, new in review.sources if new and new.language == "python"]
    found = [claim for file in files for claim in _claims(review.head, file, review.added_lines(file.path))]

    def in_base(paths: list[str]) -> list[Claim]:
        return [claim for file in review.base.load(paths) for claim in _claims(review.base, file, None)]

    for claim in introduced(review, found, in_base, of_claim):
        is_certain = claim.confidence is Confidence.CERTAIN
        confidence = Confidence.CERTAIN if is_certain else confidence_at(review, claim.place, is_certain)
        if confidence and not is_told(review, claim.place, claim.fault, is_certain):
            yield replace(claim, confidence=confidence) if confidence is Confidence.POSSIBLE else claim
    yield from testimony(review, "ty", ["missing-module-member"], _library_member)


def _claims(side: Codebase, file: SourceFile, lines: set[int] | None) -> Iterator[Claim]:
    if file.language != "python" or is_kind(file.path, PathKind.NOTEBOOK | PathKind.NOT_OURS):
        return
    seen = set()
    for index, imported in file.imports():
        if (lines is not None and lines.isdisjoint(imported.lines)) or imported.module in seen:
            continue
        seen.add(imported.module)
        if file.try_blocks_around(index):
            continue
        match find_module(side, file.path, imported.module):
            case [*_, External()] if "." not in imported.module and not side.is_test(file.path):
                yield from _without_its_package(side, file, imported)
            case [found] if found is ABSENT:
                yield from _absent_module(side, file, imported, file.is_type_only(index))


def _absent_module(side: Codebase, file: SourceFile, imported: Import, is_type_only: bool) -> Iterator[Claim]:
    dots = imported.module[: len(imported.module) - len(imported.module.lstrip("."))]
    parts = imported.module.lstrip(".").split(".")
    prefixes = [dots + ".".join(parts[:count]) for count in range(len(parts) + 1)]
    count = next(n for n in range(1, len(prefixes)) if find_module(side, file.path, prefixes[n]) == (ABSENT,))
    name, (package, *_) = parts[count - 1], find_module(side, file.path, prefixes[count - 1])
    if not isinstance(package, Module) or is_built(side, name) or _is_relied_on(side, file, imported):
        return
    # A package may extend its own path, or register modules by hand.
    if any({"__path__", "modules", "meta_path"} & each.facts.mentions.keys() for each in side.load(package.paths)):
        return
    holders = side.derived(ImportRoots).holders
    meant = meant_name(name, [each for each, folders in holders.items() if set(folders) & set(package.folders)])
    if not meant and side.is_test(file.path) and "test" not in file.path.rpartition("/")[2]:
        return
    place = _place(side, file, imported)
    yield Claim(
        place,
        imported.module,
        f"There is no module {code(name)} in {code(package.name or '.')}, but this imports it.{did_you_mean(meant)}",
        fix=renaming(side, place, name, meant, after="."),
        confidence=Confidence.CERTAIN if meant and not is_type_only else Confidence.LIKELY,
        fault=f"undefined:{name}",
    )


def _without_its_package(side: Codebase, file: SourceFile, imported: Import) -> Iterator[Claim]:
    """`from event import fire` for `from app.event import fire`."""
    layout, name = side.derived(ImportRoots), imported.module
    # A file that is run as a script can import those beside it.
    own = file.path.rpartition("/")[0]
    folders = [
        each for each in layout.holders.get(name, ()) if own.startswith(f"{each}/") and layout.is_in_package(each)
    ]
    module = layout.module_in(tuple(folders), name)
    if not imported.name or not module or file.path in module.paths or name in sys.stdlib_module_names:
        return
    if side.language(file).modules.is_dependency(side, name) or _is_relied_on(side, file, imported):
        return
    offered = side.resolver(file).member((module,), imported.name).symbols
    if any(each.path in module.paths for each in offered) and "sys" not in file.facts.mentions:
        message = f"No requirement brings a module {code(name)}. {code(module.paths[0])} has {code(imported.name)}"
        yield Claim(
            _place(side, file, imported),
            name,
            f"{message}, but cannot be imported without the name of its package.",
            confidence=Confidence.LIKELY,
            fault=f"undefined:{name}",
        )


def _is_relied_on(side: Codebase, file: SourceFile, imported: Import) -> bool:
    """Several files that import one missing module show that something supplies it."""
    paths = [path for path in side.containing(imported.module.rpartition(".")[2]) if path != file.path]
    holding = [path for path in paths if path.endswith(".py") and f"from {imported.module} " in side.text(path)]
    alike = [
        path for path in holding[:MOST_SEARCHED] if not isinstance(find_module(side, path, imported.module)[0], Module)
    ]
    return len(alike) > 1


def _place(side: Codebase, file: SourceFile, imported: Import) -> Place:
    """The line with the module's name, which lies above the imported name in a list of several lines."""
    lines = side.lines(file.path)
    line = next((n for n in range(imported.line, 0, -1) if imported.module in lines[n - 1]), imported.line)
    return Place(file.path, line, line)


def _library_member(site: Site) -> Claim | None:
    from moss_review.checks.faults._library_members import module_claim

    module, name = site.diagnostic.quoted[:2]
    is_ours = any(isinstance(each, Module) for each in find_module(site.head, site.file.path, module))
    return None if is_ours or site.expects("ImportError", "Exception") else module_claim(site, module, name)
