"""One merge request on a self-managed GitLab, with the limits that the real one enforces.

`origin` is a repository whose branch `feature` is proposed for `main`.
"""

import re
from datetime import UTC, datetime, timedelta

from support.fake_server import TOKEN, FakeServer, Reply, hunks

PROJECT = 42
NUMBER = 7
BOT = "project_42_bot_5f3a"
USERS = [BOT, "ada", "grace", "mallory"]


def _user(name):
    return {"id": USERS.index(name) + 1, "username": name}


class FakeGitLab(FakeServer):
    prefix = "/api/v4"
    token_variable = "GITLAB_TOKEN"
    create_summary = "POST .*/notes"
    create_inline = "POST .*/discussions"

    def __init__(self, origin, tls=None):
        super().__init__(tls)
        self.origin = origin
        self.author, self.bot_author, self.draft, self.fork = "ada", False, False, False
        self.maintainers = {"grace"}
        self.read_only = False
        self.may_resolve = True
        self.unplaceable = set()
        self.discussions = []
        self.quick_actions = []
        self.is_open = True
        self.now = datetime(2026, 3, 1, tzinfo=UTC)

    def environment(self, folder=None, run=1):
        """What the runner gives a job in a detached merge request pipeline."""
        version = self._version()
        return {
            "GITLAB_CI": "true",
            "GITLAB_TOKEN": TOKEN,
            "CI_SERVER_URL": self.url,
            "CI_API_V4_URL": f"{self.url}/api/v4",
            "CI_PIPELINE_SOURCE": "merge_request_event",
            "CI_PIPELINE_ID": str(run),
            "CI_PROJECT_ID": str(PROJECT),
            "CI_COMMIT_SHA": version["head_commit_sha"],
            "CI_MERGE_REQUEST_EVENT_TYPE": "detached",
            "CI_MERGE_REQUEST_IID": str(NUMBER),
            "CI_MERGE_REQUEST_PROJECT_ID": str(PROJECT),
            "CI_MERGE_REQUEST_PROJECT_URL": f"{self.url}/acme/shop",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": version["base_commit_sha"],
            "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "feature",
            "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
            "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "",
        }

    def branch_environment(self):
        """The same in a branch pipeline."""
        variables = {name: "" if "MERGE_REQUEST" in name else value for name, value in self.environment().items()}
        return variables | {
            "CI_PIPELINE_SOURCE": "push",
            "CI_PROJECT_PATH": "acme/shop",
            "CI_COMMIT_BRANCH": "feature",
            "CI_DEFAULT_BRANCH": "main",
            "CI_OPEN_MERGE_REQUESTS": f"acme/shop!{NUMBER}" if self.is_open else "",
        }

    # What people see and do.

    @property
    def summaries(self):
        notes = [discussion["notes"][0] for discussion in self.discussions]
        return [note["body"] for note in notes if "position" not in note and note["author"] == _user(BOT)]

    @property
    def threads(self):
        return [discussion["notes"][0] for discussion in self.discussions if "position" in discussion["notes"][0]]

    def comment(self, body, by=BOT, **fields):
        note = {
            "id": self.next_id(),
            "body": self._stored(body),
            "author": _user(by),
            "system": False,
            **fields,
        }
        self.discussions.append({"id": f"{note['id']:040x}", "notes": [note]})
        return note

    def start_thread(self, body, by=BOT, **position):
        place = {"path": position.get("new_path"), "line": position.get("new_line")}
        return self.comment(body, by, position=position, resolved=False, resolved_by=None, **place)

    def reply(self, thread, by, system=False):
        note = {"id": self.next_id(), "body": "Is that so?", "author": _user(by), "system": system}
        self._discussion(thread["id"])["notes"].append(note)

    def resolve(self, thread, by):
        self.now += timedelta(minutes=1)
        thread.update(resolved=bool(by), resolved_by=by and _user(by), resolved_at=by and self.now.isoformat())

    def outdate(self, thread, by):
        """A push changes the thread's line, in a project that resolves threads when they become outdated."""
        if thread["resolved"]:
            self.now += timedelta(minutes=1)
        else:
            self.resolve(thread, by)
        self.reply(thread, by, system=True)
        self._discussion(thread["id"])["notes"][-1].update(
            body="changed this line in [version 2 of the diff](/acme/shop/-/merge_requests/7/diffs)",
            created_at=(self.now + timedelta(milliseconds=40)).isoformat(),
        )

    # The API.

    def screen(self, request):
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if TOKEN not in (request.headers.get("PRIVATE-TOKEN"), bearer):
            return Reply(401, {"message": "401 Unauthorized"})
        if self.read_only and request.method != "GET":
            return Reply(403, {"error": "insufficient_scope"})
        return None

    def routes(self):
        request = f"/projects/{PROJECT}/merge_requests/{NUMBER}"
        return [
            ("GET /user", lambda _: Reply(200, _user(BOT))),
            (r"GET /users/\d+", lambda _: Reply(200, {**_user(self.author), "bot": self.bot_author})),
            (rf"GET /projects/{PROJECT}/members/all/(\d+)", self._member),
            (f"GET /projects/{PROJECT}/merge_requests", self._requests),
            (f"GET {request}", self._details),
            (f"GET {request}/versions", self._versions),
            (f"GET {request}/notes", self._notes),
            (f"POST {request}/notes", lambda one: Reply(201, self.comment(one.body["body"]))),
            (rf"(?:PUT|DELETE) {request}(?:/discussions/\w+)?/notes/(\d+)", self._change),
            (f"GET {request}/discussions", lambda one: self.page(one, self.discussions)),
            (f"POST {request}/discussions", self._open),
            (rf"PUT {request}/discussions/(\w+)", self._resolve),
        ]

    def _stored(self, body):
        """Like older releases, this runs a quick action even inside a fence."""
        text = body.replace("\r", "")
        self.quick_actions += re.findall(r"^/(?:close|approve|merge)\b", text, re.MULTILINE | re.IGNORECASE)
        return text.rstrip()

    def _discussion(self, note_id):
        return next(one for one in self.discussions if one["notes"][0]["id"] == note_id)

    def _version(self):
        head, start = self.origin.git("rev-parse", "feature", "main").split()
        base = self.origin.git("merge-base", head, start)
        return {"base_commit_sha": base, "start_commit_sha": start, "head_commit_sha": head}

    def _versions(self, request):
        return self.page(
            request, [self._version(), dict.fromkeys(self._version(), "0" * 40), dict.fromkeys(self._version())]
        )

    def _member(self, request, user):
        if USERS[int(user) - 1] in self.maintainers:
            return Reply(200, {"access_level": 30})
        return Reply(404, {"message": "404 Not found"})

    def _requests(self, request):
        matches = self.is_open and request.query["source_branch"] == "feature"
        return self.page(request, [self._details(request).body] if matches else [])

    def _details(self, request):
        details = {
            "iid": NUMBER,
            "project_id": PROJECT,
            "target_branch": "main",
            "sha": self.origin.git("rev-parse", "feature"),
            "draft": self.draft,
            "author": _user(self.author),
        }
        return Reply(200, {**details, "source_project_id": PROJECT + self.fork, "target_project_id": PROJECT})

    def _notes(self, request):
        notes = [note for discussion in self.discussions for note in discussion["notes"]]
        return self.page(request, sorted(notes, key=lambda note: -note["id"]))

    def _change(self, request, number):
        discussion = self._discussion(int(number))
        if request.method == "DELETE":
            self.discussions.remove(discussion)
            return Reply(204)
        discussion["notes"][0]["body"] = self._stored(request.body["body"])
        return Reply(200, discussion["notes"][0])

    def _open(self, request):
        position, version = request.body["position"], self._version()
        changed = hunks(self.origin, version["base_commit_sha"], version["head_commit_sha"], context=0)
        added = changed.get((position["old_path"], position["new_path"]), [])
        if (
            any(position[f"{end}_sha"] != version[f"{end}_commit_sha"] for end in ("base", "start", "head"))
            or position["position_type"] != "text"
            or "old_line" in position
            or not any(position["new_line"] in lines for lines in added)
            or position["new_line"] in self.unplaceable
        ):
            return Reply(400, {"message": '400 Bad request - Note {:line_code=>["must be a valid line code"]}'})
        return Reply(201, self._discussion(self.start_thread(request.body["body"], **position)["id"]))

    def _resolve(self, request, name):
        if not self.may_resolve:
            return Reply(403, {"message": "403 Forbidden"})
        discussion = self._discussion(int(name, 16))
        self.resolve(discussion["notes"][0], BOT if request.body["resolved"] else None)
        return Reply(200, discussion)
