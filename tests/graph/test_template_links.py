"""What a template uses shows in `impact`, is reached by the tests of its view, and comes with its fix."""

import pytest

from moss_review.api import Project
from moss_review.model.report import Fix
from moss_review.queries.impact import impact

BAKERY = {
    "bakery/loaf.py": """
        class Loaf:
            def caption(self):
                return "A fine loaf"

        class Tin:
            def caption(self): ...
    """,
    "bakery/templatetags/dough.py": """
        from django import template

        register = template.Library()

        @register.filter("loud")
        def shout(value):
            return value.upper()
    """,
    "bakery/views.py": """
        from django.shortcuts import render

        from bakery.loaf import Loaf

        def window(request):
            return render(request, "window.html", {"best": Loaf()})
    """,
    "bakery/templates/window.html": '{% include "card.html" with item=best %}\n',
    "bakery/templates/card.html": "{% load dough %}\n<b class='caption loud'>{{ item.caption|loud }}</b>\n",
    "tests/test_window.py": """
        from bakery.views import window

        def test_window():
            assert window(None)
    """,
}


@pytest.mark.parametrize("symbol", ["Loaf.caption", "shout"])
def test_a_use_in_a_template_is_a_caller_and_carries_reach(repo, symbol):
    repo.commit(BAKERY)
    with Project(repo.path) as project:
        answer = impact(project.workspace(), symbol)
    assert [(each.path, each.certain) for each in answer.callers] == [("bakery/templates/card.html", True)]
    assert [test.symbol for test in answer.tests] == ["test_window"]


def test_a_namesake_in_another_class_is_not_used(repo):
    repo.commit(BAKERY)
    with Project(repo.path) as project:
        assert impact(project.workspace(), "Tin.caption").callers == []


@pytest.mark.parametrize(
    ("path", "old", "new", "mended"),
    [
        ("bakery/loaf.py", "caption", "title", "<b class='caption loud'>{{ item.title|loud }}</b>"),
        ("bakery/templatetags/dough.py", "loud", "caps", "<b class='caption loud'>{{ item.caption|caps }}</b>"),
        ("bakery/views.py", "best", "loaf", '{% include "card.html" with item=loaf %}'),
    ],
)
def test_a_rename_comes_with_a_fix_that_leaves_the_markup_alone(repo, path, old, new, mended):
    base = repo.commit(BAKERY)
    head = repo.commit({path: BAKERY[path].replace(old, new, 1)})
    with Project(repo.path) as project:
        (finding,) = project.review(base=base, head=head, only=["broken-template"]).findings
    assert finding.fix == Fix(mended)
