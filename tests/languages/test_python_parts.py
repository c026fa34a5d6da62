"""A part of a Python file reads exactly as it does in the whole file."""

from pathlib import Path

import pytest

import moss_review
from moss_review.languages.registry import language_named
from moss_review.model.symbols import SourceFile

PYTHON = language_named("python")
AWKWARD = '''\
"""É"""
import sys
if sys.argv:
    @wraps(lambda: 1)
    async def first(a=lambda b: b): return [
  a]
    # Between the two.
else:
    def first(): pass
class Cart:
\tlimit = 3; other = lambda: 0
\t@property
\tdef total(self):
\t\tself.seen = """
text"""
\t\tclass Inner:
\t\t\tdef method(self): ...
# Far left.
\t\treturn Inner
\t\t# At its end.
\tclass Meta:
\t\tdef only(self): return "é"
def last(): return é
'''.encode()
OWN_FILES = sorted((Path(moss_review.__file__).parent / "resolve").glob("*.py"))[::4]
SAVED = {
    "plain": AWKWARD,
    "crlf": AWKWARD.replace(b"\n", b"\r\n"),
    "bom": b"\xef\xbb\xbf" + AWKWARD,
    "unended": AWKWARD.rstrip(),
    "one function": b"def f(): return 1",
} | {file.name: file.read_bytes() for file in OWN_FILES}


def flattened(syntax):
    nodes = [*syntax.header.walk(), *syntax.body.walk()]
    return [(each.form, each.field, each.token, each.line, each.end_line, each.text) for each in nodes]


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_symbol_has_the_same_syntax(content):
    file = SourceFile("a.py", "python", PYTHON.facts(content))
    whole, reader_of = PYTHON.syntax_reader(content), PYTHON.part_readers(file, content)
    for symbol in file.symbols:
        assert flattened(reader_of(symbol).read(symbol)) == flattened(whole.read(symbol)), symbol


def test_a_function_is_parsed_without_its_neighbours():
    file = SourceFile("a.py", "python", PYTHON.facts(AWKWARD))
    root = PYTHON.part_readers(file, AWKWARD)(file.principal("last")).root
    assert [child.text for child in root.children] == ["def last(): return é".encode()]


def test_a_file_with_a_syntax_error_is_parsed_whole():
    content = b"def f(:\n    pass\ndef g(): pass\n"
    assert PYTHON.part_readers(SourceFile("a.py", "python", PYTHON.facts(content)), content) is None
