import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moss_review.hosts.saved import LARGEST_REPORT, read_report
from moss_review.model.errors import ReviewError
from moss_review.model.report import Evidence, FileDiff, Hunk
from support.reports import finding, usual_report

SAVED = msgspec.json.encode(usual_report())
REFUSED = {
    "empty": b"",
    "other JSON": b"[]",
    "deep": b'{"extra":' + b"[" * 100_000,
    "another schema": SAVED.replace(b'"schema":1', b'"schema":2'),
    "half a character": SAVED.replace(b"checkout", rb"\ud800"),
    "too large": SAVED + b" " * LARGEST_REPORT,
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_not_a_report_is_refused(tmp_path, name):
    (tmp_path / "report.json").write_bytes(REFUSED[name])
    with pytest.raises(ReviewError, match=r"report\.json is"):
        read_report(tmp_path / "report.json")


@given(cut=st.integers(0, len(SAVED) - 1), encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_whole_report_is_read_however_it_was_saved_and_part_of_one_never(tmp_path_factory, cut, encoding):
    file = tmp_path_factory.getbasetemp() / "saved.json"
    file.write_text(SAVED.decode(), encoding)
    assert read_report(file) == usual_report()
    file.write_text(SAVED.decode()[:cut], encoding)
    with pytest.raises(ReviewError):
        read_report(file)


def test_a_forged_report_cannot_link_elsewhere_or_swamp_the_host(host, publish):
    evidence = [Evidence("../../../evil", 1, "here"), Evidence("a.py", 1, "here", "../../evil")] * 500
    forged = finding(line=12, end_line=10**30, message="word " * 100_000, evidence=evidence)
    files = [FileDiff("shop/old_api.py", "shop/api.py", [Hunk(9, 0, 10, 10**30)])]
    assert publish(forged, files=files).problems == []
    for body in (host.summaries[0], host.threads[0]["body"]):
        assert "blob/../" not in body
        assert "/../../../evil" not in body
