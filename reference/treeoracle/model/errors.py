"""The two errors that are raised on purpose: the caller's, and ours."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the place."""


class InternalError(RuntimeError):
    """Two parts of treeoracle disagree, so no verdict can be trusted and none is given."""


def brief(value: object) -> str:
    """A user's value as it appears in a message: quoted, on one line, and short."""
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 60
    shortener.maxlevel = 2
    try:
        return " ".join(shortener.repr(value).splitlines())
    except ValueError:  # Python refuses to print integers of thousands of digits
        return "a huge number"


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put the place in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
