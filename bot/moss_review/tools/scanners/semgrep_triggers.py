"""For each of our semgrep rules, regular expressions that all match any text in which it can fire.

They stand apart from the rules so that a review which needs none of those does not load a YAML parser.
"""

_PYTHON_REQUEST = r"request(?<!\wrequest)\s*\.(?:args|form|values|json|cookies|GET|POST|COOKIES|query_params|data)\b"
_JAVASCRIPT_REQUEST = r"req(?:uest)?\s*\.(?:query|body|params|cookies|param)\b"
_PLAIN_STRING = r"""(?:'[^'\\\n]*'|"[^"\\\n]*"|`[^`$\\]*`)"""
_GO_REQUEST = r"\.(?:Query|(?:Post)?FormValue|PathValue|Param|PostForm)\("
_JAVA_REQUEST = r"get(?:Parameter|Header)\(|@(?:Request|Path|Query)(?:Param|Variable|Header)"

TRIGGERS: dict[str, dict[str, tuple[str, ...]]] = {
    "python": {
        "python-sql-injection": (
            r"\b(?:execute\w*|exec_driver_sql|raw|text|read_sql\w*|fetch(?:row|val)?)\s*\(",
            r"(?i)\b(?:where|set|values)\b",
            r"""(?i)(?:(?:[=<>]|\blike)\s*'?%*|[(,]\s*')(?:\{|%[s(]|["']+\s*\+)""",
        ),
        "python-shell-injection": (r"""create_subprocess_shell|sh["'],\s*["']-c["']""",),
        "python-template-injection": ("flask|jinja2|django|mako", r"_template_string|\bfrom_string\b|\bTemplate\b"),
        "python-path-injection": (_PYTHON_REQUEST, r"\b(?:open|send_file|remove|rmtree)\b"),
        "python-xss": (_PYTHON_REQUEST, "HttpResponse|HTMLResponse|make_response"),
        "python-request-forgery": (_PYTHON_REQUEST, r"\b(?:requests|httpx|urlopen)\b"),
        "python-open-redirect": (_PYTHON_REQUEST, "[Rr]edirect"),
        "python-csrf-off": ("csrf_exempt|WTF_CSRF_ENABLED",),
        "python-unsafe-deserialisation": ("unsafe_load|UnsafeLoader|cloudpickle|allow_pickle",),
        "python-weak-cipher-mode": ("MODE_ECB",),
        "python-guessable-secret": (
            "random",
            r"\brandom\b",
            "(?i)token|passw|secret|salt|nonce|otp|_key|session_id|_code",
        ),
        "python-certificate-check-off": (
            r"CERT_NONE|=\s*False",
            r"CERT_NONE|\b(?:verify|check_hostname|ssl|verify_ssl)\s*=\s*False",
        ),
        "python-unverified-jwt": ("jwt", r"""(?i)verify(?:_signature)?["']?\s*[=:]\s*False|["']none["']"""),
        "python-jwt-fixed-key": ("jwt", r"\bencode\b"),
    },
    "javascript": {
        "js-sql-injection": (
            _JAVASCRIPT_REQUEST,
            r"(?i)\b(?:select|insert|update|delete)\s",
            r"(?i)(?:db|database|pool|client|conn|connection|knex|sequelize|prisma|sql|tx|trx|manager)[\s!?)]*"
            r"\.\s*\$?(?:query|exec|raw|prepare|all|run)",
        ),
        "js-shell-injection": ("child_process", r"\bexec(?:Sync)?\b"),
        "js-code-injection": (r"\beval\s*\(|\bnew\s+Function\b",),
        "js-xss": (_JAVASCRIPT_REQUEST, rf"""\.(?:send|write|end|html)\s*\(\s*(?!{_PLAIN_STRING}\s*\))["'`]"""),
        "js-dom-xss": (r"erHTML|insertAdjacentHTML|document\s*\.write", r"\blocation\b|URLSearchParams"),
        "js-path-injection": (_JAVASCRIPT_REQUEST, "(?:read|write|append|send)File|create(?:Read|Write)Stream|unlink"),
        "js-request-forgery": (_JAVASCRIPT_REQUEST, r"\b(?:fetch|axios)\b"),
        "js-open-redirect": (_JAVASCRIPT_REQUEST, r"\bredirect\b"),
        "js-weak-hash": (r"createHash\b", "(?i)md[45]|sha-?1"),
        "js-guessable-secret": (r"Math\s*\.random", "(?i)token|password|secret|salt|nonce|otp|apikey|sessionid"),
        "js-certificate-check-off": ("rejectUnauthorized|NODE_TLS_REJECT_UNAUTHORIZED",),
        "js-unverified-jwt": ("algorithms", """["']none["']"""),
    },
    "go": {
        "go-sql-injection": (
            r"\.(?:Query|QueryRow|Exec|Raw)(?:Context)?\(",
            r"(?i)\b(?:where|set|values)\b",
            r"""(?i)(?:(?:[=<>]|\blike)\s*'?%*|[(,]\s*')(?:%[sv]|["`]\s*\+)""",
        ),
        "go-shell-injection": (r"\.Command", '"-c"'),
        "go-path-injection": (
            _GO_REQUEST,
            r"\.(?:Open|OpenFile|ReadFile|WriteFile|Create|Remove|RemoveAll|ServeFile)\(",
        ),
        "go-xss": (_GO_REQUEST, r"template\.HTML\(|Fprintf\(.{0,500}<\w"),
        "go-request-forgery": (_GO_REQUEST, r"http\.(?:Get|Post|NewRequest)\("),
        "go-open-redirect": (_GO_REQUEST, r"\.Redirect\("),
        "go-weak-cryptography": (r"\b(?:md5|sha1|des|rc4)\.(?:New|Sum)",),
        "go-certificate-check-off": ("InsecureSkipVerify",),
    },
    "java": {
        "java-sql-injection": (
            "execute|prepareStatement|Query|query|update",
            r"(?i)\b(?:where|set|values)\b",
            r"""(?i)(?:(?:[=<>]|\blike)\s*'?%*|[(,]\s*')(?:%s|"\s*\+)""",
        ),
        "java-shell-injection": ("getRuntime|ProcessBuilder",),
        "java-path-injection": (_JAVA_REQUEST, r"\bFile(?:InputStream|OutputStream|Reader)?\(|Paths?\.(?:get|of)\("),
        "java-open-redirect": (_JAVA_REQUEST, "sendRedirect"),
        "java-unsafe-deserialisation": (r"new\s+(?:\w+\.)*(?:ObjectInputStream|XMLDecoder)",),
        "java-weak-cryptography": (r"(?:MessageDigest|Cipher)\s*\.getInstance",),
        "java-certificate-check-off": ("checkServerTrusted|[hH]ostnameVerifier",),
    },
    "yaml": {
        "workflow-script-injection": (r"\$\{\{[^}]{0,200}github\.event\.[^}]{0,200}(?:title|body|message|name|email)",),
        "workflow-branch-name-injection": ("head[._](?:ref|label|branch)",),
    },
}
TRIGGERS["typescript"] = TRIGGERS["javascript"]
