import json

import apsw
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moss_review.api import Project, ReviewError
from moss_review.queries.search import search
from moss_review.queries.support.search import table
from moss_review.queries.support.search.terms import words
from moss_review.queries.support.searching import searcher
from support.credentials import GITHUB_TOKEN, private_key
from support.repository import ScratchRepository


def names(answer):
    return [each.symbol for each in answer.results]


def embed(project):
    finder = searcher(project.workspace())
    return sum(finder.embed(finder.unembedded()))


def cache_file(repo):
    return repo.path / ".git/moss-review/index.sqlite"


@pytest.mark.parametrize(
    ("identifier", "parts"),
    [
        ("parseURL", "parse url"),
        ("HTTPServer", "http server"),
        ("__snake_case__", "snake case"),
        ("utf8Decode", "utf8 decode"),
        ("listURLs", "list urls"),
        ("größe_ändern", "größe ändern"),
    ],
)
def test_identifiers_fall_into_words(identifier, parts):
    assert words(identifier) == parts.split()


def test_words_answer_at_once_and_say_so(ask):
    answer = ask("search", "retries with a backoff")
    assert names(answer)[0] == "retryWithBackoff"
    assert not answer.by_meaning
    assert "index --embed" in answer.text()


def test_meaning_finds_what_shares_no_word(ask, project):
    assert names(ask("search", "downscale photo")) == []
    embed(project)
    answer = ask("search", "downscale photo")
    assert (names(answer)[0], answer.by_meaning, answer.notice) == ("shrink_picture", True, "")
    assert names(ask("search", "downscale photo", words=True)) == []


def test_a_few_new_symbols_get_their_vectors_on_the_way(ask, project, shop):
    embed(project)
    shop.write({"shop/mail.py": 'def post_letter():\n    """Sends an email to the buyer."""\n'})
    assert names(ask("search", "notify client electronically"))[0] == "post_letter"


@pytest.mark.parametrize("name", ["charge", "billing.charge", "charge()", "CHARGE"])
def test_an_exact_name_comes_first(ask, shop, name):
    shop.write({"shop/fees.py": 'def charge_charge():\n    """Charge billing charge."""\n    return "charge"\n'})
    assert names(ask("search", name))[0] == "charge"


def test_filters(ask):
    assert set(names(ask("search", "gateway", kind="class"))) == {"Gateway", "CardGateway"}
    assert {each.path for each in ask("search", "checkout", path="tests").results} == {"tests/test_orders.py"}
    assert {each.path for each in ask("search", "cents", path="mon*.py").results} == {"shop/money.py"}
    assert names(ask("search", "charge", language="Python"))
    assert not names(ask("search", "charge", language="go"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"language": "pyton"}, "Did you mean `python`"),
        ({"kind": "widget"}, "no kind"),
        ({"limit": 0}, "limit"),
        ({"ref": "library"}, "no reference"),
        ({"query": " "}, "nothing to look for"),
    ],
)
def test_a_bad_argument_is_named(ask, arguments, message):
    with pytest.raises(ReviewError, match=message):
        ask("search", "charge", **arguments)


@pytest.mark.parametrize(("sentiment", "factor"), [(1, 1.15), (-1, 0.85), (0.5, 1.075)])
def test_a_note_shifts_the_score(ask, shop, sentiment, factor):
    before = ask("search", "thumbnail").results[0].score
    shop.write({"docs/notes.toml": f'[[note]]\ntext = "a"\nsentiment = {sentiment}\nmentions = ["shrink_picture"]'})
    assert ask("search", "thumbnail").results[0].score == pytest.approx(before * factor, abs=0.002)


def test_old_versions_of_a_file_leave_no_trace(ask, shop, tmp_path):
    for number in range(3):
        shop.write({"shop/extra.py": f"def charge_{number}(cents): ...\n", "shop/gone.py": "def cents(): ...\n"})
        ask("search", "charge cents")
    shop.write({"shop/gone.py": None})
    with Project(shop.path, tmp_path / "fresh") as fresh:
        assert ask("search", "charge cents") == search(fresh.workspace(), "charge cents")


def test_another_checkout_shares_the_cache_but_not_the_results(shop, tmp_path):
    ScratchRepository(tmp_path / "library").commit({"lib.py": "def charge_battery(): ...\n"})
    shop.write({".moss-review.toml": '[references]\nlibrary = "../library"\n'})
    with Project(shop.path, tmp_path / "cache") as project:
        assert names(search(project.workspace(), "charge", ref="library")) == ["charge_battery"]
        assert "charge_battery" not in names(search(project.workspace(), "charge"))


