import pytest

from moss_review.api import ReviewError, review

BEFORE = {"billing.py": "def charge(amount): ...\n", "jobs/shop.py": "from billing import charge\n\ncharge(5)\n"}
BREAK = {"billing.py": "def charge(amount, currency): ...\n"}
SILENCE = '[levels]\nbroken-call = "off"\n'


def levels(repo, **options):
    return [finding.severity.value for finding in review(repo.path, only=["broken-call"], **options).findings]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (".moss-review.toml", '[levels]\nbroken-call = "warning"\n', ["warning"]),
        (".moss-review.toml", '[levels]\ncallers = "off"\n', []),
        (
            ".moss-review.toml",
            '[[overrides]]\npaths = ["jobs/"]\nlevels = { broken-call = "suggestion" }\n',
            ["suggestion"],
        ),
        (".moss-review.toml", '[[overrides]]\npaths = ["web/"]\nlevels = { broken-call = "off" }\n', ["critical"]),
        (".moss-review.toml", 'ignore = ["jobs/**"]\n', []),
        (".moss-review.toml", b'\xef\xbb\xbf[levels]\r\nbroken-call = "off"\r\n', []),
        ("pyproject.toml", '[tool.moss-review.levels]\nbroken-call = "off"\n', []),
        ("pyproject.toml", '[project]\nname = "moss-review-plugin"\n', ["critical"]),
    ],
)
def test_levels_and_paths(repo, name, content, expected):
    repo.commit(BEFORE | {name: content})
    repo.write(BREAK)
    assert levels(repo) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('ignor = ["a"]\n', "no key `ignor`. Did you mean `ignore`?"),
        ('[levels]\nbroken-cal = "off"\n', "Did you mean `broken-call`?"),
        ('[levels]\norphaned = "error"\n', "Use one of critical, warning, suggestion, off"),
        ('ignore = "docs/"\n', "Expected `array`, got `str`"),
        ('semgrep-rules = ["rules/"]\n', "no YAML file"),
        ("ignore = [\n", "not valid TOML"),
        ("ignore = []\n".encode("utf-16"), "not saved as UTF-8"),
    ],
)
def test_a_bad_setting_names_its_cause(repo, content, message):
    repo.commit({".moss-review.toml": content})
    with pytest.raises(ReviewError) as raised:
        review(repo.path)
    assert message in str(raised.value)


def test_a_change_cannot_choose_its_own_settings(repo):
    base = repo.commit(BEFORE)
    head = repo.commit(BREAK | {".moss-review.toml": SILENCE})
    assert levels(repo, base=base, head=head) == ["critical"]
    assert levels(repo, patch=repo.git_bytes("diff", base, head)) == ["critical"]


def test_settings_come_from_the_tip_of_the_target(repo):
    fork = repo.commit(BEFORE)
    repo.commit({".moss-review.toml": SILENCE})
    repo.git("checkout", "--quiet", "-b", "change", fork)
    repo.commit(BREAK)
    assert levels(repo, base="main", head="change") == []


def test_the_report_lists_the_ignores_that_the_change_added(repo):
    repo.commit(BEFORE)
    repo.write(
        BREAK | {"jobs/shop.py": "from billing import charge\n\ncharge(5)  # moss-review: ignore[broken-call] soon\n"}
    )
    report = review(repo.path, only=["broken-call"])
    assert report.findings == []
    assert [(each.path, each.line, each.rule, each.reason) for each in report.ignores] == [
        ("jobs/shop.py", 3, "broken-call", "soon")
    ]
