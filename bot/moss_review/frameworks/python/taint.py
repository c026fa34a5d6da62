"""What the standard library and small libraries do with a client's data."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.security import (
    EVERY_HAZARD,
    NO_HAZARD,
    Hazard,
    Sanitiser,
    Sink,
    ValueShape,
)

CLIENT = r"(requests|httpx|aiohttp)(.\w+)*(())?"


class PythonDataFlow(Framework):
    sinks = (
        Sink(Hazard.COMMAND, Names("os.(system|popen)", "subprocess.get(status)?output"), 0, ("command", "cmd")),
        Sink(Hazard.COMMAND, Names("asyncio(.subprocess)?.create_subprocess_shell"), 0, ("cmd",)),
        Sink(Hazard.COMMAND, Names(r"paramiko\S*.exec_command"), 0, ("command",)),
        Sink(Hazard.COMMAND, Names("subprocess.(run|call|check_call|check_output|Popen)"), 0, ("args",), "shell"),
        Sink(Hazard.CODE, Names("builtins.(eval|exec)")),
        Sink(Hazard.TEMPLATE, Names("(jinja2|mako.template).Template"), 0, ("source", "text")),
        Sink(Hazard.TEMPLATE, Names("jinja2.Environment().from_string"), 0, ("source",)),
        Sink(Hazard.SQL, Names("pandas.read_sql(_query)?"), 0, ("sql",)),
        Sink(Hazard.PATH, Names("(builtins|io|os|codecs|aiofiles).open"), 0, ("file", "path")),
        Sink(Hazard.PATH, Names("os.(remove|unlink|rmdir|listdir|rename)"), 0, ("path", "src")),
        Sink(Hazard.PATH, Names("shutil.(rmtree|move|copy|copy2|copyfile)"), 0, ("path", "src")),
        Sink(Hazard.PATH, Names("shutil.(move|copy|copy2|copyfile)", "os.rename"), 1, ("dst",)),
        Sink(Hazard.FETCH, Names(f"{CLIENT}.(get|post|put|patch|delete|head|options)"), 0, ("url",)),
        Sink(Hazard.FETCH, Names(f"{CLIENT}.(request|stream)"), 1, ("url",)),
        Sink(Hazard.FETCH, Names("urllib.request.(urlopen|urlretrieve)"), 0, ("url",)),
        Sink(Hazard.OBJECTS, Names("(pickle|dill|cloudpickle|marshal).loads?", "jsonpickle.decode")),
        Sink(Hazard.OBJECTS, Names("yaml.unsafe_load(_all)?", "pandas.read_pickle"), 0, ("stream",)),
        Sink(Hazard.OBJECTS, Names("yaml.load(_all)?"), 0, ("stream",), "unsafe loader"),
    )
    sanitisers = (
        Sanitiser(Names("builtins.(int|float|complex)", "uuid.UUID", "decimal.Decimal"), gives=None, rejects=True),
        Sanitiser(Names(r"ipaddress.\w+", r"datetime.\w+.(strptime|fromisoformat)"), gives=None, rejects=True),
        Sanitiser(Names("builtins.(len|abs|round|hash|ord|range)", r"hashlib.\S+"), gives=None),
        Sanitiser(Names(r"uuid.uuid\d", r"secrets.token_\w+", "time.time"), gives=None),
        Sanitiser(Names("(shlex|pipes).(quote|join)"), frozenset({Hazard.COMMAND})),
        Sanitiser(Names("html.escape", "(bleach|nh3).clean"), frozenset({Hazard.HTML, Hazard.SQL})),
        Sanitiser(Names("os.path.basename"), frozenset({Hazard.PATH, Hazard.FETCH, Hazard.REDIRECT})),
        Sanitiser(Names("urllib.parse.(quote|quote_plus|urlencode)"), EVERY_HAZARD - {Hazard.PATH}),
        # `send_file` takes a buffer as content, not as a name.
        Sanitiser(Names("io.(Bytes|String)IO"), frozenset({Hazard.PATH}), ValueShape.OTHER),
        # These change only its form.
        Sanitiser(Names("urllib.parse.(urlparse|urlsplit)"), NO_HAZARD, ValueShape.URL),
        Sanitiser(Names("urllib.parse.unquote(_plus)?", "textwrap.dedent", "os.fspath"), NO_HAZARD),
        Sanitiser(Names("os.path.(abspath|normpath|realpath|expanduser|dirname)"), NO_HAZARD),
        Sanitiser(
            Names("json.loads?", r"base64.\w*decode", r"binascii.(a2b_\w+|unhexlify)"), NO_HAZARD, ValueShape.OTHER
        ),
        Sanitiser(Names("builtins.bytes(.fromhex)?", "(zlib|gzip).decompress"), NO_HAZARD, ValueShape.OTHER),
        Sanitiser(Names("urllib.request.Request", "builtins.compile"), NO_HAZARD, ValueShape.OTHER),
        Sanitiser(Names("builtins.(list|tuple|set|frozenset|sorted|reversed|iter)"), NO_HAZARD, ValueShape.COLLECTION),
    )


FRAMEWORK = PythonDataFlow
