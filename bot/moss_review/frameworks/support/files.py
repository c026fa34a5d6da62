"""Files that no language reads, as plug-ins are given them."""

from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase


def file_at(code: Codebase, path: str) -> SourceFile:
    """A template or a manifest gets a module and no other facts, so that a link can start there."""
    return code.source(path) or code.plain_file(path)
