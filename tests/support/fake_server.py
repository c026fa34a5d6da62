"""An HTTP server on loopback with routes, paging and injected faults, for the fake hosts."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "t0ken-for-the-fake-host"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: dict


@dataclass
class Reply:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


@dataclass
class Fault:
    pattern: str
    reply: Reply
    times: int
    after_effect: bool


class FakeServer:
    """A subclass lists `routes` as ("METHOD path pattern", handler) and may refuse a request in `screen`."""

    prefix = ""
    default_page = 20

    def __init__(self, tls=None):
        self.requests = []
        self.faults = []
        self.before_request = lambda request: None
        self._last_id = 2**31
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, pattern, status, *, times=1, after_effect=False, headers=None, message="Injected fault", **body):
        """The next requests that match "METHOD path" fail, before or after they have had their effect."""
        self.faults.append(
            Fault(pattern, Reply(status, {"message": message, **body}, headers or {}), times, after_effect)
        )

    @property
    def writes(self):
        return [one for one in self.requests if one.method != "GET" and "query" not in one.body.get("query", "")]

    def next_id(self):
        self._last_id += 1
        return self._last_id

    def page(self, request, items):
        size = min(100, int(request.query.get("per_page", self.default_page)))
        number = int(request.query.get("page", 1))
        headers = {}
        if number * size < len(items):
            query = urlencode({**request.query, "page": number + 1})
            headers["Link"] = f'<{self.url}{request.path}?{query}>; rel="next"'
        return Reply(200, items[(number - 1) * size : number * size], headers)

    def answer(self, request):
        self.before_request(request)
        self.requests.append(request)
        line = f"{request.method} {request.path.removeprefix(self.prefix)}"
        fault = next((fault for fault in self.faults if fault.times and re.search(fault.pattern, line)), None)
        if fault is None:
            return self._route(line, request)
        fault.times -= 1
        if fault.after_effect:
            self._route(line, request)
        return fault.reply

    def _route(self, line, request):
        if refusal := self.screen(request):
            return refusal
        for pattern, handler in self.routes():
            if found := re.fullmatch(pattern, line):
                return handler(request, *found.groups())
        return Reply(404, {"message": "Not Found"})


def hunks(origin, base, head, context):
    """For each changed file's (old path, new path), the lines of head in each hunk of the host's own diff."""
    files = {}
    for section in origin.git("diff", "-M", f"-U{context}", base, head).split("\ndiff --git "):
        if paths := re.search(r"^--- (?:a/(.*?)|/dev/null)\t?\n\+\+\+ b/(.*?)\t?$", section, re.MULTILINE):
            spans = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", section, re.MULTILINE)
            lines = [range(int(start), int(start) + int(count or 1)) for start, count in spans]
            files[paths[1] or paths[2], paths[2]] = lines
    return files


def _handler(fake):
    class Handler(BaseHTTPRequestHandler):
        def serve(self):
            url = urlsplit(self.path)
            content = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            body = json.loads(content) if content else {}
            reply = fake.answer(Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body))
            payload = b"" if reply.body is None else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            headers = {"Content-Type": "application/json", "Content-Length": len(payload), **reply.headers}
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(payload)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve  # noqa: N815

        def log_message(self, *arguments):
            pass

    return Handler
