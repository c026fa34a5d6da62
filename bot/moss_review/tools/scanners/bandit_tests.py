"""The bandit tests that we run, and what we say when one fires.

The words are our own because bandit's quote the source, passwords included.
"""

from msgspec import Struct

from moss_review.model.report import Severity

LEFT_OUT = {
    "B101": "`assert` is how tests are written",
    "B110": "a swallowed error is reported as drift",
    "B112": "the same, in a loop",
    "B113": "always of low confidence",
    "B311": "most randomness guards nothing; `python-guessable-secret` finds the rest",
    "B603": "a command without a shell is the remedy, not the flaw",
    "B604": "always of low confidence",
    "B606": "a command without a shell is the remedy, not the flaw",
    "B607": "finding a program on the path is normal",
    "B703": "repeats B308",
}
"""So are B401 to B415, which object to an import whatever it is used for."""


class BanditTest(Struct, frozen=True):
    triggers: tuple[str, ...]
    """The test cannot fire unless all of these match. An alias is spelt out where it is imported."""
    cwe: int
    message: str
    remedy: str
    severity: Severity = Severity.WARNING
    needs_input: bool = False
    """Whether a literal first argument makes the call harmless."""


def _running_text(name: str) -> BanditTest:
    message = f"`{name}` runs text as Python code."
    remedy = "Parse the text with `json.loads` or `ast.literal_eval`, or look the action up in a table."
    return BanditTest(
        (
            name,
            rf"(?<![.\w]){name}\b[\s)\\]*[(#]",
        ),
        95,
        message,
        remedy,
        needs_input=True,
    )


def _shell(*triggers: str) -> BanditTest:
    message = "A shell runs this command, so any text put into it can add commands of its own."
    remedy = "Pass `subprocess.run` a list of arguments, without `shell=True`."
    return BanditTest(triggers, 78, message, remedy, needs_input=True)


def _password(trigger: str) -> BanditTest:
    message = "This looks like a password written into the source."
    remedy = "Read it from the environment or a secret store."
    return BanditTest((_PASSWORD_LIKE, trigger), 259, message, remedy, Severity.SUGGESTION)


def _xml(module: str) -> BanditTest:
    message = "The standard XML parsers can be made to exhaust memory by a crafted document."
    remedy = "Parse untrusted XML with `defusedxml`."
    return BanditTest(("xml", module, r"\bxml\b"), 776, message, remedy, Severity.SUGGESTION, needs_input=True)


def _raw_sql(word: str, rest: str, message: str, severity: Severity = Severity.WARNING) -> BanditTest:
    remedy = "Keep the SQL constant and pass the values as bound parameters."
    return BanditTest((word, rf"\b{word}{rest}"), 89, message, remedy, severity)


def _unescaped(module: str, name: str, severity: Severity) -> BanditTest:
    message = f"`{name}` turns off HTML escaping for a value that is not constant."
    remedy = "Escape the value, or build the markup with `format_html` or `Markup.format`."
    return BanditTest((module, rf"\b{name}\b"), 79, message, remedy, severity, needs_input=True)


_PASSWORD_LIKE = r"[pP](?:[aA][sS](?!(?<=\spas)s\n\n)|[wW][dD])|[tT][oO][kK]|[sS][eE][cC][rR]"
"""Much quicker to search for. It passes over the `pass` that stands for a function which is left out."""
_PASSWORD = r"(?i)(?<![a-z0-9])(?:pas+wo?r?d|pass(?:phrase)?|pwd|token|secrete?)(?:_\w{0,80})?\b"
_LITERAL = r"""(?:[\s(\\]|#.*+)*+[ru]?["']"""
_OPERATOR = r"(?:[=!<>]=|=(?:\s*+[\w.]++\s*+=){0,8}+|[<>]|(?:not\s+)?in|is(?:\s+not)?)"
_OLD_PROTOCOL = r"PROTOCOL_(?:SSLv|TLSv1)|(?:SSLv\d+|TLSv1\w*)_METHOD"
_WEAK_HASH = BanditTest(
    ("hashlib|crypt", r"hashlib|\bcrypt\b", r"(?i)md[45]|sha1?\b|METHOD_"),
    328,
    "This hash function is broken: collisions can be made, and passwords recovered.",
    "Use SHA-256, or scrypt for passwords; pass `usedforsecurity=False` if the hash guards nothing.",
)
_OLD_TLS = BanditTest(
    ("SSLv|TLSv1", _OLD_PROTOCOL),
    326,
    "This allows a version of SSL or TLS with known breaks.",
    "Use `ssl.create_default_context()`.",
)
_UNVERIFIED = BanditTest(
    (r"verify\s*=", "False", "requests|httpx"),
    295,
    "Certificate checks are off, so anyone on the network path can pose as the server.",
    "Leave verification on, and name your own CA bundle if the server needs one.",
)
_PLAIN_TEXT = "This protocol sends passwords and data unencrypted."


