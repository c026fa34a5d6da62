"""What the standard library and the common frameworks do with their arguments."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from moss_review.flow.taint.values import EVERY_HAZARD, SENT, Hazard, Hazards, Shape, Value, either


class Invocation(Struct, frozen=True):
    library: str
    """The callee's dotted name where it is known to lie outside the repository: `requests.Session().get`."""
    spelling: str
    """The names in the callee as the source has them: `self.cursor.execute`."""
    receiver: Value | None
    arguments: list[Value]
    keywords: dict[str, Value]
    spreads: list[Value]

    @property
    def name(self) -> str:
        return self.spelling.rpartition(".")[2]

    @property
    def given(self) -> list[Value]:
        return [*self.arguments, *self.keywords.values(), *self.spreads]

    def argument(self, position: int, *names: str) -> Value | None:
        if 0 <= position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[name] for name in names if name in self.keywords), None)


def _names(pattern: str) -> str:
    return pattern.replace(".", r"\.").replace("()", r"\(\)")


_CLIENT = r"(requests|httpx|aiohttp)(.\w+)*(())?"
_STARLETTE = "(fastapi|starlette)(.responses)?"

# The hazard, the callee, and the position and keywords of the argument at risk.
_SINKS: list[tuple[Hazard, str, int, tuple[str, ...]]] = [
    (Hazard.COMMAND, "os.(system|popen)|subprocess.get(status)?output", 0, ("command", "cmd")),
    (Hazard.COMMAND, r"asyncio(.subprocess)?.create_subprocess_shell|paramiko\S*.exec_command", 0, ("cmd", "command")),
    (Hazard.CODE, "eval|exec", 0, ()),
    (Hazard.TEMPLATE, "(flask|quart).(render|stream)_template_string", 0, ("source",)),
    (Hazard.TEMPLATE, "(jinja2|django.template|mako.template).Template", 0, ("source", "template_string", "text")),
    (Hazard.TEMPLATE, r"(jinja2.Environment()|django.template\S*|flask\S*jinja_env).from_string", 0, ("source",)),
    (Hazard.SQL, r"(sqlalchemy|sqlmodel)(.\w+)*.text|django.db.models(.expressions)?.RawSQL", 0, ("text", "sql")),
    (Hazard.SQL, "pandas.read_sql(_query)?", 0, ("sql",)),
    (Hazard.PATH, "((io|os|codecs|aiofiles).)?open|os.(remove|unlink|rmdir|listdir|rename)", 0, ("file", "path")),
    (Hazard.PATH, "shutil.(rmtree|move|copy|copy2|copyfile)", 0, ("path", "src")),
    (Hazard.PATH, "shutil.(move|copy|copy2|copyfile)|os.rename", 1, ("dst",)),
    (Hazard.PATH, f"(flask|quart).send_file|{_STARLETTE}.FileResponse", 0, ("path_or_file", "path")),
    (Hazard.PATH, "(flask|quart).send_from_directory", 0, ("directory",)),
    (Hazard.HTML, "(markupsafe|flask).Markup|django.utils.(safestring|html).mark_safe", 0, ("s",)),
    (Hazard.HTML, f"{_STARLETTE}.HTMLResponse", 0, ("content",)),
    (Hazard.FETCH, f"{_CLIENT}.(get|post|put|patch|delete|head|options)", 0, ("url",)),
    (Hazard.FETCH, f"{_CLIENT}.(request|stream)", 1, ("url",)),
    (Hazard.FETCH, "urllib.request.(urlopen|urlretrieve)", 0, ("url",)),
    (Hazard.REDIRECT, "(flask|quart|werkzeug.utils|django.shortcuts).redirect", 0, ("location", "to")),
    (Hazard.REDIRECT, "django(.http(.response)?|.shortcuts).HttpResponse(Permanent)?Redirect", 0, ("redirect_to",)),
    (Hazard.REDIRECT, f"{_STARLETTE}.RedirectResponse", 0, ("url",)),
    (Hazard.OBJECTS, "(pickle|dill|cloudpickle|marshal).loads?|jsonpickle.decode", 0, ()),
    (Hazard.OBJECTS, "yaml.unsafe_load(_all)?|pandas.read_pickle", 0, ("stream",)),
]
_HTML_BY_DEFAULT = _names(
    r"(flask|quart).(make_response|Response)|django.http(.response)?.HttpResponse(NotFound|BadRequest|Forbidden)?"
)
_PROCESS = _names("subprocess.(run|call|check_call|check_output|Popen)")
_SQL_METHODS = r"execute(many|script)?|exec_driver_sql|raw|fetch(row|val|_all|_one)?"
_SQL_TEXT = (
    r"(?is)\s*\(?(select|with\s.*\sas|insert\s+(or\s+\w+\s+)?into|update\s.*\sset|delete\s+from"
    r"|(drop|create|alter)\s+table)\s"
)
_SQL_OWNER = r"(?i)sqlite|psycopg|mysql|asyncpg|django\.db|\b(cur|cursor|objects)\.\w+$"
_DEFUSERS = {
    Hazard.HTML: r"""(?i)(?:\.mimetype|\.content_type|["']content-type["']\]) *= *(?!["']text/html)\S""",
    Hazard.FETCH: r"\b(?:transport|connector|base_url|proxies|proxy)=|\.mount\(",
}
_PATH_METHODS = ("read_text", "read_bytes", "write_text", "write_bytes", "open", "unlink")

