"""Finds what a name means in C: in the headers that a file includes, or in a file that it is linked with."""

import re
from posixpath import basename, dirname, join, normpath

from moss_review.languages.language import Files, Resolving
from moss_review.languages.spellings import contexts
from moss_review.model.facts import MODULE, Dispatch, Name, Role, Trait
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile
from moss_review.model.values import NOT_KNOWN, NOT_THERE, Class, External, Instance, Lookup, Module, Values

INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)')
PROTOTYPE = re.compile(r"^\w[^=]*\w\(.*\);")
ISO_HEADER = re.compile(r"(std\w+|string|assert|ctype|errno|limits|inttypes)\.h")
SYSTEM_NAME = re.compile(
    r"_\w+|(str|mem|wcs|is|u?int|sig|get|set)[a-z\d]+(_[rst])?|\w*(printf|scanf|alloc)|(pthread|posix|clock|inet)_\w+"
    r"|f?(open|close|read|write|flush|puts|putc|gets|seek|tell|eof|error)|ato[fil]+|std(in|out|err)|va_\w+|FILE"
    r"|free|exit|abort|abs|rand|qsort|bsearch|assert|errno|perror|putchar|to(lower|upper)|offsetof"
    r"|[a-z]+_t|u_(char|short|int|long)|bool|true|false|NULL|MIN|MAX|\w+_(MIN|MAX)|E[A-Z]+|(O|S|SO|F|SIG|HAVE)_\w+"
)
"""Projects drop their own copies of these once every system has them."""


class Headers:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._by_name: dict[str, list[str]] = {}
        self._direct: dict[str, list[str]] = {}
        self._outside: dict[str, list[str]] = {}
        self._seen: dict[str, frozenset[str]] = {}
        self._definers: dict[str, list[str]] = {}
        self.lookups: dict[tuple[str, str], Lookup] = {}
        for path in files.paths:
            self._by_name.setdefault(basename(path), []).append(path)

    def find(self, importer: str, specifier: str) -> list[str]:
        """Beside the importer or else, since the build's include paths are not known, wherever it fits."""
        if (beside := normpath(join(dirname(importer), specifier))) in self._files.paths:
            return [beside]
        ending = "/" + normpath(specifier).replace("../", "")
        return [path for path in self._by_name.get(basename(specifier), ()) if f"/{path}".endswith(ending)]

    def seen_from(self, path: str) -> frozenset[str]:
        """The file and all that it includes, at any depth."""
        if path not in self._seen:
            found = {path: None}
            for each in (pending := [path]):
                if each not in self._direct:
                    specifiers = INCLUDE.findall(self._files.text(each))
                    self._direct[each] = [header for name in specifiers for header in self.find(each, name)]
                    self._outside[each] = [name for name in specifiers if not self.find(each, name)]
                pending += [header for header in self._direct[each] if header not in found]
                found |= dict.fromkeys(self._direct[each])
            self._seen[path] = frozenset(found)
        return self._seen[path]

    def unread_by(self, path: str) -> set[str]:
        """The headers from outside the repository that it includes, at any depth."""
        return {name for each in self.seen_from(path) for name in self._outside[each]}

    def definers(self, name: str) -> list[str]:
        """The files whose text may define a name at their top level."""
        if name not in self._definers:
            self._definers[name] = self._files.sift(
                sources_with(self._files, name), lambda text: any(_may_define(*each) for each in contexts(text, name))
            )
        return self._definers[name]

    def is_included(self, path: str) -> bool:
        """Whether other files take this one in, so that it sees names which it does not declare."""
        stem = basename(path).partition(".")[0]
        return not path.endswith(".c") or any(
            other != path and path in self.seen_from(other) for other in sources_with(self._files, stem)
        )


def _may_define(before: str, after: str) -> bool:
    """As definitions are usually laid out: on a line that is not indented, and not as a type or a parameter."""
    if before.startswith("#"):
        return "define" in before
    if before[:1].isspace() or ("(" in before.rstrip("(* ") and ")" not in before):
        return False
    is_tag = before.rstrip().endswith(("struct", "union", "enum"))
    return after.lstrip()[:1] in (("{", "") if is_tag else ("(", "[", "=", ";", ",", ")"))


def sources_with(files: Files, word: str) -> list[str]:
    return [path for path in files.containing(word) if path.endswith((".c", ".h"))]


def find_module(files: Files, importer: str, specifier: str) -> Values:
    found = files.derived(Headers).find(importer, specifier)
    return tuple(Module(path, (path,)) for path in found) or (External(specifier),)


def is_linked(file: SourceFile, name: str) -> bool:
    """Whether a file that does not include this one can use what it defines under a name."""
    return any(not symbol.has(Trait.STATIC) for symbol in file.named.get(name, ()))


def announces(file: SourceFile, name: str) -> bool:
    """Whether it has a prototype, or an `extern` declaration. Macros around one often hide it from the grammar."""
    return any(
        reference.role is Role.IMPORTED
        or (reference.scope == MODULE and file.is_damaged(reference.line, reference.line))
        for _, reference in file.references_to(name)
    )


def _pastings(files: Files) -> list[tuple[str, Dispatch]]:
    paths = files.sift(sources_with(files, "define"), lambda text: "##" in text)
    return [(file.path, each) for file in map(files.source, paths) if file for each in file.facts.dispatches]


