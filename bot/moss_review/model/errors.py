"""The one error that users see."""


class ReviewError(Exception):
    """The work could not be done. The message names the cause and the remedy, and needs no traceback."""


def describe_crash(error: BaseException) -> str:
    """One line about an error that is our fault, with enough to find it."""
    from pathlib import Path
    from traceback import extract_tb

    frames = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in extract_tb(error.__traceback__)[-3:]]
    return f"`{repr(error).replace('`', '')}` at `{' > '.join(frames)}`. Please report this as a bug."
