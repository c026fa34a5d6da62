"""What the words of a name or a message suggest, where there is nothing to resolve. It never clears a finding."""

import re

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

REFUSALS = tuple(
    f" {phrase}"
    for phrase in """forbidden, unauthorized, unauthorised, unauthenticated, not authorized, not authorised,
    not authenticated, not logged in, not signed in, permission denied, access denied, insufficient permissions,
    authentication failed, authentication required, login required, invalid credentials, bad credentials,
    invalid signature, bad signature, signature expired""".replace("\n    ", " ").split(", ")
)
REFUSING_ERRORS = (" auth", " authentication", " authorization", " authorisation", " permission", " invalid token")
RIGHTS = frozenset(
    """auth authentication authenticated authorization authorized login logged permission permissions role roles admin
    staff superuser owner jwt token scope scopes csrf""".split()
)
DEMANDS = frozenset("require requires required ensure check verify assert only guard protect protected".split())
VERIFYING = frozenset(("verify", "validate", "check", "has"))
CREDENTIALS = frozenset(("token", "signature", "password", "permission", "access", "jwt"))
CALLER = CREDENTIALS | frozenset("user role session expired expires expiry exp claims scope scopes".split())


def words_in(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text)]


def says_refused(text: str) -> bool:
    """For a message or an error's name: `You are not logged in.`, `ErrForbidden`, `AuthError`."""
    words = words_in(text)
    is_error = words[-1:] in (["error"], ["exception"])
    phrase = " " + " ".join(words[:-1] if is_error else words)
    return phrase.endswith(REFUSALS) or (is_error and phrase.endswith(REFUSING_ERRORS))


def says_login(text: str) -> bool:
    words = words_in(text)
    return "login" in words or "signin" in words or " sign in " in f" {' '.join(words)} "


def says_guard(name: str) -> bool:
    """`admin_required`, `ensureLoggedIn`, `authenticate`."""
    words = set(words_in(name))
    return bool(words & RIGHTS and words & DEMANDS) or name in ("authenticate", "authorize", "authorise")


def says_it_verifies(name: str) -> bool:
    """Whether a function's name says that telling callers apart is its job, so that any way of failing refuses."""
    words = set(words_in(name))
    is_plain = name == "login" or any(word.startswith(("authenticat", "authoris", "authoriz")) for word in words)
    return is_plain or bool(words & VERIFYING and words & CREDENTIALS)


def is_about_caller(names: list[str]) -> bool:
    return any(word in CALLER for name in names for word in words_in(name))


def is_about_signature(text: str) -> bool:
    return any(word.startswith(("sign", "digest", "compare")) for word in words_in(text))
