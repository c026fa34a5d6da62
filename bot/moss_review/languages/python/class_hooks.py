"""What the code that runs when a class is made may do to it.

A *hook* is a metaclass's `__new__`, `__init__` or `__prepare__`, or a base's `__init_subclass__`. Most only register
the class. Some make it a dataclass, so that it takes arguments which its own statement does not show:

    class Record(type):
        def __new__(mcs, name, bases, space):
            return dataclass(super().__new__(mcs, name, bases, space))

The two kinds are told apart by the *tools* that a hook uses: the library functions that it calls, the members that it
sets and the strings that it holds. Those of the repository's functions that it calls count too.
"""

import sys
from collections.abc import Iterable

from moss_review.languages.language import Resolving
from moss_review.model.facts import MODULE, Call, Member, Role, Text
from moss_review.model.symbols import Symbol
from moss_review.model.values import Class, External, Function

METACLASS_HOOKS = ("__new__", "__init__", "__prepare__")
RECORD_MAKERS = ("dataclasses.dataclass", "dataclasses.make_dataclass", "attr.", "attrs.")
CONSTRUCTOR_TOOLS = frozenset({"__init__", "__new__", "builtins.exec", "typing.dataclass_transform"})
UNSEEN = "<unseen>"
"""Stands for the tools of a library function that a hook hands something to."""
MOST_FUNCTIONS = 30


def hook_tools(resolver: Resolving, cls: Symbol) -> set[str]:
    """The tools of every hook that runs when this class is made."""
    lineage = [base for base in resolver.ancestors(cls) if isinstance(base, Symbol)]
    metaclasses = [metaclass for base in lineage for metaclass in _metaclasses(resolver, base)]
    hooks = [child for base in lineage[1:] for child in base.children if child.name == "__init_subclass__"]
    hooks += [child for metaclass in metaclasses for child in metaclass.children if child.name in METACLASS_HOOKS]
    marks = {name for metaclass in metaclasses for name in _decorator_names(resolver, metaclass)}
    return tools_of(resolver, hooks) | marks


def makes_constructor(tools: set[str]) -> bool:
    return UNSEEN in tools or any(tool in CONSTRUCTOR_TOOLS or tool.startswith(RECORD_MAKERS) for tool in tools)


def tools_of(resolver: Resolving, functions: Iterable[Symbol]) -> set[str]:
    tools: set[str] = set()
    pending = list(dict.fromkeys(functions))
    for function in pending:
        file = function.file
        tools |= {text.value for _, text in file.each(Text, function.expressions) if text.role is not Role.TESTED}
        for index, reference in file.references(function):
            if reference.role is Role.WRITTEN or reference.name in ("__annotations__", "__dict__"):
                tools.add(reference.name)
            elif reference.role is Role.CALLED:
                for callee in resolver.values(file, index):
                    if isinstance(callee, External):
                        tools.add(callee.name if _is_understood(callee) else UNSEEN)
                    elif isinstance(callee, Function) and callee.symbol not in pending:
                        pending.append(callee.symbol)
        if len(pending) > MOST_FUNCTIONS:
            return tools | {UNSEEN}
    return tools


def is_rebuilt_later(resolver: Resolving, cls: Symbol) -> bool:
    """Whether its module gives it a constructor afterwards, by `dataclass(Spec)` or `Spec.__init__ = ...`."""
    file = cls.file
    for index, reference in file.references_to(cls.name):
        if reference.scope != MODULE:
            continue
        after = file[index + 1] if index + 1 in file.module.expressions else None
        if isinstance(after, Member) and after.role is Role.WRITTEN and after.name in CONSTRUCTOR_TOOLS:
            return True
        call = file[reference.context] if reference.role is Role.ARGUMENT else None
        if isinstance(call, Call) and call.role is Role.DISCARDED:
            callees = resolver.values(file, call.target)
            if any(isinstance(each, External) and each.name.startswith(RECORD_MAKERS) for each in callees):
                return True
    return False


def _is_understood(callee: External) -> bool:
    """The standard library is known by name, and a method of a library's object, such as a logger, makes nothing."""
    return callee.name.partition(".")[0] in sys.stdlib_module_names or "()." in callee.name


def _metaclasses(resolver: Resolving, cls: Symbol) -> list[Symbol]:
    """The metaclass that a class names, with its bases, as far as the repository defines them."""
    if (named := cls.definition.options.get("metaclass")) is None:
        return []
    classes = [value.symbol for value in resolver.values(cls.file, named) if isinstance(value, Class)]
    return [base for each in classes for base in resolver.ancestors(each) if isinstance(base, Symbol)]


def _decorator_names(resolver: Resolving, cls: Symbol) -> list[str]:
    values = [value for decorator in cls.definition.decorators for value in resolver.values(cls.file, decorator)]
    return [value.name.removesuffix("()") for value in values if isinstance(value, External)]
