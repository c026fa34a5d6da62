"""Reads the English *catalogs*: the files that map translation keys to texts.

    locales/en/shop.json    {"cart": {"item_one": "An item"}}

has the *namespace* `shop`, and answers to `cart`, `cart.item_one` and `cart.item`.
"""

import json
import re
from collections.abc import Iterator
from posixpath import splitext

from msgspec import Struct

from moss_review.model.facts import Collection, ExprId, Shape, Text, Typed
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

CATALOG = re.compile(
    r"(?i)(?:^|/)(?:locales?|langs?|languages|i18n|intl|messages|translations?|strings|l10n)/(?:[^/]+/)*?"
    r"en(?:[-_](?:us|gb))?(?:/(?P<namespace>.+))?\.(?:json5?|[cm]?[jt]s|ya?ml|ftl|properties)$"
)
JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?|[{}\[\]\n]')
BUNDLED = "translation."
PLURAL = re.compile(r"(_ordinal)?_(zero|one|two|few|many|other|plural|\d+)$")


class Catalog(Struct):
    path: str
    namespace: str
    lines: dict[str, int] = {}
    """Each key, with its line."""
    unseen: list[str] = []
    """How the keys begin that we cannot list, such as those of an array or an import."""
    is_read: bool = True


def read_catalog(code: Codebase, path: str) -> Catalog | None:
    found = CATALOG.search(path)
    if not found or code.is_test(path) or "node_modules/" in path:
        return None
    catalog = Catalog(path, found["namespace"] or "")
    if splitext(path)[1] == ".json":
        _read_json(catalog, code.text(path))
    elif (file := code.source(path)) and not file.facts.damaged:
        _read_script(catalog, file)
    else:
        catalog.is_read = False
    _unwrap(catalog)
    for key, line in list(catalog.lines.items()):
        catalog.lines.setdefault(PLURAL.sub("", key), line)
    return catalog


def _unwrap(catalog: Catalog) -> None:
    """An i18next bundle keeps its texts under the default namespace, which code leaves out of its keys."""
    inner = {key.removeprefix(BUNDLED): line for key, line in catalog.lines.items() if key.startswith(BUNDLED)}
    if 2 * len(inner) >= len(catalog.lines):
        catalog.lines |= inner
        catalog.unseen += [start.removeprefix(BUNDLED) for start in catalog.unseen if start.startswith(BUNDLED)]


def _read_json(catalog: Catalog, text: str) -> None:
    """The standard parser gives no lines, so it only vouches for the text."""
    try:
        if not isinstance(json.loads(text), dict):
            # A list in a folder of locales is data, such as the rows that seed a database.
            return
    except (ValueError, RecursionError):
        catalog.is_read = False
        return
    line, key, prefixes = 1, "", [""]
    for token in JSON_TOKEN.finditer(text):
        if token[2]:
            key = prefixes[-1] + json.loads(token[1])
            catalog.lines[key] = line
        elif token[0] in "{[":
            prefixes.append(f"{key}." if key else "")
            if token[0] == "[":
                catalog.unseen.append(prefixes[-1])
        elif token[0] in "}]":
            prefixes.pop()
        line += token[0].count("\n")


def _read_script(catalog: Catalog, file: SourceFile) -> None:
    objects = [at for at in _top_values(file) if isinstance(found := file[at], Collection) and found.keys]
    catalog.is_read = len(objects) == 1
    if catalog.is_read:
        _read_object(catalog, file, objects[0], "")


def _top_values(file: SourceFile) -> Iterator[ExprId]:
    for bindings in file.module.definition.bindings.values():
        value = file[bindings[-1].value]
        yield value.value if isinstance(value, Typed) else bindings[-1].value


def _read_object(catalog: Catalog, file: SourceFile, expr: ExprId, prefix: str) -> None:
    found = file[expr]
    if isinstance(found, Collection) and found.shape is Shape.OBJECT:
        for key, item in zip(found.keys, found.items, strict=True):
            if isinstance(name := file[key], Text):
                catalog.lines[prefix + name.value] = name.line
                _read_object(catalog, file, item, f"{prefix}{name.value}.")
            else:
                catalog.unseen.append(prefix)
    elif not isinstance(found, Text):
        catalog.unseen.append(prefix)
