"""Single values, from keywords or from JSON, checked into their types."""

import difflib
import math
import numbers
import re
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

import numpy as np

from ..exact.arrays import Floats
from ..model.errors import InputError, brief

Known = TypeVar("Known")
Json = Mapping[str, object]  # a JSON object, or keywords, of which nothing is known yet


def whole(name: str, value: object, least: int, most: int = 2**62) -> int:
    """Check a whole number. JSON does not tell 3.0 from 3, so both pass."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {brief(value)}")
    if int(value) > most:
        raise InputError(f"{name} must be at most {most}, not {brief(value)}")
    return int(value)


def amount(name: str, value: object) -> float:
    """Check a finite number that is not negative."""
    number = as_float(value)
    if not 0 <= number < math.inf:
        raise InputError(f"{name} must be a finite number, 0 or more, not {brief(value)}")
    return number + 0.0


def as_float(value: object) -> float:
    """A stated number, or NaN if it is anything else. JSON can only spell infinity as text."""
    if type(value) is float:
        return value
    if isinstance(value, str) and value in ("Infinity", "-Infinity"):
        return float(value)
    try:
        if isinstance(value, numbers.Real) and not isinstance(value, bool):
            return float(value)
    except OverflowError:
        pass
    return math.nan


def as_floats(values: object) -> Floats:
    """`as_float` of each entry of a list. Whatever is no list has none."""
    return np.array([*map(as_float, values)] if isinstance(values, list | tuple) else [])


def flag(name: str, value: object) -> bool:
    """Check a truth value. Nothing else stands for one, not even 0 or 1."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {brief(value)}")
    return bool(value)


def one_of(name: str, value: object, known: Mapping[str, Known]) -> Known:
    """Check a word, and give what it stands for."""
    if not isinstance(value, str) or value not in known:
        raise InputError(f"{name} must be one of {', '.join(known)}, not {brief(value)}")
    return known[value]


def name_or_index(name: str, value: object) -> int | str:
    """Check how a column is named."""
    return value if isinstance(value, str) else whole(name, value, 0)


def json_object(name: str, value: object) -> Json:
    """Null means the same as absent, for the object and for each of its keys."""
    if value is not None and not isinstance(value, Mapping):
        raise InputError(f"{name} must be an object (a dict), not {brief(value)}")
    return {key: item for key, item in (value or {}).items() if item is not None}


def refuse_unknown(stated: Iterable[str], known: Collection[str], what: str) -> None:
    """A misspelt key must not pass for a default. `what` is the word for such a key."""
    for key in stated:
        if key not in known:
            close = difflib.get_close_matches(str(key), known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"known: {', '.join(known)}"
            raise InputError(f"unknown {what} {brief(key)}; {hint}")


def escaped(text: str) -> str:
    """With the characters that a terminal would obey, or that reorder a line, spelt out."""
    control = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
    return text if text.isprintable() else re.sub(control, lambda c: ascii(c[0])[1:-1], text)


def brief_list(values: Collection[object]) -> str:
    """The first dozen, for a message."""
    return ", ".join(map(brief, list(values)[:12])) + ", ..." * (len(values) > 12)
