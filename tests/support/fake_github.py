"""One pull request on a GitHub Enterprise Server, with the limits that the real one enforces.

`origin` is a repository whose branch `feature` is proposed for `main`.
"""

import json

from support.fake_server import TOKEN, FakeServer, Reply, hunks

REPOSITORY = "acme/shop"
NUMBER = 7
BOT = "github-actions[bot]"
LONGEST_BODY = 65_536


class FakeGitHub(FakeServer):
    prefix = "/api/v3"
    default_page = 30
    token_variable = "GITHUB_TOKEN"
    create_summary = r"POST .*/issues/\d+/comments"
    create_inline = r"POST .*/pulls/\d+/(reviews|comments)"

    def __init__(self, origin, tls=None):
        super().__init__(tls)
        self.origin = origin
        self.author, self.bot_author, self.draft, self.fork = "ada", False, False, False
        self.maintainers = {"grace"}
        self.read_only = False
        self.may_resolve = True
        self.unplaceable = set()
        self.comments, self.review_comments, self.reviews = [], [], []

    def environment(self, folder, event=None, run=1):
        """What the runner gives a job. By default the event is a push to the pull request."""
        path = folder / "event.json"
        path.write_text(json.dumps(event or {"pull_request": self.pull()}))
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_EVENT_PATH": str(path),
            "GITHUB_RUN_ID": str(run),
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
        }

    def pull(self):
        head, base = self.origin.git("rev-parse", "feature", "main").split()
        source = f"{self.author}/shop" if self.fork else REPOSITORY
        return {
            "number": NUMBER,
            "draft": self.draft,
            "user": {"login": self.author, "type": "Bot" if self.bot_author else "User"},
            "head": {"sha": head, "ref": "feature", "repo": {"full_name": source}},
            "base": {"sha": base, "ref": "main", "repo": {"full_name": REPOSITORY}},
        }

    # What people see and do.

    @property
    def summaries(self):
        return [comment["body"] for comment in self.comments if comment["user"]["login"] == BOT]

    @property
    def threads(self):
        return [comment for comment in self.review_comments if "in_reply_to_id" not in comment]

    def comment(self, body, by=BOT):
        self.comments.append({"id": self.next_id(), "body": body, "user": {"login": by}})
        return self.comments[-1]

    def start_thread(self, body, by=BOT, **position):
        thread = {"id": self.next_id(), "body": body, "user": {"login": by}, "resolved_by": None, **position}
        self.review_comments.append(thread)
        return thread

    def reply(self, thread, by):
        self.start_thread("Is that so?", by, in_reply_to_id=thread["id"])

    def resolve(self, thread, by):
        thread["resolved_by"] = by

    # The API.

    def screen(self, request):
        if request.headers.get("Authorization", "").split()[-1:] != [TOKEN]:
            return Reply(401, {"message": "Bad credentials"})
        if self.read_only and request.method != "GET" and request.path != "/api/graphql":
            return Reply(403, {"message": "Resource not accessible by integration"})
        if len(request.body.get("body", "")) > LONGEST_BODY:
            return Reply(422, {"message": "Validation Failed"})
        return None

    def routes(self):
        repo = f"/repos/{REPOSITORY}"
        return [
            ("GET /user", lambda _: Reply(403, {"message": "Resource not accessible by integration"})),
            ("POST /api/graphql", self._graphql),
            (rf"GET {repo}/compare/(\w+)\.\.\.(\w+)", self._compare),
            (rf"GET {repo}/collaborators/(.+)/permission", self._permission),
            (f"GET {repo}/pulls", self._pulls),
            (f"GET {repo}/pulls/{NUMBER}", lambda _: Reply(200, self.pull())),
            (f"GET {repo}/issues/{NUMBER}/comments", lambda request: self.page(request, self.comments)),
            (f"POST {repo}/issues/{NUMBER}/comments", lambda one: Reply(201, self.comment(one.body["body"]))),
            (rf"(?:PATCH|DELETE) {repo}/(issues|pulls)/comments/(\d+)", self._change),
            (f"GET {repo}/pulls/{NUMBER}/comments", lambda request: self.page(request, self.review_comments)),
            (f"POST {repo}/pulls/{NUMBER}/comments", self._single),
            (f"POST {repo}/pulls/{NUMBER}/reviews", self._review),
        ]

    def _compare(self, request, base, head):
        return Reply(200, {"merge_base_commit": {"sha": self.origin.git("merge-base", base, head)}})

    def _permission(self, request, login):
        return Reply(200, {"permission": "write" if login in self.maintainers else "read"})

    def _pulls(self, request):
        pull = self.pull()
        label = pull["head"]["repo"]["full_name"].partition("/")[0] + ":feature"
        return self.page(request, [pull] if request.query.get("head", label) == label else [])

    def _change(self, request, kind, number):
        comments = self.comments if kind == "issues" else self.review_comments
        comment = next(comment for comment in comments if comment["id"] == int(number))
        if request.method == "DELETE":
            comments.remove(comment)
            return Reply(204)
        comment["body"] = request.body["body"]
        return Reply(200, comment)

    def _fits(self, commit, comment):
        shown = hunks(self.origin, self.origin.git("merge-base", "main", commit), commit, context=3)
        spans = next((spans for (_, path), spans in shown.items() if path == comment["path"]), [])
        first, last = comment.get("start_line", comment["line"]), comment["line"]
        return (
            comment["side"] == comment.get("start_side", "RIGHT") == "RIGHT"
            and ("start_line" not in comment or first < last)
            and any(first in span and last in span for span in spans)
            and last not in self.unplaceable
            and len(comment["body"]) <= LONGEST_BODY
        )

    def _single(self, request):
        if not self._fits(request.body["commit_id"], request.body):
            return Reply(422, {"message": "Validation Failed"})
        return Reply(201, self.start_thread(**request.body))

    def _review(self, request):
        review = request.body
        placed = all(self._fits(review["commit_id"], comment) for comment in review["comments"])
        if not placed or review.get("event") != "COMMENT" or not review.get("body"):
            return Reply(422, {"message": "Unprocessable Entity"})
        self.reviews.append(review)
        for comment in review["comments"]:
            self.start_thread(**comment)
        return Reply(200, {"id": self.next_id()})

    def _graphql(self, request):
        query, variables = request.body["query"], request.body["variables"]
        if "reviewThreads" in query:
            start = int(variables["after"] or 0)
            nodes = [_node(thread) for thread in self.threads[start : start + 100]]
            page = {"hasNextPage": start + 100 < len(self.threads), "endCursor": str(start + 100)}
            threads = {"reviewThreads": {"nodes": nodes, "pageInfo": page}}
            return Reply(200, {"data": {"repository": {"pullRequest": threads}}})
        if not query.startswith("mutation"):
            return Reply(200, {"data": {"viewer": {"login": BOT}}})
        if self.read_only or not self.may_resolve:
            return Reply(200, {"errors": [{"type": "FORBIDDEN", "message": "Resource not accessible"}]})
        thread = next(thread for thread in self.threads if _node(thread)["id"] == variables["threadId"])
        self.resolve(thread, None if "unresolve" in query else BOT)
        return Reply(200, {"data": {}})


def _node(thread):
    resolver = thread["resolved_by"]
    return {
        "id": f"PRRT_{thread['id']}",
        "isResolved": bool(resolver),
        "resolvedBy": resolver and {"login": resolver},
        "comments": {"nodes": [{"body": thread["body"], "viewerDidAuthor": thread["user"]["login"] == BOT}]},
    }
