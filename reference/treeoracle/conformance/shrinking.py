"""The tables that are one step simpler than a given one."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from ..model.errors import InputError
from .cases import CaseJson, check_valid
from .drawing import as_case
from .protocol import PER_ROW
from .tables import Item, ranked, ranks

ALWAYS_STATED = ("criterion", "loss", "n_rounds", "l2")  # the last two have no plain default
SHORT = 40  # a list of at most so many rows or features has each one tried
MOST_SPANS = 4  # of one length, in a longer list


def simpler(table: CaseJson) -> Iterator[CaseJson]:
    """Valid tables with fewer options, rows, features or classes, or with plainer values."""
    for candidate in _simpler(table):
        try:
            check_valid(as_case(candidate))
        except InputError:
            continue
        yield candidate


def _simpler(table: CaseJson) -> Iterator[CaseJson]:
    options = table["options"]
    data = table["data"]
    queries = table["queries"]
    for key in ("weights", "nominal"):
        if key in table:
            yield {name: value for name, value in table.items() if name != key}
    for key in options:
        if key not in ALWAYS_STATED and not (key == "max_features" and "n_trees" in options):
            yield table | {"options": {name: v for name, v in options.items() if name != key}}
    for change in _simpler_boosting(options) if "loss" in options else ():
        yield table | {"options": options | change}
    if (plainer := ranked(data, range(len(data[0])))) != data:
        yield table | {"data": plainer, "queries": plainer[: len(queries)]}
        yield table | {"data": plainer}
    for span in _spans(len(queries)):
        yield table | {"queries": _without(queries, span)}
    # A wide table's fault most likely needs its features, so its rows go first.
    cuts = _with_fewer_features(table), _with_fewer_rows(table)
    yield from chain(*reversed(cuts) if len(data[0]) > SHORT else cuts)
    for span in _spans(max(table.get("labels", [0]))):  # these classes take in the next one
        merged = [span.start if y - 1 in span else y for y in table["labels"]]
        yield table | {"labels": ranks(merged)}
    yield from _with_plainer_numbers(table)


def _spans(n: int) -> Iterator[range]:
    """The runs of places in a list of n that are worth changing at once, the longest first.

    A short list has its halves and then each place. A long one has halves, quarters and so on,
    but only a few of each length, since every try on a large table is slow.

    >>> [list(span) for span in _spans(3)]
    [[0], [1], [2]]
    >>> len(list(_spans(1000)))
    34
    """
    lengths = [n >> halvings for halvings in range(1, n.bit_length() - 1)]
    for length in [*lengths, 1] if n > SHORT else [*lengths[:1], 1]:
        starts = range(0, n - length + 1, length)
        if n > SHORT and len(starts) > MOST_SPANS:
            starts = range(0, n - length + 1, (n - length) // (MOST_SPANS - 1))
        yield from (range(start, start + length) for start in starts)


def _without(items: Sequence[Item], places: Collection[int]) -> list[Item]:
    return [item for i, item in enumerate(items) if i not in places]


def _simpler_boosting(options: CaseJson) -> Iterator[CaseJson]:
    if options["n_rounds"] > 1:
        yield {"n_rounds": options["n_rounds"] - 1}
    if options["l2"]:
        yield {"l2": 0}
    edges = options.get("bin_edges", [])
    for j, own in enumerate(edges if len(edges) <= SHORT else ()):
        for span in _spans(len(own or ())):
            yield {"bin_edges": [*edges[:j], _without(own, span), *edges[j + 1 :]]}


def _with_plainer_numbers(table: CaseJson) -> Iterator[CaseJson]:
    if (y := table.get("targets", [])) not in (plainer := [ranks(y), [k + 1 for k in ranks(y)]]):
        yield from (table | {"targets": own} for own in plainer)
    if (weights := table.get("weights", [])) != (whole := [k + 1 for k in ranks(weights)]):
        yield table | {"weights": whole}
    data = table["data"]
    for span in _spans(len(data)):
        if (ones := [1 if i in span else w for i, w in enumerate(weights)]) != weights:
            yield table | {"weights": ones}
        filled = [[x or 0 for x in row] if i in span else row for i, row in enumerate(data)]
        if filled != data:
            yield table | {"data": filled}


def _with_fewer_features(table: CaseJson) -> Iterator[CaseJson]:
    D = len(table["data"][0])
    for span in _spans(D):
        if D - len(span) >= table["options"].get("max_features", 1):
            yield _without_features(table, span)


def _without_features(table: CaseJson, span: range) -> CaseJson:
    rest = {key: value for key, value in table.items() if key != "nominal"}
    rest |= {key: [_without(row, span) for row in table[key]] for key in ("data", "queries")}
    if edges := table["options"].get("bin_edges"):
        rest["options"] = table["options"] | {"bin_edges": _without(edges, span)}
    kept = _without(range(len(table["data"][0])), span)
    nominal = [new for new, old in enumerate(kept) if old in table.get("nominal", ())]
    return rest | {"nominal": nominal} if nominal else rest


def _with_fewer_rows(table: CaseJson) -> Iterator[CaseJson]:
    n = len(table["data"])
    pairs = [(i, j) for i in range(n) for j in range(i)] if n <= 10 else []
    for dropped in chain(_spans(n), pairs):
        kept = {key: _without(table[key], dropped) for key in table.keys() & PER_ROW}
        if "labels" in kept:
            kept["labels"] = ranks(kept["labels"])
        if kept["data"]:
            yield table | kept
