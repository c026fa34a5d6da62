from collections import Counter

import pytest

from moss_review.index import trees
from moss_review.index.trees import Trees
from moss_review.languages.registry import language_name, language_named
from moss_review.model.symbols import SourceFile

FILES = {
    "cart.js": """\
import { tax } from "./tax"
const café = "é"; export function total(items) {
  return items.map((item) => item.price * tax)
}
app.get("/cart", (request) => { show(request) })
export default class Cart { clear() { this.items = [] } }
""",
    "cart.tsx": "type Row = { id: 1 }\n@Shown()\nexport class List { draw(row: Row) { return <b>{row}</b> } }\n",
    "cart.go": "package cart\n\nconst (\n\tLeast = 1\n)\n\nfunc Total(price int) int {\n\treturn price * Least\n}\n",
    "cart.rs": "use tax::RATE;\n\n#[inline]\nfn total(price: u8) -> u8 { price * RATE }\nimpl Cart { fn clear() {} }\n",
    "cart.py": "RATE = 2\n\n@cached\ndef total(price):\n    return price * RATE\n",
    "cart.rb": "def total(price)\n  <<~TEXT\n    #{price}\n  TEXT\nend\n\ndef clear\n  nil\nend\n",
    "cart.sql": "CREATE TABLE cart (id int);\n",
    "damaged.js": "function first() { return 1 }\nfunction second( { return 2 }\nfunction third() { return 3 }\n",
}


class Shelf:
    """Trees with room for one, and a count of how often each whole file was parsed."""

    def __init__(self):
        self.trees, self.parses = Trees(), Counter()

    def parse(self, path):
        self.parses[path] += 1
        return language_named(language_name(path)).syntax_reader(FILES[path].encode())

    def whole(self, path):
        return self.trees.whole(path, lambda: self.parse(path))

    def around(self, symbol):
        return self.trees.around(symbol, lambda: self.parse(symbol.path))


@pytest.fixture(autouse=True)
def shelf(monkeypatch):
    monkeypatch.setattr(trees, "KEPT_BYTES", 1)
    return Shelf()


def symbols_of(path):
    name = language_name(path)
    return SourceFile(path, name, language_named(name).facts(FILES[path].encode())).symbols


def described(syntax):
    nodes = (*syntax.header.walk(), *syntax.body.walk())
    return [(node.form, node.field, node.token, node.line, node.end_line, node.start, node.end) for node in nodes]


@pytest.mark.parametrize("path", FILES)
def test_a_definition_reads_the_same_after_its_tree_was_dropped(path):
    other = "cart.go" if path != "cart.go" else "cart.js"
    for symbol in symbols_of(path):
        fresh = Shelf()
        expected = described(fresh.whole(path).read(symbol))
        fresh.whole(other)
        assert not fresh.trees.has(path)
        assert described(fresh.around(symbol).read(symbol)) == expected, symbol.qualified


def test_a_dropped_file_is_not_parsed_whole_for_its_functions(shelf):
    shelf.whole("cart.js")
    for symbol in symbols_of("cart.js")[1:]:
        shelf.whole("cart.go")
        shelf.around(symbol)
    assert shelf.parses["cart.js"] == 1


def test_files_that_take_turns_are_not_parsed_without_end(shelf):
    for _ in range(20):
        shelf.whole("cart.js")
        shelf.whole("cart.go")
    assert max(shelf.parses.values()) <= trees.MOST_PARSES
