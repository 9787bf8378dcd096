"""The two errors that are raised on purpose: the caller's, and ours."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager

MOST_ITEMS = 6  # of a list in a message


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the place."""


class InternalError(RuntimeError):
    """Two parts of treeoracle disagree, so no verdict can be trusted and none is given."""


class _Shortener(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxstring = self.maxother = 60
        self.maxlevel = 2
        self.maxlist = MOST_ITEMS

    def repr1(self, x: object, level: int) -> str:
        """Numbers take a short cut, since a wrong tree's findings may show a million."""
        if type(x) is float or (type(x) is int and abs(x) < 2**64):
            return repr(x)
        return super().repr1(x, level)


_SHORTENER = _Shortener()


def brief(value: object) -> str:
    """A user's value as it appears in a message: quoted, on one line, and short."""
    try:
        return " ".join(_SHORTENER.repr(value).splitlines())
    except ValueError:  # Python refuses to print integers of thousands of digits
        return "a huge number"


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put the place in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
