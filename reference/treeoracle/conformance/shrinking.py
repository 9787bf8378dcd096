"""The tables that are one step simpler than a given one."""

from collections.abc import Iterator

from ..model.errors import InputError
from .cases import CaseJson, check_valid
from .drawing import as_case
from .protocol import PER_ROW
from .tables import ranked, ranks

ALWAYS_STATED = ("criterion", "loss", "n_rounds", "l2")  # the last two have no plain default


def simpler(table: CaseJson) -> Iterator[CaseJson]:
    """Valid tables with fewer options, rows, features or classes, or with plainer values."""
    for candidate in _simpler(table):
        try:
            check_valid(as_case(candidate))
        except InputError:
            continue
        yield candidate


def _simpler(table: CaseJson) -> Iterator[CaseJson]:
    options, data, queries = table["options"], table["data"], table["queries"]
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
    for i in range(len(queries)):
        yield table | {"queries": queries[:i] + queries[i + 1 :]}
    if len(data[0]) > options.get("max_features", 1):
        yield from (_without_feature(table, j) for j in range(len(data[0])))
    yield from _with_fewer_rows(table)
    for c in range(1, max(table.get("labels", [0])) + 1):
        yield table | {"labels": ranks([c - 1 if y == c else y for y in table["labels"]])}
    yield from _with_plainer_numbers(table)


def _simpler_boosting(options: CaseJson) -> Iterator[CaseJson]:
    if options["n_rounds"] > 1:
        yield {"n_rounds": options["n_rounds"] - 1}
    if options["l2"]:
        yield {"l2": 0}
    for j, own in enumerate(edges := options.get("bin_edges", [])):
        for i in range(len(own or ())):
            yield {"bin_edges": [*edges[:j], own[:i] + own[i + 1 :], *edges[j + 1 :]]}


def _with_plainer_numbers(table: CaseJson) -> Iterator[CaseJson]:
    if (y := table.get("targets", [])) not in (plainer := [ranks(y), [k + 1 for k in ranks(y)]]):
        yield from (table | {"targets": own} for own in plainer)
    if (weights := table.get("weights", [])) != (whole := [k + 1 for k in ranks(weights)]):
        yield table | {"weights": whole}
    for i, weight in enumerate(weights):
        if weight != 1:
            yield table | {"weights": [*weights[:i], 1, *weights[i + 1 :]]}
    for i, row in enumerate(data := table["data"]):
        if None in row:
            yield table | {"data": [*data[:i], [x or 0 for x in row], *data[i + 1 :]]}


def _without_feature(table: CaseJson, j: int) -> CaseJson:
    rest = {key: value for key, value in table.items() if key != "nominal"}
    rest |= {key: [row[:j] + row[j + 1 :] for row in table[key]] for key in ("data", "queries")}
    if edges := table["options"].get("bin_edges"):
        rest["options"] = table["options"] | {"bin_edges": edges[:j] + edges[j + 1 :]}
    nominal = [k - (k > j) for k in table.get("nominal", ()) if k != j]
    return rest | {"nominal": nominal} if nominal else rest


def _with_fewer_rows(table: CaseJson) -> Iterator[CaseJson]:
    n, keys = len(table["data"]), table.keys() & PER_ROW
    spans = [range(0, n // 2), range(n // 2, n), *([i] for i in range(n))]
    pairs = [[i, j] for i in range(n) for j in range(i)] if n <= 10 else []
    for dropped in [*spans, *pairs]:
        kept = {key: [table[key][i] for i in range(n) if i not in dropped] for key in keys}
        if "labels" in kept:
            kept["labels"] = ranks(kept["labels"])
        if 0 < len(kept["data"]) < n:
            yield table | kept
