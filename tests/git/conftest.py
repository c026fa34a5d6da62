import pytest

from moss_review.git.repository import Repository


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
