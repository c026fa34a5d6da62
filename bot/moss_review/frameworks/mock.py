"""The targets that `unittest.mock`, pytest-mock and `monkeypatch` replace."""

import builtins
from collections.abc import Iterator

from moss_review.frameworks.framework import Framework, Usage
from moss_review.frameworks.support.dotted import member_path, names_in
from moss_review.frameworks.support.keys import Space, link_at
from moss_review.frameworks.support.names import Names, calls_named, qualified_name, text_of
from moss_review.model.facts import Call, Member
from moss_review.model.links import Key, Link
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Module, is_vague

USAGE = Usage("python")

TARGETS = Space("mock-target", "mock target", use="this still patches it", names_code=True, runs=False)
PATCH = r"((\S+.)?mock|asynctest|pytest_mock(.plugin)?.Mock(er)?Fixture()).patch"
BY_PATH, BY_OBJECT = Names(PATCH), Names(f"{PATCH}.object")
SETATTR = Names("(pytest|_pytest.monkeypatch).MonkeyPatch(())?(.context())?.setattr")
HANDED_ON = {
    "mocker.patch": "mock.patch",
    "mock.patch": "mock.patch",
    "patch.object": "mock.patch.object",
    "monkeypatch.setattr": "pytest.MonkeyPatch().setattr",
}
"""A test hands these fixtures to its helpers, where we cannot tell what a parameter holds."""


class Mock(Framework):
    spaces = (TARGETS,)

    def links(self, file: SourceFile) -> Iterator[Link]:
        for index, call in calls_named(file, "patch", "object", "setattr"):
            if target := self._target(file, call):
                yield link_at(file, index, Key(TARGETS.name, target))

    def words(self, target: Symbol | Key) -> list[str]:
        is_ours = isinstance(target, Key) and target.space == TARGETS.name
        return names_in(target.name)[-1:] if is_ours else []

    def _target(self, file: SourceFile, call: Call) -> str | None:
        callee, first = self._callee(file, call), call.argument(0, "target")
        if _tolerates_absence(file, call):
            return None
        path = text_of(file, first)
        if path and (callee in BY_PATH or callee in SETATTR):
            names = path.split(".")
            # `patch` creates a built-in name in a module that lacks it.
            is_built_in = callee in BY_PATH and hasattr(builtins, names[-1])
            return path if len(names) > 1 and all(map(str.isidentifier, names)) and not is_built_in else None
        name = text_of(file, call.argument(1, "attribute" if callee in BY_OBJECT else "name"))
        if not name or not name.isidentifier() or not (callee in BY_OBJECT or callee in SETATTR):
            return None
        owners = [owner for owner in self.code.resolver(file).values(file, first) if owner is not NULL]
        if len(owners) != 1 or (isinstance(owners[0], Module) and callee in BY_OBJECT and hasattr(builtins, name)):
            return None
        return member_path(owners[0], name)

    def _callee(self, file: SourceFile, call: Call) -> str:
        method = file[call.target]
        if isinstance(method, Member) and all(map(is_vague, self.code.resolver(file).values(file, call.target))):
            return HANDED_ON.get(f"{file.name_of(method.owner)}.{method.name}", "")
        return qualified_name(self.code, file, call.target)


def _tolerates_absence(file: SourceFile, call: Call) -> bool:
    strict = {"create": False, "raising": True}
    return any(
        getattr(file[call.keywords[keyword]], "truth", None) is not value
        for keyword, value in strict.items()
        if keyword in call.keywords
    )


FRAMEWORK = Mock
