"""One tree, read on demand. All the text and syntax that it hands out has its secrets masked."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache, partial
from hashlib import blake2b
from typing import Self, TypeVar, cast

from moss_review.index.documents import PARSED_SUFFIXES, is_document, with_documents
from moss_review.index.ignored import IgnoredPaths
from moss_review.index.index import MINIFIED, TOO_LARGE, Index, Request
from moss_review.index.trees import Trees
from moss_review.index.words import LARGEST_SEARCHED
from moss_review.languages.documents import format_of
from moss_review.languages.registry import language_name, language_named
from moss_review.languages.syntax import SyntaxReader
from moss_review.model.diff import BlobId, Tree
from moss_review.model.documents import Document
from moss_review.model.errors import ReviewError
from moss_review.model.secrets import BLANKS, mask_file, masked_values
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.syntax import Syntax

T = TypeVar("T")

UNSEARCHED = (".po", ".pot", ".mo", ".png", ".jpg", ".jpeg", ".gif", ".ico", ".webp", ".woff", ".woff2", ".ttf", ".pdf")
"""Translations and media name no code, and can be most of a repository's bytes."""
KEPT_TEXTS = 16


class Snapshot:
    def __init__(self, tree: Tree, index: Index) -> None:
        self.id, self.blobs, self.index = tree.id, with_documents(tree.files), index
        self.has_documents = self.blobs is not tree.files
        self.insists_on: Callable[[str], bool] = lambda path: False
        """Whether to parse a file that is refused as large or minified. A review does, for those that changed."""
        self._stored_blobs = tree.files
        self._links = tree.links
        self.unread: dict[str, str] = {}
        """The source files that were asked for and could not be read, with the reason."""
        self._sources: dict[str, SourceFile | None] = {}
        self._unmasked: dict[str, bytes] = {}
        self._contents: dict[str, bytes] = {}
        # One emoji makes a text four times the size of its bytes, and decoding it again is quick.
        self._text = lru_cache(KEPT_TEXTS)(self._decoded)
        self._lines: dict[str, list[str]] = {}
        self._with_secrets: set[str] = set()
        self._secrets: dict[str, dict[int, list[bytes]]] = {}
        self._containing: dict[str, list[str]] = {}
        self._trees = Trees()
        self._part_readers: dict[str, Callable[[Symbol], SyntaxReader] | None] = {}
        self._syntax: dict[Symbol, Syntax] = {}
        self._derived: dict[object, object] = {}

    def as_stored(self) -> Self:
        """Makes a new snapshot read its documents as the plain text that they are stored as."""
        self.blobs, self.has_documents = self._stored_blobs, False
        return self

    @property
    def paths(self) -> Collection[str]:
        return self.blobs.keys()

    @cached_property
    def source_paths(self) -> list[str]:
        return [path for path in self.blobs if language_name(path)]

    def is_linked(self, path: str) -> bool:
        """Whether a path is, or lies within, a symbolic link or a submodule."""
        return any(path == link or path.startswith(f"{link}/") for link in self._links)

    def may_appear(self, path: str) -> bool:
        """Whether a path that the tree lacks may be there when the code runs: linked in, or built and ignored."""
        return path not in self.blobs and (self.is_linked(path) or self.derived(IgnoredPaths).is_built(path))

    def size(self, path: str) -> int:
        return self.index.words.sizes([self.blobs[path]])[0]

    def read(self, path: str) -> bytes:
        """The text of a file's document. Empty if there is no such file, or it is too large even to search."""
        if path not in self._contents:
            content = self.unmasked(path)
            self._contents[path] = content if self.is_known_clean(path) else mask_file(content, language_name(path))
            if self._contents[path] != content:
                self._with_secrets.add(path)
        return self._contents[path]

    def is_known_clean(self, path: str) -> bool:
        """Whether the worker that parsed a file found nothing to mask. Of a document it saw only the program."""
        file = self._sources.get(path)
        return file is not None and file.facts.is_clean and not is_document(self.blobs[path])

    def unmasked(self, path: str) -> bytes:
        """Only for what the team wrote for us, such as settings. Nothing from here may be quoted or cached."""
        self._fetch([path])
        return self._unmasked.get(path, b"")

    def sift(self, paths: Iterable[str], test: Callable[[str], object]) -> list[str]:
        """The files whose text passes a test. Use it to rule files out before they are parsed.

        Nothing but a yes or a no comes of the text, so it is spared masking, which costs more than most tests do.
        """
        wanted = list(paths)
        self._fetch(wanted)
        return [path for path in wanted if test(self._unmasked.get(path, b"").decode("utf-8-sig", errors="replace"))]

    def _fetch(self, paths: list[str]) -> None:
        missing = [path for path in paths if path not in self._unmasked and path in self.blobs]
        if missing:
            sizes = self.index.words.sizes([self.blobs[path] for path in missing])
            readable = [path for path, size in zip(missing, sizes, strict=True) if size <= LARGEST_SEARCHED]
            contents = self.index.blobs.read([self.blobs[path] for path in readable])
            self._unmasked.update(zip(readable, contents, strict=True))

    def secrets_on(self, path: str, lines: range) -> list[bytes]:
        """The values that are masked on these lines: to tell two versions apart, and never to show."""
        self.read(path)
        if path not in self._with_secrets:
            return []
        if path not in self._secrets:
            self._secrets[path] = masked_values(self.unmasked(path), self.read(path))
        return [value for line in lines for value in self._secrets[path].get(line, ())]

    def document(self, path: str) -> Document:
        if is_document(self.blobs.get(path, "")):
            return self.index.blobs.document(self.blobs[path])
        format = format_of(path)
        return format.read(self.read(path)) if format and not format.language else Document(self.read(path))

    def stored_line(self, path: str, line: int) -> int:
        return self.document(path).stored_line(line) if is_document(self.blobs.get(path, "")) else line

    def text(self, path: str) -> str:
        return self._text(path)

    def _decoded(self, path: str) -> str:
        return self.read(path).decode("utf-8-sig", errors="replace")

    def toml(self, path: str) -> dict[str, object]:
        import tomllib

        try:
            return tomllib.loads(self.unmasked(path).decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise ReviewError(f"`{path}` is not saved as UTF-8, which TOML requires. Save it again as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise ReviewError(f"`{path}` is not valid TOML: {error}. Correct that line.") from None

    def lines(self, path: str) -> list[str]:
        """Split as git splits them, so line N is at N - 1."""
        if path not in self._lines:
            self._lines[path] = self.text(path).replace("\r\n", "\n").removesuffix("\n").split("\n")
        return self._lines[path]

    def requests(self, paths: Iterable[str]) -> dict[str, Request]:
        parsed = (path for path in paths if path in self.blobs and self._has_program(path))
        return {path: (self.blobs[path], name) for path in parsed if (name := language_name(path))}

    def _has_program(self, path: str) -> bool:
        return self.has_documents or not path.endswith(PARSED_SUFFIXES)

    def load(self, paths: Iterable[str]) -> list[SourceFile]:
        """The readable source files among these. Asking for many at once lets workers share them."""
        wanted = list(paths)
        requests = self.requests(path for path in wanted if path not in self._sources)
        found = self.index.facts(set(requests.values()))
        for path, request in requests.items():
            facts = found[request]
            if isinstance(facts, str) and facts in (TOO_LARGE, MINIFIED) and self.insists_on(path):
                facts = self.index.facts([request], insist=True)[request]
            if isinstance(facts, str):
                self._sources[path], self.unread[path] = None, facts
            else:
                self._sources[path] = SourceFile(path, request[1], facts)
        return [file for path in wanted if (file := self._sources.get(path))]

    def source(self, path: str) -> SourceFile | None:
        return self._sources.get(path) or next(iter(self.load([path])), None)

    def containing(self, word: str) -> list[str]:
        """The text files, source or not, that may hold a word."""
        if word not in self._containing:
            by_blob = self._paths_by_blob
            holding = self.index.words.holding(word)
            self._containing[word] = sorted(path for blob in holding for path in by_blob.get(blob, ()))
        return self._containing[word]

    @cached_property
    def _paths_by_blob(self) -> dict[BlobId, list[str]]:
        by_blob: dict[BlobId, list[str]] = {}
        for path, blob in self.blobs.items():
            if not path.endswith(UNSEARCHED):
                by_blob.setdefault(blob, []).append(path)
        self.index.words.include(by_blob)
        return by_blob

    def expect_search(self) -> None:
        """Lets the index read this tree's words whenever it would otherwise wait."""
        self.index.words.include(self._paths_by_blob)

    def fill(self, advance: Callable[[int], None]) -> None:
        """Does now all that later questions would do on demand."""
        self.expect_search()
        self.index.fill(set(self.requests(self.source_paths).values()), advance)
        self.index.words.fill()

    def syntax_reader(self, file: SourceFile) -> SyntaxReader:
        """Parses the file again, here. A worker has read it already, so it is safe."""
        return self._trees.whole(file.path, partial(self._parse, file))

    def _parse(self, file: SourceFile) -> SyntaxReader:
        content = self.index.program((self.blobs[file.path], file.language), self.read(file.path))
        # A document's program is cut from its stored text, which is not masked yet.
        if is_document(self.blobs[file.path]):
            content = mask_file(content, file.language)
        return language_named(file.language).syntax_reader(content)

    def reader_around(self, symbol: Symbol) -> SyntaxReader:
        """As `syntax_reader`, and quicker. Its tree may lack the functions that the symbol does not lie in."""
        file = symbol.file
        if file.path not in self._part_readers:
            is_plain = not self._trees.has(file.path) and not is_document(self.blobs[file.path])
            language = language_named(file.language)
            self._part_readers[file.path] = language.part_readers(file, self.read(file.path)) if is_plain else None
        reader_of = self._part_readers[file.path]
        return reader_of(symbol) if reader_of else self._trees.around(symbol, partial(self._parse, file))

    def made_source(self, path: str, language: str, program: bytes) -> SourceFile:
        """A program that is in no file, read as if it stood at this path."""
        self._trees.keep(path, language_named(language).syntax_reader(program))
        return SourceFile(path, language, language_named(language).facts(program))

    def syntax(self, symbol: Symbol) -> Syntax:
        if symbol not in self._syntax:
            self._syntax[symbol] = self.reader_around(symbol).read(symbol)
            if self.secrets_on(symbol.path, symbol.lines):
                self._tell_secrets_apart(symbol.path, self._syntax[symbol])
        return self._syntax[symbol]

    def _tell_secrets_apart(self, path: str, syntax: Syntax) -> None:
        """Masked strings of one length look alike. Tokens are only compared, so they can carry the difference."""
        for node in (*syntax.header.walk(), *syntax.body.walk()):
            if BLANKS in node.token and (values := self.secrets_on(path, range(node.line, node.end_line + 1))):
                # Characters for private use are no part of any word, so no search picks them up.
                node.token += "".join(chr(0xE000 + byte) for byte in blake2b(b" ".join(values)).digest()[:8])

    def derived(self, compute: Callable[[Self], T]) -> T:
        """Computes something of the whole snapshot once, such as its call graph."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast(T, self._derived[compute])