def _like(test: BanditTest, *triggers: str) -> BanditTest:
    return BanditTest(triggers, test.cwe, test.message, test.remedy)


TESTS = {
    "B102": _running_text("exec"),
    "B103": BanditTest(
        ("chmod",),
        732,
        "This mode lets other users change or run the file.",
        "Grant only what is needed, such as `0o600`.",
    ),
    "B104": BanditTest(
        (r"0\.0\.0\.0",),
        605,
        "`0.0.0.0` listens on every network interface.",
        "Bind to `127.0.0.1`, or make the address a setting.",
        Severity.SUGGESTION,
    ),
    "B105": _password(rf"""{_PASSWORD}(?:["'][\s\]]*[:=]|[\s)]*+{_OPERATOR}{_LITERAL})"""),
    "B106": _password(rf"{_PASSWORD}\s*={_LITERAL}"),
    "B107": _password(rf"{_PASSWORD}\s*(?::[^=\n]{{0,200}})?={_LITERAL}"),
    "B108": BanditTest(
        ("/tmp|/dev/shm",),
        377,
        "Another user can take a fixed name in a shared temporary folder first.",
        "Use `tempfile.mkstemp` or `tempfile.TemporaryDirectory`.",
        Severity.SUGGESTION,
    ),
    "B201": BanditTest(
        ("flask", r"\bdebug\s*=", r"\brun\b"),
        489,
        "Flask's debugger lets whoever reaches it run code on the server.",
        "Leave `debug` out, and pass `flask run --debug` when you develop.",
    ),
    "B202": BanditTest(
        ("tarfile", "extractall"),
        22,
        "A crafted archive can write outside the target folder.",
        'Pass `filter="data"` to `extractall`.',
    ),
    "B301": BanditTest(
        ("pickle|dill|shelve", r"\bloads?\b|Unpickler|shelve|jsonpickle|read_pickle"),
        502,
        "Unpickling runs whatever code the data names.",
        "Use JSON for data that others can supply or alter.",
    ),
    "B302": BanditTest(
        ("marshal", r"\bloads?\b"),
        502,
        "`marshal` is not safe against crafted data.",
        "Use JSON for data that others can supply or alter.",
    ),
    "B303": _like(_WEAK_HASH, "Crypto|cryptography", r"\b(?:MD[245]|SHA1?)\b"),
    "B304": BanditTest(
        ("Crypto|cryptography", r"\b(?:ARC[24]|Blowfish|DES|XOR|CAST5|IDEA|SEED|TripleDES)\b"),
        327,
        "This cipher is broken or obsolete.",
        "Use AES-GCM or ChaCha20-Poly1305.",
    ),
    "B305": BanditTest(
        ("ECB", r"\bECB\b"),
        327,
        "ECB mode encrypts equal blocks alike, so patterns in the data show through.",
        "Use AES-GCM with a fresh nonce for each message.",
    ),
    "B306": BanditTest(
        ("tempfile", r"\bmktemp\b"),
        377,
        "Another process can create this file between `mktemp` and its first use.",
        "Use `tempfile.mkstemp` or `tempfile.NamedTemporaryFile`.",
    ),
    "B307": _running_text("eval"),
    "B308": _unescaped("safestring", "mark_safe", Severity.SUGGESTION),
    "B310": BanditTest(
        ("urlopen|urlretrieve|URLopener",),
        918,
        "`urllib` also opens `file:` URLs and internal hosts.",
        "Check the scheme and the host first, if others can choose the URL.",
        Severity.SUGGESTION,
        needs_input=True,
    ),
    "B312": BanditTest(("telnetlib",), 319, _PLAIN_TEXT, "Use SSH."),
    "B313": _xml("cElementTree"),
    "B314": _xml("ElementTree"),
    "B315": _xml("expatreader"),
    "B316": _xml("expatbuilder"),
    "B317": _xml(r"\bsax\b"),
    "B318": _xml("minidom"),
    "B319": _xml("pulldom"),
    "B321": BanditTest(("ftplib",), 319, _PLAIN_TEXT, "Use SFTP or `ftplib.FTP_TLS`."),
    "B323": _like(_UNVERIFIED, "_create_unverified_context"),
    "B324": _WEAK_HASH,
    "B501": _UNVERIFIED,
    "B502": _OLD_TLS,
    "B503": _OLD_TLS,
    "B504": _like(_OLD_TLS, "wrap_socket"),
    "B505": BanditTest(
        ("Crypto|cryptography", r"\bgenerate(?:_private_key)?\b"),
        326,
        "A key this short can be broken.",
        "Use at least 2048 bits for RSA and DSA, and 224 for a curve.",
    ),
    "B506": BanditTest(
        ("yaml", r"\bload\b"),
        502,
        "This YAML loader can build Python objects that the document names.",
        "Use `yaml.safe_load`.",
    ),
    "B507": BanditTest(
        ("set_missing_host_key_policy",),
        295,
        "Unknown SSH host keys are accepted, so anyone on the network path can pose as the server.",
        "Load the known hosts and keep `RejectPolicy`.",
    ),
    "B508": BanditTest(("CommunityData",), 319, _PLAIN_TEXT, "Use SNMPv3 with authentication and privacy."),
    "B509": BanditTest(("UsmUserData",), 319, _PLAIN_TEXT, "Give SNMPv3 an authentication and a privacy key."),
    "B601": BanditTest(
        ("exec_command", "paramiko"),
        78,
        "The remote shell runs this command, so any text put into it can add commands of its own.",
        "Quote each value with `shlex.quote`.",
        needs_input=True,
    ),
    "B602": _shell("subprocess", r"\bshell\s*="),
    "B605": _shell(
        "system|open|output", r"\b(?:system|popen\d?|Popen\d|getoutput|getstatusoutput)\b[\s)\\]*(?:[(#]|as\b)"
    ),
    "B608": _raw_sql("execute", r"(?:many)?\b", "This SQL is built from text.", Severity.SUGGESTION),
    "B609": BanditTest(
        (r"(?:chown|chmod|tar|rsync)\b.{0,500}\*", r"system|[pP]open|output|\bshell\s*="),
        155,
        "The shell expands `*`, so a file named like an option changes what this command does.",
        "Write `./*`, or list the files in Python.",
    ),
    "B610": _raw_sql("extra", r"\b[\s)\\]*(?:[(#]|as\b)", "`extra` is given SQL that is not constant."),
    "B611": _raw_sql("RawSQL", "", "`RawSQL` is given SQL that is not constant."),
    "B612": BanditTest(
        ("logging", r"\blisten\b"),
        94,
        "`logging.config.listen` evaluates what any local user sends it.",
        "Pass a `verify` function that checks a signature.",
    ),
    "B613": BanditTest(
        ("[\u202a-\u202e\u2066-\u2069\u200f]",),
        1007,
        "A bidirectional control character makes this line read differently from how it runs.",
        "Remove the character, or write it as an escape.",
    ),
    "B614": BanditTest(
        ("torch", r"\bload\b"),
        502,
        "`torch.load` can run code that the file names.",
        "Pass `weights_only=True`.",
    ),
    "B615": BanditTest(
        ("from_pretrained|load_dataset|hf_hub_download|snapshot_download|repository_id",),
        494,
        "This download is not pinned, so its content can change under you.",
        "Pass a commit id as `revision`.",
        Severity.SUGGESTION,
    ),
    "B701": BanditTest(
        ("jinja2", r"\bEnvironment\b"),
        79,
        "This Jinja environment does not escape the values that it puts into HTML.",
        "Pass `autoescape=select_autoescape()`.",
    ),
    "B702": BanditTest(
        ("mako", r"\bTemplate\b"),
        79,
        "Mako does not escape the values that it puts into HTML.",
        'Pass `default_filters=["h"]`.',
        Severity.SUGGESTION,
    ),
    "B704": _unescaped("markupsafe|flask", "Markup", Severity.WARNING),
}
