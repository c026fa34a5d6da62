"""What a plug-in can tell the resolver, the graph and the rules.

A *framework* is a module or a folder here that sets `USAGE`. Its *parts* are the subclasses of `Framework` that it
names in `FRAMEWORK`: one for a module, or one in each file of a folder. A part overrides only the hooks that it has
an answer for. `docs/extending.md` builds one from start to end.

A *key* is a name outside any language's scopes, and a *space* is one sort of key. In

    path("cart/", views.cart, name="cart")      # declares Key("url-name", "cart")
    reverse("cart")                             # links to it

the part says only that much. The rule that reports a lost key, and the graph that keeps `views.cart` alive, are shared.
"""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from msgspec import Struct

from moss_review.frameworks.support.fields import FieldName, FieldUse, Model
from moss_review.frameworks.support.guards import Guarding
from moss_review.frameworks.support.history import Migration, MigrationStep, Table
from moss_review.frameworks.support.keys import Declaration, Space
from moss_review.frameworks.support.keywords import LibraryKeywords
from moss_review.frameworks.support.names import NO_NAMES, Names
from moss_review.frameworks.support.performance import SlowCalls
from moss_review.frameworks.support.queued import QueuedCall
from moss_review.frameworks.support.routes import Route
from moss_review.frameworks.support.schema import Operation
from moss_review.frameworks.support.security import RequestSource, Sanitiser, Sink
from moss_review.model.facts import Call, Injected
from moss_review.model.links import Key, Link
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Instance, Lookup, Passed, Signature, Values
from moss_review.resolve.codebase import Codebase


class Usage(Struct, frozen=True):
    """How to tell that a repository uses a framework. Its parts are not even imported until then."""

    language: str
    """The family of languages whose files its parts are given."""
    packages: tuple[str, ...] = ()
    """How the qualified names that it knows begin. With none, every repository in the language uses it."""
    files: tuple[str, ...] = ()
    """Patterns for the other files that its parts are given, such as `*.html`. A path starts with a slash."""


