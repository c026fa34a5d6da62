"""Routes in the graph, the fixes for them, and the notation of their paths. The findings have fixtures."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moss_review.api import Project
from moss_review.frameworks.routing.paths import HOLE, closeness, covers, from_colons, from_regex
from moss_review.frameworks.web._markup import requests_in_markup
from moss_review.queries.impact import impact
from moss_review.queries.tests import tests as reaching

SITE = {
    "settings.py": 'ROOT_URLCONF = "urls"\n',
    "urls.py": """
        from django.urls import include, path
        import views

        urlpatterns = [
            path("boats/<int:pk>/name/", views.name, name="boat-name"),
            path("tides/", include([path("", views.tides)])),
        ]
    """,
    "views.py": """
        from django.contrib.auth.decorators import login_required

        @login_required
        def name(request, pk): ...

        def tides(request): ...
    """,
    "boats.py": """
        from django.urls import reverse

        def describe(boat):
            return {"name": boat.name, "address": reverse("boat-name", args=[boat.pk])}
    """,
    "static/boats.js": "export const rename = (id) => fetch(`/boats/${id}/name/`);\n",
    "tests/test_name.py": """
        from django.test import TestCase

        class NameTests(TestCase):
            def setUp(self):
                super().setUp()
                self.url = "/boats/1/name/"

            def test_page(self):
                self.client.get(self.url)
    """,
    "tests/test_others.py": """
        from django.test import TestCase
        from boats import describe

        class OtherTests(TestCase):
            def setUp(self):
                super().setUp()

            def test_description(self):
                assert describe(None)["name"]

            def test_tides(self):
                self.client.get("/tides/")
    """,
}


@pytest.mark.parametrize(("view", "test"), [("name", "NameTests.test_page"), ("tides", "OtherTests.test_tides")])
def test_a_view_selects_only_the_tests_that_request_it(repo, view, test):
    repo.commit(SITE)
    with Project(repo.path) as project:
        assert [each.symbol for each in reaching(project.workspace(), f"views.py::{view}").tests] == [test]


def test_a_request_shows_in_the_impact_of_its_view(repo):
    repo.commit(SITE)
    with Project(repo.path) as project:
        callers = impact(project.workspace(), "views.py::name").callers
    assert "static/boats.js" in [each.path for each in callers]


def test_a_moved_address_comes_with_its_fix(repo):
    base = repo.commit(SITE)
    head = repo.commit({"urls.py": SITE["urls.py"].replace("/name/", "/title/")})
    with Project(repo.path) as project:
        (finding,) = project.review(base=base, head=head, only=["broken-link"]).findings
    assert finding.fix.replacement == "export const rename = (id) => fetch(`/boats/${id}/title/`);"


PIECES = [
    ("boats", "boats"),
    (r"(?P<pk>\d+)", "12"),
    (r"(?P<slug>[^/]+)", "a-b"),
    (r"(?P<rest>.*)", "a/b"),
    (r"(new|old)", "old"),
    (r"feed\.xml", "feed.xml"),
    (r"v[0-9]{1,2}", "v10"),
    (r"tide(s)?", "tide"),
    (r"quays?", "quay"),
    (r"\w+", "word"),
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4, unique=True))
def test_a_path_serves_whatever_its_regular_expression_does(pieces):
    pattern, address = "/".join(each for each, _ in pieces), "/".join(each for _, each in pieces)
    assert re.fullmatch(pattern, address)
    assert closeness(from_regex(f"^{pattern}$"), f"/{address}") is not None


@pytest.mark.parametrize(
    ("path", "address", "is_served"),
    [
        ("/boats/:id?", "/boats", True),
        ("/boats{/:id}", "/boats/7", True),
        ("/boats/:id", "/boats/7/crew", False),
        ("/files/*rest", "/files/a/b", True),
        ("/cover*", "/crew", False),
        ("/api/boats", f"{HOLE}/boats", True),
        ("/api/:name", f"{HOLE}/boats", False),
        ("/boats/new", f"/boats/{HOLE}", False),
    ],
)
def test_what_a_path_serves(path, address, is_served):
    assert any(closeness(each, address) is not None for each in from_colons(path)) == is_served


def test_a_placeholder_with_a_test_of_its_own_shadows_nothing():
    assert covers("/boats/{name}", "/boats/new")
    assert not covers("/boats/{id:number}", "/boats/new")
    assert not covers("/boats/{id:some}", "/boats/new")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(['"', "/a", "{{", "}}", "{#", "#}", "<!--", "-->", "\n", "href=", " + ", "'"])))
def test_an_address_in_markup_is_on_the_line_that_spells_it(pieces):
    text = "".join(pieces)
    for request in requests_in_markup("page.html", text, with_scripts=True):
        assert "/a" in "\n".join(text.split("\n")[request.place.line - 1 :])
        assert request.address.lstrip(HOLE).startswith("/")