CASTS = _names(r"int|float|complex|uuid.UUID|decimal.Decimal|ipaddress.\w+|datetime.\w+.(strptime|fromisoformat)")
"""They raise unless the text has a harmless form."""
HARMLESS = _names(
    r"len|abs|round|hash|ord|range|uuid.uuid\d|secrets.token_\w+|hashlib.\S+|time.time|django.urls.reverse"
    "|(flask|quart).url_for"
)
CONVERTERS: list[tuple[str, Hazards, Shape]] = [
    (_names("(shlex|pipes).(quote|join)"), frozenset({Hazard.COMMAND}), Shape.TEXT),
    (
        _names("(html|markupsafe|flask|django.utils.html).(conditional_)?escape|(bleach|nh3).clean"),
        frozenset({Hazard.HTML, Hazard.SQL}),
        Shape.TEXT,
    ),
    (_names("django.utils.text.slugify|werkzeug(.utils)?.secure_filename"), EVERY_HAZARD, Shape.TEXT),
    (_names("os.path.basename"), frozenset({Hazard.PATH, Hazard.FETCH, Hazard.REDIRECT}), Shape.TEXT),
    (_names("urllib.parse.(quote|quote_plus|urlencode)"), EVERY_HAZARD - {Hazard.PATH}, Shape.TEXT),
    (_names("urllib.parse.(urlparse|urlsplit)"), frozenset(), Shape.URL),
    (_names("urllib.parse.unquote(_plus)?|textwrap.dedent|os.fspath"), frozenset(), Shape.TEXT),
    (_names("os.path.(abspath|normpath|realpath|expanduser|dirname)"), frozenset(), Shape.TEXT),
    (
        _names(r"json.loads?|base64.\w*decode|binascii.(a2b_\w+|unhexlify)|bytes(.fromhex)?|(zlib|gzip).decompress"),
        frozenset(),
        Shape.OTHER,
    ),
    (_names("urllib.request.Request|compile"), frozenset(), Shape.OTHER),
    # `send_file` takes a buffer as content, not as a name.
    (_names("io.(Bytes|String)IO"), frozenset({Hazard.PATH}), Shape.OTHER),
    (_names("list|tuple|set|frozenset|sorted|reversed|iter"), frozenset(), Shape.COLLECTION),
]
"""They hand on their first argument, less the hazards that they remove."""
PATH_BUILDERS = _names(r"os.path.join|pathlib.(Pure)?(Posix)?Path")
NEVER_RETURNS = _names("(flask|quart|werkzeug.exceptions).abort|sys.exit")
TEXT_METHODS = frozenset(
    [
        "strip",
        "lstrip",
        "rstrip",
        "lower",
        "upper",
        "title",
        "capitalize",
        "casefold",
        "encode",
        "decode",
        "removeprefix",
        "removesuffix",
    ]
)
WHOLE_METHODS = frozenset(
    [
        "copy",
        "items",
        "keys",
        "values",
        "dict",
        "to_dict",
        "model_dump",
        "read",
        "get_json",
        "get_data",
        "json",
        "resolve",
        "absolute",
        "expanduser",
    ]
)
SPLIT_METHODS = frozenset(["split", "rsplit", "splitlines", "partition", "rpartition"])
CHECKING_NAME = r"(?i)valid|safe|allow|check|verif|match|ensure|assert|require|sanit|^_*(is|has)_|^is[a-z]"


