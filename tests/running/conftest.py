import sys

import pytest


@pytest.fixture(autouse=True)
def our_pytest_is_the_projects(monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
