"""The methods that a framework calls on a class which it was handed, though the class inherits nothing from it."""

from functools import cache

from moss_review.frameworks.dotted_paths._paths import strings_naming
from moss_review.frameworks.dotted_paths._settings import CALLED, is_imported, strings_in_settings
from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import calls_named, qualified_name
from moss_review.model.facts import Kind
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase


class CalledMethods(Framework):
    def __init__(self, code: Codebase) -> None:
        super().__init__(code)
        self._trails = cache(self._find_trails)

    def is_entry_point(self, symbol: Symbol) -> bool:
        cls = symbol.parent
        if not cls or symbol.kind is not Kind.METHOD or symbol.name.startswith("_"):
            return False
        if symbol.name in ("to_python", "to_url") and self._is_converter(cls):
            return True
        is_protocol = any(symbol.name in methods for methods in CALLED.values())
        classes = [cls, *self.code.inheritance.subclasses(cls)] if is_protocol else [cls]
        return any(_is_called(trail, symbol.name) for each in classes for trail in self._trails(each))

    def _find_trails(self, cls: Symbol) -> list[str]:
        return [
            trail
            for file, naming, _ in strings_naming(self.code, cls)
            for trail, index, text in strings_in_settings(file)
            if index == naming and is_imported(trail, text.value)
        ]

    def _is_converter(self, cls: Symbol) -> bool:
        return any(
            qualified_name(self.code, file, call.target).startswith("django.urls.")
            and cls in self.code.inheritance.own_ancestors(converter)
            for file in self.code.load(self.code.containing("register_converter"))
            for _, call in calls_named(file, "register_converter")
            for converter in self.code.resolver(file).lookup(file, call.argument(0, "converter")).symbols
        )


def _is_called(trail: str, method: str) -> bool:
    return all(method in methods for trails, methods in CALLED.items() if trail in trails)


FRAMEWORK = CalledMethods
