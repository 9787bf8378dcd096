"""A library's table of parameters, which `check`, `conform` and ONNX all go by."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

Values = Mapping[str, Any]  # by name: as Python holds them, or as a library prints them


class Parameters(NamedTuple):
    # For each of our options, the library's main name for it.
    names: Mapping[str, str]
    # For each thing that cannot be judged, the parameters and their values that turn it off.
    plain: Mapping[str, Mapping[str, str | float | None]] = {}
    # The other names of some parameters. Of several that are given, the first here counts.
    aliases: Mapping[str, Sequence[str]] = {}
    # All that a caller may state besides those. Of `names`, any not listed here is an amount.
    wholes: Sequence[str] = ()
    amounts: Sequence[str] = ()
    words: Mapping[str, Sequence[str]] = {}  # each with its choices

    def keywords(self, options: Values) -> dict[str, Any]:
        """Those of our options that the library has, under its own names."""
        return {name: options[option] for option, name in self.names.items() if option in options}

    def options(self, values: Values) -> dict[str, Any]:
        """The reverse of `keywords`."""
        return {option: values[name] for option, name in self.names.items() if name in values}

    @property
    def main_names(self) -> dict[str, str]:
        """For every name under which a parameter may be stated, ours too, its main one."""
        plain = [name for settings in self.plain.values() for name in settings]
        main = *self.names.values(), *plain, *self.wholes, *self.amounts, *self.words
        known = {name: name for name in main}
        known |= {alias: name for name, aliases in self.aliases.items() for alias in aliases}
        return known | {option: self.names[option] for option in self.names.keys() - known}

    @property
    def fractional(self) -> set[str]:
        """The main names of those whose value is an amount."""
        return {*self.names.values(), *self.amounts} - {*self.wholes}

    def stated(self, given: Values) -> dict[str, Any]:
        """Those of some values that are the table's, each under its main name. None is unset."""
        names = reversed(self.main_names.items())
        return {main: given[name] for name, main in names if given.get(name) is not None}

    def departures(self, values: Values) -> dict[str, bool]:
        """The reasons for `refuse`, each with the setting that removes it."""
        return {
            f"{what} (set {name}={plain!r})": not _is_only(values.get(name), plain)
            for what, settings in self.plain.items()
            for name, plain in settings.items()
        }


def _is_only(value: Any, plain: str | float | None) -> bool:
    """Is a parameter unset, or is each of its items the plain one? So (0, 0) is as good as 0."""
    if isinstance(value, Mapping):
        value = [*value.values()]
    if isinstance(value, np.ndarray):
        value = value.tolist()
    words = [] if value is None else re.findall(r"[^\s,()\[\]]+", str(value))
    if isinstance(plain, str | None):
        return all(word == plain for word in words)
    return all(word == str(plain) or _number(word) == plain for word in words)


def _number(word: str) -> float | None:
    try:
        return float(word)
    except ValueError:
        return None
