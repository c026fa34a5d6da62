import shutil
import subprocess
import sys

import pytest

from moss_review.index.store import Store
from moss_review.model.embedding import NoModelError, digest
from moss_review.tools.embedding import embedder
from moss_review.tools.embedding.embedder import open_embedder
from moss_review.tools.embedding.model import download

PAIRS = [("send an email", "deliver a message by mail"), ("send an email", "invert a matrix")]


def test_similar_texts_are_nearer():
    near, far = open_embedder(Store(None), "", None).similarities(PAIRS)
    assert near > 0.5 > 0.2 > far


def test_kept_vectors_need_no_model(tmp_path):
    store = Store(tmp_path)
    expected = open_embedder(store, "", None).similarities(PAIRS)
    store.close()
    program = f"""
import sys, pathlib
from moss_review.tools.embedding.embedder import Store, open_embedder
print(open_embedder(Store(pathlib.Path({str(tmp_path)!r})), "", None).similarities({PAIRS}), "fastembed" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"{expected} False\n"


def test_a_folder_is_a_model_with_vectors_of_its_own(tmp_path):
    shutil.copytree(download(), tmp_path / "model")
    store = Store(None)
    by_name, by_folder = open_embedder(store, "", None), open_embedder(store, "model", tmp_path)
    expected = by_name.similarities(PAIRS)
    assert by_folder.missing([digest("send an email")])
    assert by_folder.similarities(PAIRS) == expected


def test_an_interrupted_run_keeps_what_it_has_done():
    texts = [f"text {number}" for number in range(embedder.TEXTS_PER_WRITE + 5)]
    opened = open_embedder(Store(None), "", None)
    next(opened.learn(texts))
    assert len(opened.missing(list(map(digest, texts)))) == 5


def test_vectors_that_nobody_uses_are_pruned(monkeypatch):
    opened = open_embedder(Store(None), "", None)
    sum(opened.learn(["used", "unused"]))
    later = embedder.today() + embedder.KEPT_DAYS + 1
    monkeypatch.setattr(embedder, "today", lambda: later)
    opened.similarities([("used", "new")])
    assert opened.missing([digest("used"), digest("unused")]) == {digest("unused")}


@pytest.mark.parametrize(("files", "message"), [((), "holds no embedding model"), (("model.onnx",), "does not load")])
def test_a_folder_without_a_sound_model_is_named(tmp_path, files, message):
    for name in (*files, "tokenizer.json", "tokenizer_config.json"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(NoModelError, match=message):
        open_embedder(Store(None), str(tmp_path), None).similarities(PAIRS)


def test_with_no_model_search_goes_on_by_words(shop, tmp_path):
    offline = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    refused = shop.run("index", "--embed", env=offline)
    assert (refused.returncode, "could not be downloaded" in refused.stderr) == (2, True)
    shop.run("index", "--embed")
    found = shop.run("search", "thumbnail", env=offline)
    assert found.returncode == 0
    assert "shrink_picture" in found.stdout
    assert "Searched by words alone. The embedding model" in found.stdout
