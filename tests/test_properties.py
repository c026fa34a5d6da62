"""What must hold for any change, tried on seeded random ones."""

import itertools
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moss_review.api import Project, review
from moss_review.index.worker import extract
from moss_review.languages.registry import SUFFIXES
from moss_review.model.facts import Facts, Passing
from moss_review.model.values import Signature
from moss_review.resolve.arguments import misfit, narrowing
from support.fixtures import FOLDER, scenarios
from support.repository import ScratchRepository

NAMES = ["a", "b", "c"]
QUICK = ["callers", "dead-code", "tests", "drift"]
SAMPLES = sorted(
    {
        (SUFFIXES[suffix], content)
        for file in FOLDER.glob("*/*.md")
        for scenario in scenarios(file)
        for path, content in scenario.files["head"].items()
        if (suffix := path.rpartition(".")[2]) in SUFFIXES and content
    }
)


@st.composite
def parameter_lists(draw):
    names = draw(st.lists(st.sampled_from(NAMES), unique=True))
    required = draw(st.integers(0, len(names)))
    parts = [name if position < required else f"{name}=0" for position, name in enumerate(names)]
    star = draw(st.integers(0, len(parts)))
    slash = draw(st.integers(0, star))
    marker = draw(st.sampled_from(["*rest", "*" if parts[star:] else ""]))
    parts = [*parts[:slash], "/" * bool(slash), *parts[slash:star], marker, *parts[star:]]
    return ", ".join(filter(None, [*parts, draw(st.sampled_from(["", "**more"]))]))


@st.composite
def projects(draw):
    functions = draw(st.lists(st.sampled_from(["load", "save", "_check"]), unique=True, min_size=1))
    body = st.sampled_from(["return 1", "return _check()", "if x > 1: raise ValueError('no')", "return {'k': (1,)}"])
    library = "".join(f"def {name}({draw(parameter_lists())}):\n    {draw(body)}\n" for name in functions)
    calls = draw(st.lists(st.sampled_from(["load(1)", "save(a=1)", "save(1, 2)", "load()"]), unique=True))
    return {"lib.py": library, "app.py": "import lib\n" + "".join(f"lib.{call}\n" for call in calls)}


@pytest.fixture(scope="module")
def new_repo(tmp_path_factory):
    return lambda: ScratchRepository(tmp_path_factory.mktemp("repo"))


def signature(parameters):
    return Signature(None, tuple(extract("python", f"def f({parameters}): ...".encode()).definitions[1].parameters))


def all_calls():
    keywords = [each for size in range(4) for each in itertools.combinations([*NAMES, "other"], size)]
    return itertools.product(range(6), keywords)


def accepts(parameters):
    function = eval(f"lambda {parameters}: None")

    def fits(count, keywords):
        try:
            function(*range(count), **dict.fromkeys(keywords))
        except TypeError:
            return False
        return True

    return {call for call in all_calls() if fits(*call)}


@given(parameter_lists())
def test_arguments_fit_exactly_when_python_accepts_them(parameters):
    ours = signature(parameters)
    assert {call for call in all_calls() if not misfit(ours, *call)} == accepts(parameters)


@settings(max_examples=200)
@given(parameter_lists(), parameter_lists())
def test_a_signature_is_narrowed_exactly_when_some_call_stops_fitting(old, new):
    # A keyword that only `**more` caught may clash with any new name, which no caller of today would suffer.
    known = {"other", *(each.name for each in signature(old).parameters if each.passing is not Passing.POSITION)}
    lost = {call for call in accepts(old) - accepts(new) if known.issuperset(call[1])}
    assert bool(narrowing(signature(old), signature(new))) == bool(lost)


@settings(max_examples=400)
@given(st.sampled_from(SAMPLES), st.data())
def test_no_damage_to_a_file_crashes_its_reader(sample, data):
    language, content = sample
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.integers(start, min(len(content), start + 30)))
    noise = data.draw(
        st.sampled_from([b"", b"(", b")", b"{", b"}", b"\n", b"'", b"*", b":", b",", b".", b"@", b"\xff", b" as "])
    )
    assert isinstance(extract(language, content[:start] + noise + content[end:]), Facts)


@settings(max_examples=8)
@given(before=projects(), after=projects())
def test_patch_commits_cold_warm_and_indexed_agree(new_repo, before, after):
    repo = new_repo()
    base, head = repo.commit(before), repo.commit(after)
    cold = review(repo.path, base=base, head=head, only=QUICK)
    with Project(repo.path) as project:
        project.workspace().code.fill(lambda _: None)
    from_patch = review(repo.path, patch=repo.git_bytes("diff", base, head), base=base, only=QUICK)

    assert cold.complete
    assert review(repo.path, base=base, head=head, only=QUICK) == cold
    assert (from_patch.findings, from_patch.changes) == (cold.findings, cold.changes)


@settings(max_examples=8)
@given(before=projects(), after=projects(), shift=st.integers(1, 5))
def test_a_fingerprint_survives_a_line_shift(new_repo, before, after, shift):
    def fingerprints(padding):
        repo = new_repo()
        base, head = (repo.commit({path: padding + text for path, text in side.items()}) for side in (before, after))
        return sorted(finding.fingerprint for finding in review(repo.path, base=base, head=head, only=QUICK).findings)

    assert fingerprints("") == fingerprints("# A comment\n" * shift)


@settings(max_examples=6)
@given(project=projects(), width=st.sampled_from([20, 120]))
def test_reformatting_changes_nothing(new_repo, project, width):
    repo = new_repo()
    repo.commit(project)
    command = [sys.executable, "-m", "ruff", "format", "--quiet", "--isolated", "--no-cache", f"--line-length={width}"]
    subprocess.run(command, cwd=repo.path, check=True)
    report = review(repo.path)
    assert (report.complete, report.findings) == (True, [])
    assert {change.kind for change in report.changes} <= {"cosmetic"}
