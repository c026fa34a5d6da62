"""Reads `package.json` and `tsconfig.json`."""

import json
import re
from collections.abc import Iterator
from posixpath import basename, dirname, join

from msgspec import Struct

from moss_review.languages.language import Files
from moss_review.model.paths import within

NOT_JSON = re.compile(r'("(?:[^"\\\n]|\\.)*+")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*[}\]])')
ENTRY_KEYS = ("source", "types", "typings", "module", "main", "browser")
MOST_EXTENDED = 10


def read_json(files: Files, path: str) -> dict[str, object]:
    """Comments and trailing commas are allowed. A file that still cannot be read says nothing."""
    try:
        return table(json.loads(LAST_COMMA.sub(r"\1", NOT_JSON.sub(r"\1", files.text(path)))))
    except (ValueError, RecursionError):
        return {}


def table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> Iterator[str]:
    """Every string in a value, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)


def substituted(patterns: dict[str, list[str]], specifier: str) -> list[str]:
    """The targets of the pattern that fits best. A pattern may hold one `*`."""
    if specifier in patterns:
        return patterns[specifier]
    for pattern in sorted(patterns, key=lambda each: -each.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            middle = specifier[len(prefix) : len(specifier) - len(suffix)]
            return [target.replace("*", middle) for target in patterns[pattern]]
    return []


class NpmPackage(Struct):
    folder: str
    name: str
    is_published: bool
    entries: dict[str, list[str]]
    """For each subpath, such as `.` or `./cookie`, the files that may stand behind it."""
    is_sealed: bool
    """Whether `exports` forbids importing any other file."""
    imports: dict[str, list[str]]
    dependencies: dict[str, object]
    is_module: bool
    """Whether Node takes its `.js` files for ECMAScript modules."""


def read_package(files: Files, path: str) -> NpmPackage:
    manifest, folder = read_json(files, path), dirname(path)

    def placed(patterns: dict[str, object]) -> dict[str, list[str]]:
        return {key: [within(folder, target) for target in strings(value)] for key, value in patterns.items()}

    exports = manifest.get("exports")
    has_subpaths = any(key.startswith(".") for key in table(exports))
    entries = placed(table(exports) if has_subpaths else {".": exports or [manifest.get(key) for key in ENTRY_KEYS]})
    name = next(strings(manifest.get("name")), "")
    needs = {
        key: value
        for part in manifest
        if part.lower().endswith("dependencies")
        for key, value in table(manifest[part]).items()
    }
    is_published = bool(name) and not manifest.get("private")
    imports, is_module = placed(table(manifest.get("imports"))), manifest.get("type") == "module"
    return NpmPackage(folder, name, is_published, entries, bool(exports), imports, needs, is_module)


class Aliases(Struct):
    """What a compiler's settings add to the ways of naming a module."""

    base: str | None = None
    paths: dict[str, list[str]] = {}
    declared_in: str = ""
    merged_folders: list[str] = []
    """`rootDirs`: a relative import from one of these may find its file in any other."""


def read_aliases(files: Files, path: str, packages: dict[str, list[NpmPackage]]) -> Aliases:
    aliases, pending, seen = Aliases(), [path], set[str]()
    while pending and len(seen) < MOST_EXTENDED:
        if (path := pending.pop()) in seen:
            continue
        seen.add(path)
        config, folder = read_json(files, path), dirname(path)
        options = table(config.get("compilerOptions"))
        if aliases.base is None and isinstance(base := options.get("baseUrl"), str):
            aliases.base = within(folder, base)
        if not aliases.paths and (paths := table(options.get("paths"))):
            aliases.paths, aliases.declared_in = {key: list(strings(value)) for key, value in paths.items()}, folder
        if not aliases.merged_folders:
            aliases.merged_folders = [within(folder, each) for each in strings(options.get("rootDirs"))]
        # A root that only lists its projects keeps their settings in files beside it.
        beside = [name for name in strings(config.get("references")) if dirname(within(folder, name)) == folder]
        for name in (*reversed(beside), *strings(config.get("extends"))):
            pending += _config_files(files, folder, name, packages)[:1]
    return aliases


def _config_files(files: Files, folder: str, name: str, packages: dict[str, list[NpmPackage]]) -> list[str]:
    package, subpath = split_specifier(name)
    places = [within(folder, name), *(within(each.folder, subpath) for each in packages.get(package, ()))]
    options = [option for place in places for option in (place, f"{place}.json", join(place, "tsconfig.json"))]
    return [option for option in options if option in files.paths]


def split_specifier(specifier: str) -> tuple[str, str]:
    """The package's name, and the subpath as `exports` spells it."""
    parts, count = specifier.split("/"), 2 if specifier.startswith("@") else 1
    return "/".join(parts[:count]), "/".join([".", *parts[count:]])


def is_manifest(path: str) -> bool:
    return basename(path) == "package.json" and "node_modules/" not in path
