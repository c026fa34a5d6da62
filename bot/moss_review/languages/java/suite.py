"""JUnit, TestNG and Spring's tests."""

from moss_review.languages.nominal.suite import NominalTesting


class JavaTesting(NominalTesting):
    common_members = frozenset(
        """add append apply clear close contains equals filter get hashCode isEmpty iterator length map next put remove
        set size stream toString values""".split()
    )

    def is_assertion(self, name: str) -> bool:
        return name.startswith(("andExpect", "then")) or super().is_assertion(name)


TESTING = JavaTesting()
