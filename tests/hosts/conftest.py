import time

import pytest

from moss_review.hosts.current import current_job
from moss_review.hosts.publisher import Publisher
from moss_review.model.report import FileDiff, Hunk
from support.fake_github import FakeGitHub
from support.fake_gitlab import FakeGitLab
from support.reports import report
from support.repository import ScratchRepository

LINES = [f"line_{number} = {number}\n" for number in range(1, 101)]
EDITED = [*LINES[:9], *(f"new_{number} = 0\n" for number in range(10, 41)), *LINES[9:]]
FILES = [FileDiff("shop/old_api.py", "shop/api.py", [Hunk(9, 0, 10, 31)])]


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts, which are noted and not taken."""
    noted = []
    monkeypatch.setattr(
        "moss_review.hosts.failures.time", type("Clock", (), {"time": time.time, "sleep": noted.append})
    )
    return noted


@pytest.fixture
def origin(tmp_path):
    """The branch `feature` renames a file to shop/api.py and adds its lines 10 to 40."""
    origin = ScratchRepository(tmp_path / "origin")
    origin.commit({"shop/old_api.py": "".join(LINES)})
    origin.git("switch", "--quiet", "--create", "feature")
    origin.commit({"shop/old_api.py": None, "shop/api.py": "".join(EDITED)})
    return origin


@pytest.fixture(params=[FakeGitHub, FakeGitLab], ids=["github", "gitlab"])
def host(request, origin):
    with request.param(origin) as fake:
        yield fake


@pytest.fixture
def enter_job(tmp_path, monkeypatch):
    def enter(host, variables=None, **options):
        for name, value in (host.environment(tmp_path, **options) | (variables or {})).items():
            monkeypatch.setenv(name, value)
        return current_job()

    return enter


@pytest.fixture
def publish(host, enter_job):
    """Posts a report of the given findings, from a new job unless one is given."""

    def post(*findings, job=None, key="default", templates=None, **fields):
        job = job or enter_job(host)
        publisher = Publisher(job, report(*findings, head=job.head, **{"files": FILES} | fields), key, templates or {})
        publisher.publish()
        return publisher

    return post
