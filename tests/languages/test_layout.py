"""Which two versions of a file differ only in layout."""

import pytest

from moss_review.languages.layout import same_letters, same_syntax
from moss_review.languages.registry import language_named


def is_only_laid_out(language, old, new):
    old, new, reader = old.encode(), new.encode(), language_named(language).syntax_reader
    return same_letters(old, new) and same_syntax(reader(old), reader(new))


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("python", 'pay("a", b)\n', "pay(\n    'a',\n    b,\n)\n"),
        ("python", "pay(a)\n", "pay(\n    a,\n)\n"),
        ("python", "if a and \\\n  b:\n  go()\n", "if (\n    a and b\n):\n    go()\n"),
        ("python", "from a import b, c\n", "from a import (\n    b,\n    c,\n)\n"),
        ("python", 'def f():\n  """ Pays. """\n  a; b  #why\n', 'def f():\n    """Pays."""\n    a\n    b  # why\n'),
        ("python", "x = 'it\\'s'\r\n", 'x = "it\'s"\n'),
        ("javascript", "const f = x => pay('a', x)\n", 'const f = (x) =>\n  pay("a", x);\n'),
    ],
)
def test_a_formatter_changes_only_layout(language, old, new):
    assert is_only_laid_out(language, old, new)
    assert is_only_laid_out(language, new, old)


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("python", "x = (a + b) * c\n", "x = a + b * c\n"),
        ("python", "x = (a,)\n", "x = (a)\n"),
        ("python", "x = y[a,]\n", "x = y[a]\n"),
        ("python", "x = ['a', 'b']\n", "x = ['a' 'b']\n"),
        ("python", "x = 'a b'\n", "x = 'ab'\n"),
        ("python", "x = '\\n'\n", "x = '\\\\n'\n"),
        ("python", 'x = """a"""\n', 'x = \'""a""\'\n'),
        ("python", "x = f(name)\n", "x = f('name')\n"),
        ("python", "x = f()\n", "x = f\n"),
        ("python", "x = f'{a = }'\n", "x = f'{a=}'\n"),
        ("python", "assert a, b\n", "assert (a, b)\n"),
        ("python", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("python", "x = 1  # c\ny = 2\n", "x = 1  # c y = 2\n"),
        ("python", "run(a)\n", "run(a)  # nosec\n"),
        ("python", "x = f(a)\n", "x = f(a\n"),
        ("javascript", "function f() { return a }\n", "function f() { return\n a }\n"),
        ("javascript", "x = `a ${b}`\n", "x = `a${b}`\n"),
    ],
)
def test_the_same_letters_can_be_other_code(language, old, new):
    assert not is_only_laid_out(language, old, new)
    assert not is_only_laid_out(language, new, old)
