"""What fixtures cannot show of settings, dotted paths and tasks: fixes, reach, and manifests as people save them."""

import pytest

from moss_review.api import Project
from moss_review.queries.impact import impact

GUARD = "class {}:\n    def __call__(self, request):\n        return request.limit(10)\n"


def findings(repo, base, head, *rules):
    repo.commit(base)
    repo.commit(head)
    with Project(repo.path) as project:
        return project.review(base="HEAD~", head="HEAD", only=list(rules)).findings


def test_a_renamed_setting_and_a_renamed_class_come_with_their_fixes(repo):
    settings = "INSTALLED_APPS = []\n{} = 12\nMIDDLEWARE = ['shop.guards.Throttle']\n"
    base = {
        "shop/__init__.py": "",
        "shop/settings.py": settings.format("FEE"),
        "shop/guards.py": GUARD.format("Throttle"),
        "shop/fees.py": "from django.conf import settings\n\nFEE = settings.FEE\n",
    }
    head = {"shop/settings.py": settings.format("PRICE"), "shop/guards.py": GUARD.format("Limit")}
    found = findings(repo, base, head, "broken-link", "missing-symbol")
    assert {each.fix.replacement for each in found} == {"FEE = settings.PRICE", "MIDDLEWARE = ['shop.guards.Limit']"}


@pytest.mark.parametrize(
    ("target", "user"), [("send", "shop/jobs.py"), ("serve", "Procfile"), ("shop/conf.py::FEE", "shop/jobs.py")]
)
def test_a_link_shows_in_impact(repo, target, user):
    jobs = "from celery import current_app\nfrom django.conf import settings\n\n"
    repo.commit(
        {
            "shop/__init__.py": "",
            "shop/conf.py": "INSTALLED_APPS = []\nFEE = 12\n",
            "shop/mail.py": "from celery import shared_task\n\n@shared_task(name='post')\ndef send(): ...\n",
            "shop/web.py": "def serve(): ...\n",
            "shop/jobs.py": jobs + "def run():\n    current_app.send_task('post', [settings.FEE])\n",
            "tests/test_jobs.py": "from shop.jobs import run\n\ndef test_run():\n    assert run()\n",
            "Procfile": "web: gunicorn shop.web:serve\n",
        }
    )
    with Project(repo.path) as project:
        answer = impact(project.workspace(), target)
    assert user in [each.path for each in answer.callers if each.certain]
    assert [each.symbol for each in answer.tests] == ([] if user == "Procfile" else ["test_run"])


@pytest.mark.parametrize(
    ("saved", "missing"),
    [
        (b"lxml==5\n", ["redis"]),
        (b"\xef\xbb\xbfLXML >= 5 ; python_version > '3'\r\n# redis\r\n", ["redis"]),
        (b"lxml==5 \\\n    --hash=sha256:00\n-e git+https://example.org/x.git#egg=redis\n", []),
        ("lxml==5\r\nredis\r\n".encode("utf-16"), []),
    ],
)
def test_a_requirements_file_is_read_as_it_was_saved(repo, saved, missing):
    (repo.path / "requirements.txt").write_bytes(saved)
    found = findings(repo, {"app.py": ""}, {"app.py": "import lxml\nimport redis\n"}, "undeclared-dependency")
    assert [each.symbol for each in found] == missing
