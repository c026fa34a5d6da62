"""How a plug-in describes what decides who may go on."""

from msgspec import Struct

from moss_review.frameworks.support.names import NO_NAMES, Names


class Guarding(Struct, frozen=True):
    guards: Names = NO_NAMES
    """The decorators, bases, middleware and calls that turn callers away by themselves."""
    refusals: Names = NO_NAMES
    """The errors, responses and statuses with which other code does so."""
    credential_tests: Names = NO_NAMES
    """The calls that say whether a password or a signature is right."""
    routers: Names = NO_NAMES
    """The objects that put the guards that they were made with before all that is declared on them."""
    handlers: Names = NO_NAMES
    """The objects that answer requests. They may hold guards, but are none."""
    hooks: Names = NO_NAMES
    """The decorators and names that put code before every request."""
    hook_files: tuple[str, ...] = ()
    """Patterns for the files whose code runs before many requests. A path starts with a slash."""
    gate_methods: tuple[str, ...] = ()
    """The methods through which a class lets a request in."""
    verdict_methods: tuple[str, ...] = ()
    """The methods whose result says whether a request may go on. A class that has one is a guard."""
    user_tests: tuple[str, ...] = ()
    """The members that say what a user may do. A user's class is seldom known, so they have no qualified name."""