def test_a_checkout_that_nobody_searches_is_pruned(ask, shop, monkeypatch):
    ask("search", "charge")
    database = apsw.Connection(str(cache_file(shop)))
    database.execute("UPDATE search_files SET checkout = 'other' WHERE path = 'shop/net.py'")
    later = table.today() + table.KEPT_DAYS + 1
    monkeypatch.setattr(table, "today", lambda: later)
    assert names(ask("search", "thumbnail")) == ["shrink_picture"]
    assert database.execute("SELECT count(*) FROM search_words WHERE search_words MATCH 'thumbnail'").get == 1


@pytest.mark.parametrize("damage", ["garbage", "DROP TABLE search_words_data", "DROP TABLE search_symbols"])
def test_a_damaged_cache_costs_only_time(shop, damage):
    with Project(shop.path) as project:
        expected = search(project.workspace(), "charge")
    if damage == "garbage":
        cache_file(shop).write_bytes(b"not a database" * 1000)
    else:
        apsw.Connection(str(cache_file(shop))).execute(damage).connection.close()
    with Project(shop.path) as project:
        assert search(project.workspace(), "charge") == expected


def test_no_secret_is_stored_or_shown(shop):
    source = f'TOKEN = "{GITHUB_TOKEN}"\n\ndef sign():\n    """{GITHUB_TOKEN}"""\n    return """{private_key()}"""\n'
    shop.write({"keys.py": source})
    printed = shop.run("batch", stdin="search TOKEN\nshow sign\nshow keys.py\ntask sign\n").stdout
    stored = b"".join(file.read_bytes() for file in cache_file(shop).parent.iterdir()).decode("latin-1")
    assert "keys.py" in printed
    for secret in (GITHUB_TOKEN[4:], private_key().split("\n")[2]):
        assert secret not in printed + stored
        assert " ".join(words(secret)) not in stored


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('"*^:(){}-+ \\\0é中AND_.1', max_size=12))
def test_any_text_is_a_question_and_never_query_syntax(project, text):
    assert "shrink_picture" in names(search(project.workspace(), f"{text} thumbnail"))
    assert project.index.store.is_kept


def test_index_embeds_only_what_is_missing(shop):
    def embedded():
        return json.loads(shop.run("index", "--embed", "--format", "json").stdout)["embedded"]

    assert embedded() > 10
    shop.write({"shop/new.py": "def fresh(): ...\n"})
    assert embedded() == 1


def test_a_page_is_found_by_section_but_never_hides_code(ask, shop):
    shop.write({"GUIDE.md": "# charge\n\nPayments.\n\n## Std::io and walruses\n\nThey have tusks.\n"})
    (section,) = ask("search", "tusks").results
    assert section.kind == "section"
    assert "tusks" in ask("show", section.address).source
    assert ask("search", "charge").results[0].path == ask("show", "charge").path == "shop/billing.py"


def test_tests_inside_a_product_file_rank_as_tests(ask, shop):
    source = """
        pub struct Kettle;
        impl Kettle { pub fn heat(&self) { /* until the water boils */ } }
        #[cfg(test)]
        mod checks { #[test] fn water_boils() {} }
    """
    shop.write({"src/lib.rs": source})
    assert names(ask("search", "when the water boils", language="rust"))[0] == "Kettle.heat"
    assert "checks.water_boils" not in [each.symbol for each in ask("task", "water boils").symbols_to_change]
    assert ask("show", "Kettle::heat").symbol == "Kettle.heat"


def test_a_name_counts_as_much_for_a_long_function(ask, shop):
    terse, wordy = "    a()\n" * 60, "    a(b, c, d, e, f, g, h, i, j, k, l, m)\n" * 150
    shop.write({"one.py": f"def calibrate():\n{terse}", "two.py": f"def calibrate():\n{wordy}"})
    short, long = ask("search", "calibration").results
    assert long.score > short.score * 0.85


def test_part_of_a_name_finds_it_though_it_holds_a_stop_word(ask, shop):
    shop.write({"convert.py": "def parse_hex_bytes(): ...\ndef raw_hex_to_bytes(): ...\ndef bytes_to_hex(): ...\n"})
    assert names(ask("search", "hexToBytes"))[0] == "raw_hex_to_bytes"


def test_a_question_may_ask_for_a_kind(ask, shop):
    shop.write({"kinds.py": "def ledger_row(): ...\nclass RowLedger: ...\n"})
    assert names(ask("search", "function for a row of the ledger"))[0] == "ledger_row"
    assert names(ask("search", "type or class for a row of the ledger"))[0] == "RowLedger"


def test_notes_on_a_symbol_and_on_its_file_each_count_once(ask, shop):
    before = ask("search", "thumbnail").results[0]
    on_file = f'[[note]]\ntext = "a"\nsentiment = 1\nmentions = ["{before.path}", "shrink_picture"]\n'
    on_symbol = f'[[note]]\ntext = "b"\nsentiment = 0\nmentions = ["{before.address}"]\n'
    shop.write({"docs/notes.toml": on_file + on_symbol})
    assert ask("search", "thumbnail").results[0].score == pytest.approx(before.score * 1.075, abs=0.002)
