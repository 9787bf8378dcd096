"""The one error that bad input raises."""

import reprlib


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the place."""


def brief(value: object) -> str:
    """A user's value as it appears in a message: quoted, on one line, and short."""
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 60
    shortener.maxlevel = 2
    try:
        return " ".join(shortener.repr(value).splitlines())
    except ValueError:  # Python refuses to print integers of thousands of digits
        return "a huge number"
