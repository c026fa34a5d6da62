"""`init`, `ci` and `post` against a real Gitea, with private repositories and the jobs' own tokens."""

import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from support.fake_project import BASE, BREAKING, BROKEN_LINE
from support.real_gitea import Gitea, Runner, eventually
from support.repository import ScratchRepository

ROOT = Path(__file__).parents[2]
MENDED_SHOP = BASE["shop.py"].replace("charge(1)", "charge(2, 'EUR')")

pytestmark = pytest.mark.skipif(
    not (ROOT / ".tools/gitea").exists(), reason="Gitea is not installed. Run scripts/install-test-tools."
)


@pytest.fixture(scope="module")
def gitea():
    command = [sys.executable, ROOT / "scripts/start-gitea"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield Gitea(server.stdout.readline().strip())


class Shop:
    """Grace's private repository, set up by `init`, and its first pull request."""

    names = count()

    def __init__(self, gitea, folder):
        self.gitea, self.folder, self.jobs = gitea, folder, count()
        name = f"shop{next(self.names)}"
        self.name = self.source = f"grace/{name}"
        self.author, self.is_proposed = "grace", False
        gitea.api("POST", "user/repos", name=name, private=True, default_branch="main")
        self.work = ScratchRepository(folder / "work")
        assert self.work.run("init", "--host", "gitea", "--source", f"{gitea.url}/tools/moss-review").returncode == 0
        self.commit_on_main(BASE)
        self.work.git("branch", "feature")
        self.runner = Runner(gitea, self.name)

    def api(self, verb, path, **content):
        return self.gitea.api(verb, f"repos/{self.name}/{path}", **content)

    def commit_on_main(self, files):
        if self.work.git("branch", "--show-current") != "main":
            self.work.git("switch", "--quiet", "main")
        self.work.commit(files)
        self.work.git("push", "--quiet", self.gitea.remote(self.name, "grace"), "main")
        eventually(lambda: not self.gitea.api("GET", f"repos/{self.name}")["empty"])

    def fork(self):
        self.api("PUT", "collaborators/ada", permission="read")
        self.author, self.source = "ada", self.api("POST", "forks", by="ada")["full_name"]

    def push(self, files):
        """Returns the job that Gitea starts for it."""
        self.work.git("switch", "--quiet", "feature")
        head = self.work.commit(files)
        self.work.git("push", "--quiet", self.gitea.remote(self.source, self.author), "feature")
        if not self.is_proposed:
            self.api("POST", "pulls", by=self.author, head=f"{self.author}:feature", base="main", title="Currencies")
            self.is_proposed = True
        return self.runner.next_job(head)

    def run(self, job, *arguments, fetch=("--depth=1",), command=("ci", "--only=broken-call"), **variables):
        clone = job.check_out(self.folder / f"job{next(self.jobs)}", *fetch)
        result = clone.run(*command, *arguments, env=job.environment(self.folder) | variables)
        assert job.context["token"] not in result.stdout + result.stderr
        return result

    @property
    def summary(self):
        [comment] = [one for one in self.api("GET", "issues/1/comments") if "moss-review" in one["body"]]
        return comment["body"]

    @property
    def threads(self):
        reviews = [review for page in range(1, 5) for review in self.api("GET", f"pulls/1/reviews?page={page}")]
        return [one for review in reviews for one in self.api("GET", f"pulls/1/reviews/{review['id']}/comments")]

    def resolve(self, thread, by):
        form = {"origin": "timeline", "action": "Resolve", "comment_id": thread["id"]}
        self.gitea.click(by, f"{self.name}/issues/resolve_conversation", form)


@pytest.fixture
def shop(gitea, tmp_path):
    return Shop(gitea, tmp_path)


def test_three_pushes_keep_one_summary_and_one_thread(shop):
    job = shop.push(BREAKING)
    assert f"uses: {shop.gitea.url}/tools/moss-review@main" in job.workflow
    for _ in range(3):
        # Enough to push ours off the first page.
        shop.api("POST", "issues/1/comments", body="Nice")
        shop.api("POST", "pulls/1/reviews", body="Nice", event="COMMENT")
    for _ in range(2):
        result = shop.run(job)
        assert (result.returncode, result.stderr) == (1, "")
    assert "2 critical" in shop.summary
    link = f"{shop.name}/src/commit/{job.context['sha']}/renew.py"
    assert f"{shop.gitea.url}/{link}#L3" in shop.summary
    assert shop.gitea.browser("grace").get(f"{shop.gitea.url}/{link}").ok
    assert [(thread["path"], thread["position"]) for thread in shop.threads] == [("shop.py", BROKEN_LINE)]

    assert shop.run(shop.push({"renew.py": None, "shop.py": MENDED_SHOP})).returncode == 0
    assert "2 fixed" in shop.summary
    assert "Fixed" in shop.threads[0]["body"]

    # Tidying away a fixed thread is no dismissal of what comes back.
    shop.resolve(shop.threads[0], "grace")
    assert shop.run(shop.push(BREAKING)).returncode == 1
    [thread] = shop.threads
    assert "Fixed" not in thread["body"]
    assert "1 new" in shop.summary


def test_a_maintainer_dismisses_a_finding(shop):
    assert shop.run(shop.push(BREAKING | {"renew.py": None})).returncode == 1
    shop.resolve(shop.threads[0], "grace")
    assert shop.run(shop.push({"notes.txt": "More\n"})).returncode == 0
    assert "1 dismissed" in shop.summary


@pytest.mark.parametrize("fetch", [["--depth=1"], ["--depth=1", "--filter=blob:none"], ["--filter=tree:0"]])
def test_a_break_that_appears_only_on_merging(shop, fetch):
    shop.commit_on_main({"gift.py": "from billing import charge\n\ncharge(9)\n"})
    job = shop.push({"billing.py": BREAKING["billing.py"], "renew.py": None, "shop.py": MENDED_SHOP})
    assert shop.run(job, fetch=fetch).returncode == 1
    assert "gift.py:3" in shop.summary


def test_a_fork_posts_for_itself_and_its_author_dismisses_nothing(shop):
    shop.fork()
    job = shop.push(BREAKING | {"renew.py": None})
    assert shop.run(job).returncode == 1
    shop.resolve(shop.threads[0], "ada")
    assert shop.threads[0]["resolver"]["login"] == "ada"
    assert shop.run(job).returncode == 1
    assert "1 critical" in shop.summary
    result = shop.run(shop.push({"shop.py": MENDED_SHOP}))
    assert (result.returncode, result.stderr) == (0, "")
    assert "1 fixed" in shop.summary


def test_a_saved_report_is_posted_with_a_personal_token(shop):
    job, report = shop.push(BREAKING), shop.folder / "report.json"
    assert shop.run(job, "--no-comment", "--report", report).returncode == 1

    def post(*scopes):
        token = shop.gitea.api("POST", "users/grace/tokens", name=scopes[0], scopes=scopes)["sha1"]
        return shop.run(job, report, command=["post"], GITHUB_TOKEN=token)

    refused = post("write:issue", "write:repository")
    assert refused.returncode == 2
    assert "Gitea answered 403 (token does not have" in refused.stderr
    assert post("read:user", "write:issue", "write:repository").returncode == 0
    assert "2 critical" in shop.summary
    assert len(shop.threads) == 1
