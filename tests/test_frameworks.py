"""The plug-in of the manual runs as it is printed, and shows what every plug-in gets."""

import re
import sys
from pathlib import Path

import pytest

from moss_review import frameworks
from moss_review.api import Project
from moss_review.frameworks import registry
from moss_review.model.values import External

PAGE = (Path(__file__).parent.parent / "docs/extending.md").read_text()
PLUG_IN = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
SHOP = re.search(r"```python shop.py\n(.*?)  # expect", PAGE, re.DOTALL)[1] + "\n"
TEMPLATE = "{{len(items)}} items\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(addition=""):
        folder = tmp_path / "plug-ins"
        folder.mkdir()
        (folder / "bottle.py").write_text(PLUG_IN + addition)
        monkeypatch.setattr(frameworks, "__path__", [*frameworks.__path__, str(folder)])
        registry._known.cache_clear()

    yield install
    sys.modules.pop("moss_review.frameworks.bottle", None)
    registry._known.cache_clear()


def findings(repo, before, after):
    base = repo.commit(before)
    repo.commit(after)
    with Project(repo.path) as project:
        return project.review(base=base, only=["callers"]).findings


def test_a_deleted_template_breaks_its_use(repo, install):
    install()
    (finding,) = findings(repo, {"shop.py": SHOP, "views/cart.tpl": TEMPLATE}, {"views/cart.tpl": None})
    assert (finding.rule, finding.severity, finding.path, finding.line) == ("broken-link", "critical", "shop.py", 4)
    assert finding.message == "The template `cart` was removed, but this still renders it."
    assert [evidence.path for evidence in finding.evidence] == ["views/cart.tpl"]


def test_a_renamed_template_comes_with_its_fix(repo, install):
    install("Bottle.spaces = (Space(TEMPLATES.name, 'template', raises=False),)\n")
    moved = {"views/cart.tpl": None, "views/basket.tpl": TEMPLATE}
    (finding,) = findings(repo, {"shop.py": SHOP, "views/cart.tpl": TEMPLATE}, moved)
    assert finding.severity == "warning"
    assert finding.fix.replacement == '    return page("basket", items=[])'


@pytest.mark.parametrize("is_closed", [False, True])
def test_a_key_that_never_existed_needs_a_closed_space(repo, install, is_closed):
    install(f"Bottle.is_closed = lambda self, space: {is_closed}\n")
    shop = SHOP + "page('home')\n"
    found = findings(repo, {"views/home.tpl": TEMPLATE}, {"shop.py": shop})
    assert [each.message for each in found] == ["There is no template `cart`, but this renders it."] * is_closed


def test_a_base_class_supplies_a_member(repo, install):
    install(
        "from moss_review.model.values import External, Lookup\n"
        "Bottle.member = lambda self, owner, base, name: Lookup((External('bottle.Router()'),))\n"
    )
    repo.commit({"shop.py": "import bottle\nclass Shop(bottle.Bottle): ...\nROUTER = Shop().router\n"})
    with Project(repo.path) as project:
        code = project.workspace().code
        file = code.source("shop.py")
        assert code.resolver(file).scope_member(file.module, "ROUTER").values == (External("bottle.Router()"),)


def test_a_renamed_mock_target_comes_with_its_fix(repo):
    body = "(to):\n    return to.strip().lower()\n"
    test = "from unittest.mock import patch\nsend = patch('post.send')\n"
    (finding,) = findings(repo, {"post.py": f"def send{body}", "test_post.py": test}, {"post.py": f"def deliver{body}"})
    assert finding.fix.replacement == "send = patch('post.deliver')"
