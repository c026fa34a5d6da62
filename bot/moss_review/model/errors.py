"""The one error that users see."""


class ReviewError(Exception):
    """The work could not be done. The message names the cause and the remedy, and needs no traceback."""
