import os
from pathlib import Path

import pytest

from moss_review.git.repository import Repository

OLD_GIT = Path(__file__).parents[2] / ".tools/old-git/bin"


@pytest.fixture(params=["installed", "old"])
def either_git(request, monkeypatch):
    if request.param == "old":
        if not OLD_GIT.exists():
            pytest.skip("Git 2.34 is not installed. Run scripts/install-test-tools.")
        monkeypatch.setenv("PATH", f"{OLD_GIT}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def opened():
    """Opens repositories, and closes them when the test ends."""
    repositories = []

    def open_repository(path):
        repositories.append(Repository(path))
        return repositories[-1]

    yield open_repository
    for repository in repositories:
        repository.close()
