"""How Cargo names and runs tests."""

import re

from moss_review.languages.language import Files
from moss_review.languages.rust.crates import Crates
from moss_review.languages.rust.library import COMMON_METHODS, KEEPING, OPENING, PICKING
from moss_review.languages.testing import Testing
from moss_review.model.symbols import Symbol

FENCED = re.compile(r"(?ms)^\s*```([^\n]*)\n(.*?)^\s*```")
RUNNABLE = frozenset({"", "rust", "should_panic"})


class RustTesting(Testing):
    common_members = COMMON_METHODS.union(KEEPING, OPENING, PICKING, "get insert is_empty len map push".split())
    inline_mark = "test]"
    process_words = ("Command", "CARGO_BIN_EXE", "cargo_bin")

    def example_id(self, files: Files, symbol: Symbol) -> str | None:
        return f"{symbol.path} - {symbol.qualified}"

    def examples(self, documentation: str) -> str:
        return "\n".join(code for kind, code in FENCED.findall(documentation) if kind.strip() in RUNNABLE)

    def program_names(self, files: Files, symbol: Symbol) -> list[str]:
        crates = files.derived(Crates)
        manifests = [crates.manifests[folder] for folder in crates.folders_above(symbol.path)[:1]]
        programs = [program for manifest in manifests for program in (manifest.package, *manifest.bin) if program]
        return [program.name for program in programs if program.name and symbol.name == "main"]


TESTING = RustTesting()
