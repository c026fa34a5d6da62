"""Layout is cosmetic, and nothing else is. Python's own parser is the judge of each pair."""

import ast

import pytest
from tree_sitter import Parser

from moss_review.languages.python import LANGUAGE
from moss_review.model.facts import Definition, Facts, Kind
from moss_review.model.symbols import SourceFile

PAIRS = [
    ("x = 'a'", 'x = "a"'),
    ("x = 'it\\'s'", 'x = "it\'s"'),
    ("x = 'a' 'b'", "x = ('ab')"),
    ("x = u'a'", "x = 'a'"),
    ("x = b'a'", "x = 'a'"),
    ("x = '\\xAB'", "x = '\\xab'"),
    ("x = '\\d'", "x = r'\\d'"),
    ("x = '\\n'", "x = r'\\n'"),
    ("x = 'a\\nb'", "x = '''a\nb'''"),
    ("x = '''a\n b'''", "x = '''a\n  b'''"),
    ("x = 'a' 'b' f'{c}' 'd'", "x = f'ab{c}d'"),
    ("x = '{' f'{c}'", "x = f'{{{c}'"),
    ("x = f'{{a}}'", "x = '{{a}}'"),
    ("x = f'{a}'", "x = '{a}'"),
    ("x = f'{a+b}'", "x = f'{a + b}'"),
    ("x = f'{a:.2f}'", "x = f'{a:.3f}'"),
    ("x = f'{a:>{w}}'", "x = f'{a:<{w}}'"),
    ("x = f'{a!r}'", "x = f'{a!s}'"),
    ("x = f'{a=}'", "x = f'{a = }'"),
    ("f'{a()}'", "f'{b()}'"),
    ("x = 0XFF + 1E3 + 1. + 1_0", "x = 0xff + 1e3 + 1.0 + 10"),
    ("x = 1", "x = 1.0"),
    ("x = (a)", "x = (a,)"),
    ("x = a,", "x = (a,)"),
    ("a, b", "(a, b)"),
    ("(a) = b", "a = b"),
    ("(a,) = b", "(a) = b"),
    ("for (a, b) in (c): pass", "for a, b in c:\n    pass"),
    ("x[a]", "x[a,]"),
    ("x[a, b]", "x[(a, b,)]"),
    ("x[a:]", "x[:a]"),
    ("f(a, b)", "f(\n  a,  # first\n  b,\n)"),
    ("f(a, b)", "f((a, b))"),
    ("f(a for a in b)", "f((a for a in b),)"),
    ("x = (a + b) * c", "x = a + b * c"),
    ("x = (a * b) + c", "x = a * b + \\\n c"),
    ("x = not (a == b)", "x = not a == b"),
    ("x = a not  in b", "x = (a not\n in b)"),
    ("x = (a < b) < c", "x = a < b < c"),
    ("assert a, b", "assert (a), (b)"),
    ("assert a, b", "assert (a, b)"),
    ("with a as b, c as d: e", "with (\n a as b,\n c as d,\n): e"),
    ("with a as b: e", "with (a as b): e"),
    ("with a as b: e", "with (a as b,): e"),
    ("with a, c: e", "with (a, c): e"),
    ("a; b", "a\nb"),
    ("if a:\n  b\n  c", "if a:\n  b\nc"),
    ("x: a.B[c, d] | None", "x: (a.B[c, d] | None)"),
    ("x: B[c, d[e]] | F | None", "x: (B[c, d[e],] | F | None)"),
    ("x: B[c].d", "x: (B[c].d)"),
    ("del a, b", "del a; del c"),
    ("try: a\nexcept (B): c", "try: a\nexcept B: c"),
    ("match a:\n case (b): c", "match a:\n case (b,): c"),
    ("match a:\n case (1 | 2): c", "match a:\n case 1 | 2: c"),
]


def shape(text):
    source = text.encode()
    module = Definition("<module>", "<module>", Kind.MODULE, 0, 1, 1, 1, 0, len(source), 0)
    file = SourceFile("a.py", "python", Facts([module], [], {}, [], [], [], None, [], [], [], []))
    return LANGUAGE.syntax(source, Parser(LANGUAGE.grammar).parse(source).root_node).read(file.module).body.key()


@pytest.mark.filterwarnings("ignore:.*invalid escape")
@pytest.mark.parametrize(("before", "after"), PAIRS)
def test_the_shape_differs_only_where_the_meaning_does(before, after):
    meanings = {ast.dump(ast.parse(text)).replace(", kind='u'", "") for text in (before, after)}
    assert (shape(before) == shape(after)) == (len(meanings) == 1)


def test_docstrings_and_comments_leave_no_trace():
    assert shape('"""One."""\nx = 1  # one') == shape("('Two' 'three')\n# two\nx = 1")
