import os

import pytest
from hypothesis import settings

from support.repository import ScratchRepository

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

HOST_VARIABLES = ("GITHUB_", "GITLAB_", "CI_", "MOSS_REVIEW_")


def pytest_configure(config):
    """Says why tests were skipped, such as those that need Gitea."""
    config.option.reportchars += "s"


@pytest.fixture(autouse=True, scope="session")
def plain_environment():
    """Neither the developer's git settings nor the CI job that runs the tests may reach them."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(HOST_VARIABLES)]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        yield


@pytest.fixture
def repo(tmp_path):
    return ScratchRepository(tmp_path / "repo")