class Framework:
    """One is made for each snapshot that uses it, so it may remember what it has worked out."""

    usage: ClassVar[Usage]
    """Its framework's. The registry sets it."""

    spaces: ClassVar[Sequence[Space]] = ()
    """The spaces whose lost keys are reported. Other parts may declare and link to their keys too."""

    entry_points: ClassVar[Sequence[str]] = ()
    """Patterns for the `/path::Qualified.name` of what it uses with no reference in the code."""
    namespace_files: ClassVar[Sequence[str]] = ()
    """The names of the files in which it finds what they only import."""
    inert_bases: ClassVar[Names] = NO_NAMES
    """Subclassing one of these registers nothing, though they may call a subclass's methods."""
    neutral_decorators: ClassVar[Names] = NO_NAMES
    """These neither change how a definition is called nor hand it to anyone."""
    signature_keepers: ClassVar[Names] = NO_NAMES
    """These decorators leave a function's parameters as they are."""

    brings_packages: ClassVar[Names] = NO_NAMES
    """The packages that its users may import without declaring them."""

    library_keywords: ClassVar[Sequence[LibraryKeywords]] = ()
    never_return: ClassVar[Names] = NO_NAMES
    guarding: ClassVar[Guarding | None] = None
    request_sources: ClassVar[Sequence[RequestSource]] = ()
    sinks: ClassVar[Sequence[Sink]] = ()
    sanitisers: ClassVar[Sequence[Sanitiser]] = ()
    slow_calls: ClassVar[Sequence[SlowCalls]] = ()

    def __init__(self, code: Codebase) -> None:
        self.code = code

    # Keys and links

    def declares(self, file: SourceFile) -> Iterable[Declaration]:
        """The keys that a file brings into being."""
        return ()

    def links(self, file: SourceFile) -> Iterable[Link]:
        """The links that start in a file and that the resolver cannot see."""
        return ()

    def words(self, target: Symbol | Key) -> Iterable[str]:
        """A file in which this part's `links` or `declares` finds the target holds one of these words."""
        return ()

    def linking_paths(self, target: Symbol | Key) -> Iterable[str]:
        """The files in which it may find a link to the target, or a key for it. It is asked about no others."""
        return [path for word in self.words(target) for path in self.code.containing(word)]

    def costly_links(self, file: SourceFile, target: Symbol | None) -> Iterable[Link]:
        """Links that are judged only for the symbol that is asked about, or with None for all that can be traced."""
        return ()

    def declaring_paths(self, key: Key) -> Iterable[str]:
        """The files that may declare a key. A template, for one, declares its own path without holding its words."""
        is_declared = any(space.name == key.space and not space.names_code for space in self.spaces)
        return self.linking_paths(key) if is_declared else ()

    def may_exist(self, key: Key) -> bool:
        """Whether something that `declares` cannot see is known to be able to supply this very key."""
        return False

    def is_closed(self, space: str) -> bool:
        """Whether we can see every declaration of a space, so that a key with none does not exist."""
        return False

    # Values and members, for the resolver

    def result(self, callee: External, file: SourceFile, call: Call) -> Values:
        """What a call of one of its functions gives, if it knows."""
        return ()

    def member(self, owner: Class | Instance, base: External, name: str) -> Lookup | None:
        """A member that one of its base classes gives to a class of the repository. `NOT_THERE` if it gives none."""
        return None

    def library_member(self, owner: External, name: str) -> Lookup | None:
        """A member of one of its own objects, if it knows more of it than its name."""
        return None

    def parameter_member(self, parameter: Passed, name: str) -> Lookup | None:
        """A member of what it passes for a parameter that has no declared type."""
        return None

    def field_values(self, owner: Class | Instance, field: Symbol) -> Values:
        """What reading a field gives, where that is not what the class assigns to it."""
        return ()

    def constructors(self, cls: Symbol, base: External) -> list[Signature] | None:
        """What a class takes whose constructor is that of one of its bases."""
        return None

    def injected(self, file: SourceFile, reference: Injected) -> Lookup | None:
        """What it passes for a parameter that it fills by name."""
        return None

    def other_names(self, symbol: Symbol) -> Iterable[str]:
        """The names under which it injects a decorated symbol."""
        return ()

    # Models

    def is_model(self, cls: Symbol) -> bool:
        """Whether a class is one of its models, whose members are declared and not gathered at run time."""
        return False

    def fields_of(self, cls: Symbol) -> Iterable[FieldName]:
        """The names that the fields in a class's own body bring, to it or to the models that they point at."""
        return ()

    def field_named(self, model: Model, name: str) -> FieldName | None:
        """A name that a model has from a field: its own, an inherited one or another model's relation."""
        return None

    def may_gain(self, model: Symbol, name: str) -> bool:
        """Whether something other than a field is known to give a model this very name, as an annotation does."""
        return False

    def field_uses(self, file: SourceFile, within: Symbol) -> Iterable[FieldUse]:
        """The keywords and strings that name fields, in a file's module or in a part of it. Each is a link too."""
        return ()

    # Modules and global names. These are asked wherever a manifest depends on one of its `packages`.

    def module_aliases(self, folder: str) -> dict[str, list[str]]:
        """The other ways to name a module that hold in a folder, such as `{"$lib/*": ["web/src/lib/*"]}`."""
        return {}

    def global_name(self, file: SourceFile, name: str) -> Lookup | None:
        """What it supplies under a name that a file neither binds nor imports."""
        return None

    # What it starts

    def is_entry_point(self, symbol: Symbol) -> bool:
        """For what `entry_points` cannot express."""
        return False

    def route(self, file: SourceFile, call: Call) -> Route | None:
        """The route that a call or a decorator declares."""
        return None

    def queued_calls(self, file: SourceFile, lines: set[int]) -> Iterable[QueuedCall]:
        """The calls that a file hands to a task queue or a signal: at least those on these lines."""
        return ()

    def command_names(self, symbol: Symbol) -> Sequence[str]:
        """The names of the command that a function or class carries out."""
        return ()

    def is_run_with_its_class(self, method: Symbol) -> bool:
        """Whether it calls a method whenever it starts the method's class."""
        return False

    def program_names(self, symbol: Symbol) -> Sequence[str]:
        """The names of the installed programs that start a function."""
        return ()

    # What it says of a change

    def operations(self, file: SourceFile) -> list[Operation] | None:
        """What a migration does to the schema. None if the file is not one of its migrations."""
        return None

    def reverse_arguments(self, file: SourceFile) -> Iterable[range]:
        """The bytes of each argument that holds the SQL to undo a migration."""
        return ()

    def migration(self, file: SourceFile) -> Migration | None:
        """Where a file stands in the order of its migrations, if it is one."""
        return None

    def migration_paths(self, history: str, name: str) -> Iterable[str]:
        """The files that may be the migration of this name."""
        return ()

    def steps(self, file: SourceFile) -> Iterable[MigrationStep]:
        """What a migration does on the way up to the tables that models describe."""
        return ()

    def table(self, cls: Symbol) -> Table | None:
        """The table that a class asks for, if migrations may have to make it."""
        return None

    def is_deprecated(self, symbol: Symbol) -> bool:
        return False