def is_named(pattern: str, call: Invocation) -> bool:
    return bool(call.library) and _matches(pattern, call.library)


@cache
def _matches(pattern: str, name: str) -> bool:
    return bool(re.fullmatch(pattern, name))


@cache
def _sinks_named(name: str) -> list[tuple[Hazard, str, int, tuple[str, ...]]]:
    return [sink for sink in _SINKS if re.fullmatch(_names(sink[1]), name)]


def may_be_defused(hazard: Hazard, function_source: str) -> bool:
    """Whether the function sets up its response or its HTTP client in a way that we do not follow."""
    return hazard in _DEFUSERS and bool(re.search(_DEFUSERS[hazard], function_source))


def risks(call: Invocation) -> Iterator[tuple[Hazard, Value]]:
    """The arguments that this call would act on."""
    for hazard, value in (*_library_risks(call), *_method_risks(call)):
        if value is not None:
            yield hazard, value


def _library_risks(call: Invocation) -> Iterator[tuple[Hazard, Value | None]]:
    if not call.library:
        return
    for hazard, _, position, keywords in _sinks_named(call.library):
        yield hazard, call.argument(position, *keywords)
    if is_named(_PROCESS, call) and (command := call.argument(0, "args")):
        yield Hazard.COMMAND, _command(command, call.keywords.get("shell"))
    if is_named(_HTML_BY_DEFAULT, call) and (body := call.argument(0, "content", "response")):
        content_type = call.argument(-1, "content_type", "mimetype", "headers")
        is_plain = all(value.shape is Shape.LITERAL for value in call.arguments[1:])
        if body.shape is Shape.TEXT and ("html" in content_type.text if content_type else is_plain):
            yield Hazard.HTML, body
    if call.library in ("yaml.load", "yaml.load_all"):
        loader = call.argument(1, "Loader")
        if loader is None or loader.text in ("Loader", "CLoader", "UnsafeLoader", "CUnsafeLoader"):
            yield Hazard.OBJECTS, call.argument(0, "stream")


def _command(command: Value, shell: Value | None) -> Value | None:
    """Without a shell, only the program's name and a script for `sh -c` are commands."""
    program = command.field("0")
    if shell and shell.constant not in ("False", "None", "0"):
        return (program or command) if shell.constant else None
    script, option = command.field("2"), command.field("1")
    if program and script and option and option.constant == "-c" and program.text.endswith("sh"):
        return script
    return program


def _method_risks(call: Invocation) -> Iterator[tuple[Hazard, Value | None]]:
    """A connection or an upload seldom has a declared type, so the method and its argument must tell."""
    if call.receiver is None:
        return
    query = call.argument(0, "sql", "query", "statement", "operation", "raw_query")
    if query and re.fullmatch(_SQL_METHODS, call.name):
        is_database = re.search(_SQL_OWNER, f"{call.library} {call.spelling}") and "fetch" not in call.name
        if re.match(_SQL_TEXT, query.text) or is_database:
            yield Hazard.SQL, query
    if call.name == "extra" and (clauses := [call.keywords[k] for k in ("where", "select") if k in call.keywords]):
        yield Hazard.SQL, either(clauses)
    if call.name in _PATH_METHODS and call.receiver.shape is Shape.PATH:
        yield Hazard.PATH, call.receiver
    if call.name == "save" and any(taint.key[:2] == (SENT, "files") for taint in call.receiver.taints):
        yield Hazard.PATH, call.argument(0, "dst")
