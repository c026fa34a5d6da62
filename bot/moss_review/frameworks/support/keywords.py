"""The keywords that a library's function takes."""

from collections.abc import Mapping

from msgspec import Struct

from moss_review.frameworks.support.names import Names


class LibraryKeywords(Struct, frozen=True):
    """A later version may take more, so a keyword is known to be wrong only where we can tell which was meant."""

    callees: Names
    taken: frozenset[str]
    """By any version."""
    mistaken: Mapping[str, str]
    """The names that other libraries, or its own attributes, have for some of those."""

    def meant_by(self, keyword: str) -> str:
        """Empty unless the keyword is wrong."""
        from difflib import get_close_matches

        if keyword in self.taken:
            return ""
        return self.mistaken.get(keyword) or "".join(get_close_matches(keyword, self.taken, 1, 0.75))
