"""Whether code tells its users, when it runs or is type-checked, that it is deprecated."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names, applied_name, qualified_name, text_of
from moss_review.model.facts import OPAQUE, Call, ExprId, Kind, Role
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External

DECORATORS = Names("(warnings|typing).deprecated", r"(deprecated|deprecation|debtcollector).\S+")
CATEGORIES = Names("builtins.((Pending)?Deprecation|Future)Warning", r"\S+.(\w*Deprecation|RemovedIn\w+)Warning")
DEEPEST = 2
"""How many helpers may lie between a symbol and its warning."""


class Deprecation(Framework):
    def is_deprecated(self, symbol: Symbol) -> bool:
        file = symbol.file
        for decorator in symbol.definition.decorators:
            if applied_name(self.code, file, decorator) in DECORATORS:
                return True
            if any(
                self._warns(own, DEEPEST) for own in self._symbols(file, getattr(file[decorator], "target", decorator))
            ):
                return True
        if symbol.kind is Kind.CLASS:
            makers = [child for child in symbol.children if child.name in ("__init__", "__new__", "__init_subclass__")]
            return any(self._warns(maker, DEEPEST) for maker in makers)
        return self._warns(symbol, DEEPEST)

    def _warns(self, symbol: Symbol, depth: int) -> bool:
        file = symbol.file
        for _, call in file.calls(symbol):
            if qualified_name(self.code, file, call.target) == "warnings.warn" and self._is_deprecation(file, call):
                return True
            # A helper that only warns gives nothing back. A function whose result is used warns of its own affairs.
            may_be_helper = depth and (call.role is Role.DISCARDED or not symbol.is_callable)
            if may_be_helper and any(self._warns(helper, depth - 1) for helper in self._symbols(file, call.target)):
                return True
        return False

    def _is_deprecation(self, file: SourceFile, warning: Call) -> bool:
        resolver, message = self.code.resolver(file), warning.argument(0, "message")
        if "deprecat" in (text_of(file, message) or "").lower():
            return True
        made = file[message]
        category = warning.argument(1, "category") or (made.target if isinstance(made, Call) else OPAQUE)
        return any(
            isinstance(base, External) and base.name in CATEGORIES
            for value in resolver.values(file, category)
            for base in (resolver.ancestors(value.symbol) if isinstance(value, Class) else [value])
        )

    def _symbols(self, file: SourceFile, expr: ExprId) -> tuple[Symbol, ...]:
        return self.code.resolver(file).lookup(file, expr).symbols


FRAMEWORK = Deprecation
