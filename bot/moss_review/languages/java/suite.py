"""JUnit, TestNG and Spring's tests."""

from moss_review.languages.java.hooks import JavaLiveness
from moss_review.languages.nominal.hooks import INERT_MARKS, marks_of
from moss_review.languages.nominal.suite import NominalTesting
from moss_review.model.symbols import Symbol


class JavaTesting(NominalTesting):
    common_members = frozenset(
        """add append apply clear close contains equals filter get hashCode isEmpty iterator length map next put remove
        set size stream toString values""".split()
    )

    def is_plainly_own(self, method: Symbol) -> bool:
        """A class that marks one override marks them all."""
        if marks_of(method) - INERT_MARKS or JavaLiveness.conventional.fullmatch(method.name):
            return False
        siblings = method.parent.children if method.parent else []
        overriding = {each.name for each in siblings if "Override" in marks_of(each)}
        return bool(overriding) and method.name not in overriding

    def is_assertion(self, name: str) -> bool:
        return name.startswith(("andExpect", "then")) or super().is_assertion(name)


TESTING = JavaTesting()
