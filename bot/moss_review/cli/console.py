"""Reading arguments and writing to the terminal."""

import argparse
import io
import os
import sys
from pathlib import Path
from typing import NoReturn

from moss_review.model.errors import ReviewError


class ArgumentParser(argparse.ArgumentParser):
    def __init__(self, *, prog: str, description: str | None = None, add_help: bool = True) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, description=description, formatter_class=formatter, add_help=add_help, allow_abbrev=False
        )

    def error(self, message: str) -> NoReturn:
        raise ReviewError(f"{message}. See `{self.prog} --help`.")


def use_utf8() -> None:
    """Redirected output would otherwise follow the locale, and on Windows fail on most of the world's names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def remark(message: str) -> None:
    """Messages quote the change, so they are made safe for terminals and job logs."""
    from moss_review.model.secrets import mask
    from moss_review.report.escape import plain

    print(f"moss-review: {plain(mask(message))}", file=sys.stderr)


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")


def write(text: str, output: Path | None = None) -> None:
    content = text.removesuffix("\n").encode(errors="replace") + b"\n" if text else b""
    if output is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    try:
        output.write_bytes(content)
    except OSError as error:
        raise ReviewError(f"Cannot write `{output}`: {error.strerror}. Choose another `--output`.") from None