def is_pasted(files: Files, path: str, name: str, anywhere: bool = False) -> bool:
    """Whether a macro that this file sees, or one `anywhere`, can put the name together with `##`."""
    seen = files.derived(Headers).seen_from(path)
    return any(
        name.startswith(each.prefix) and name.endswith(each.suffix) and (anywhere or holder in seen)
        for holder, each in files.derived(_pastings)
    )


def unbound_name(resolver: Resolving, file: SourceFile, name: str) -> Lookup:
    known = resolver.files.derived(Headers).lookups
    if (file.path, name) not in known:
        known[file.path, name] = _elsewhere(resolver, file, name)
    return known[file.path, name]


def _elsewhere(resolver: Resolving, file: SourceFile, name: str) -> Lookup:
    files, headers = resolver.files, resolver.files.derived(Headers)
    seen, paths = headers.seen_from(file.path), sources_with(files, name)
    near = [source for path in paths if path in seen and (source := files.source(path))]
    defining = [source for source in near if name in source.module.definition.bindings]
    is_announced = any(announces(source, name) for source in near)
    is_optional = all(symbol.has(Trait.CONDITIONAL) for source in defining for symbol in source.named.get(name, ()))
    if defining and not is_announced:
        return _merged(resolver, defining, name, is_optional and len(defining) == len(defining[0].named.get(name, ())))
    if not is_announced and SYSTEM_NAME.fullmatch(name):
        return NOT_KNOWN
    # The likely files go first, or each call of a function would have all its other callers parsed.
    likely = [each for each in map(files.source, headers.definers(name)) if each and name in each.named]
    is_laid_out_oddly = is_announced and not defining and not likely and not SYSTEM_NAME.fullmatch(name)
    candidates = filter(None, map(files.source, paths)) if is_laid_out_oddly else likely
    linked = [each for each in candidates if is_linked(each, name)]
    if defining or linked:
        return _merged(resolver, list(dict.fromkeys(defining + linked)), name, not is_announced)
    is_unsure = (
        (not is_announced and _may_be_a_librarys(files, file, name))
        or any(_may_supply(files, files.source(path), name) for path in paths)
        or headers.is_included(file.path)
        or any(path not in paths and not _is_prose(path) for path in files.containing(name))
        or is_pasted(files, file.path, name)
    )
    return NOT_KNOWN if is_unsure else NOT_THERE


def _may_supply(files: Files, file: SourceFile | None, name: str) -> bool:
    if not file or is_linked(file, name) or _may_hide(files, file, name):
        return True
    return name in file.named and files.derived(Headers).is_included(file.path)


def _may_be_a_librarys(files: Files, file: SourceFile, name: str) -> bool:
    """Headers that we cannot read declare names too. One is taken for the project's own by how it is spelt."""
    headers, prefix = files.derived(Headers), name.partition("_")[0].lower()
    unread = headers.unread_by(file.path)
    if any(each.startswith(prefix) for header in unread for each in header.lower().split("/")):
        return True
    own_stems = {basename(path).partition(".")[0] for path in headers.seen_from(file.path) - {file.path}}
    looks_own = "_" in name and (name.islower() or prefix in own_stems)
    return not looks_own and not all(ISO_HEADER.fullmatch(header) for header in unread)


def _merged(resolver: Resolving, defining: list[SourceFile], name: str, is_unsure: bool) -> Lookup:
    """Where it is unsure, a system library may be what the name means."""
    found = [resolver.scope_member(source.module, name) for source in defining]
    if is_unsure:
        found.append(NOT_KNOWN)
    return Lookup.merge(filter(None, found))


def _may_hide(files: Files, file: SourceFile, name: str) -> bool:
    """Whether a macro, a tag that needs no definition or unknown syntax may account for a name."""
    lines = files.text(file.path).split("\n") if file.facts.damaged else []
    in_macro = any(
        isinstance(reference, Name) and reference.role is Role.ARGUMENT and reference.scope == MODULE
        for _, reference in file.references_to(name)
    )
    is_tag = re.search(rf"\b(struct|union)\s+{re.escape(name)}\b", files.text(file.path))
    # Past a fault the grammar may misread anything, but a definition still starts its line.
    is_misread = any(
        name in line and (line[:1].isalpha() or file.is_damaged(number, number)) and not PROTOTYPE.search(line)
        for number, line in enumerate(lines, 1)
    )
    return in_macro or bool(is_tag) or is_misread


def unbound_member(resolver: Resolving, owner: Class | Instance, name: str) -> Lookup:
    """A macro can stand for a field, as `st_mtime` does."""
    cls, files = owner.symbol, resolver.files
    macro = re.compile(rf"#\s*define\s+{re.escape(name)}\b")
    is_unsure = cls.has(Trait.OPEN, Trait.CONDITIONAL) or cls.file.is_damaged(cls.lines[0], cls.lines[-1])
    is_unsure = is_unsure or bool(files.sift(sources_with(files, name), macro.search))
    return NOT_KNOWN if is_unsure else NOT_THERE


def _is_prose(path: str) -> bool:
    """Manual pages end in their section's number. `CMakeLists.txt` is no prose."""
    is_manual = path.endswith(".html") or path.rpartition(".")[2].isdigit()
    return is_manual or is_kind(path, PathKind.PAGE | PathKind.DOCS | PathKind.CHANGELOG)
