"""People and a runner on a real Gitea, which `scripts/start-gitea` starts.

The runner speaks Gitea's own protocol, so each job's event, variables and token are the server's.
"""

import json
import time
from base64 import b64decode

import requests

from support.repository import ScratchRepository

PASSWORD = "only-for-tests"
PEOPLE = ("grace", "ada")
JOB_VARIABLES = ("api_url", "event_name", "repository", "run_id", "server_url", "sha", "token")


def eventually(look):
    """Gitea does much of its work after it has answered."""
    for _ in range(1200):
        if found := look():
            return found
        time.sleep(0.1)
    raise AssertionError("Gitea never got there")


class Gitea:
    def __init__(self, url):
        self.url = url
        for name in PEOPLE:
            account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
            self.api("POST", "admin/users", by="admin", must_change_password=False, **account)

    def api(self, verb, path, by="grace", **content):
        reply = requests.request(verb, f"{self.url}/api/v1/{path}", json=content, auth=(by, PASSWORD), timeout=60)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None

    def remote(self, repository, by):
        return self.url.replace("://", f"://{by}:{PASSWORD}@") + f"/{repository}.git"

    def browser(self, by):
        session = requests.Session()
        session.post(f"{self.url}/user/login", {"user_name": by, "password": PASSWORD}, timeout=60)
        return session

    def click(self, by, path, form):
        """For what only the web pages offer."""
        session = self.browser(by)
        session.get(self.url, timeout=60)
        assert session.post(f"{self.url}/{path}", form | {"_csrf": session.cookies.get("_csrf")}, timeout=60).ok


class Runner:
    def __init__(self, gitea, repository):
        self._url = f"{gitea.url}/api/actions/runner.v1.RunnerService"
        self._gitea, self._repository = gitea, repository
        self._headers = {}
        token = gitea.api("POST", f"repos/{repository}/actions/runners/registration-token")["token"]
        runner = self._call("Register", name="tests", token=token, labels=["ubuntu-latest"])["runner"]
        self._headers = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}

    def _call(self, method, **content):
        reply = requests.post(f"{self._url}/{method}", json=content, headers=self._headers, timeout=60)
        assert reply.ok, reply.text
        return reply.json()

    def _approve(self):
        """A stranger's first job waits for a maintainer."""
        for run in self._gitea.api("GET", f"repos/{self._repository}/actions/runs?status=queued")["workflow_runs"]:
            self._gitea.click("grace", f"{self._repository}/actions/runs/{run['run_number']}/approve", {})

    def next_job(self, head):
        """Waits for the job of a pull request at this commit, and passes over any other."""

        def look():
            task = self._call("FetchTask").get("task")
            if not task:
                self._approve()
            pull = task and task["context"]["event"].get("pull_request")
            return task if pull and pull["head"]["sha"] == head else None

        return Job(eventually(look))


class Job:
    def __init__(self, task):
        self.context = task["context"]
        self.workflow = b64decode(task["workflowPayload"]).decode()

    def check_out(self, folder, *options):
        """As `actions/checkout` does, with `persist-credentials: false`."""
        context = self.context
        clone = ScratchRepository(folder)
        clone.git("remote", "add", "origin", f"{context['server_url'].rstrip('/')}/{context['repository']}")
        with_token = ("-c", f"http.extraheader=Authorization: Bearer {context['token']}")
        clone.git(*with_token, "fetch", "--quiet", "--no-tags", *options, "origin", context["sha"])
        clone.git(*with_token, "checkout", "--quiet", context["sha"])
        return clone

    def environment(self, folder):
        event = folder / "event.json"
        event.write_text(json.dumps(self.context["event"]))
        variables = {f"GITHUB_{name.upper()}": str(self.context[name]) for name in JOB_VARIABLES}
        return variables | {"GITHUB_EVENT_PATH": str(event), "GITHUB_ACTIONS": "true", "GITEA_ACTIONS": "true"}
