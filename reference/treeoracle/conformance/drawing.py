"""Which tables the fuzzer sends: those of the kinds that a build answers, the smallest first."""

import contextlib
import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from .cases import Case, CaseJson
from .process import Breakdown, BuildProcess
from .tables import ODDS, Tables, applicable

# Tiny tables make the clearest failures: first so many plain ones, then so many with one extra.
PLAIN_FIRST = 100
ONE_EXTRA_NEXT = 200
PROBES = 4  # a build lacks an extra if it refuses this many small tables that have no other
LARGE_EVERY = 50  # after those, one table in so many is large

Extras = Mapping[str, Sequence[str]]  # by basic capability, such as gini-numeric


def as_case(table: CaseJson) -> Case:
    name = hashlib.sha256(json.dumps(table).encode()).hexdigest()[:8]
    return Case(f"fuzz/{name}", (), "A fault that the fuzzer found.", table, {})


def supported_extras(build: BuildProcess, kinds: Sequence[str]) -> Extras:
    """A breakdown ends the asking, since it is slow. The search will come upon it again."""
    tables = Tables(Random(0).randint, max_rows=6, awkward=False)
    extras = {}

    def answers(kind: str, extra: str) -> bool:
        probes = (as_case(_table(tables, kind, [extra])) for _ in range(PROBES))
        return not all(map(build.refuses, probes))

    for kind in kinds:
        extras[kind] = applicable(kind.rpartition("-")[0], ODDS)
    with contextlib.suppress(Breakdown):
        for kind in kinds if build.has_replied else ():
            extras[kind] = [name for name in extras[kind] if answers(kind, name)]
    return extras


def refuses_beyond_float32(build: BuildProcess, kinds: Sequence[str]) -> bool:
    tables = Tables(Random(0).randint, max_features=1)
    probes = [_table(tables, kind, ()) for kind in kinds if kind.endswith("-numeric")]
    for probe in probes:
        probe["data"] = [[1e300 * (1 + i)] for i in range(len(probe["data"]))]
    with contextlib.suppress(Breakdown):
        return bool(probes) and build.has_replied and all(map(build.refuses, map(as_case, probes)))
    return False


def drawn(tables: Tables, extras: Extras) -> Iterator[CaseJson]:
    """Numeric features have more that can go wrong, so they come more often."""
    kinds = [*extras, *(kind for kind in [*extras] * 3 if kind.endswith("-numeric"))]
    tiny = replace(tables, max_rows=5, max_features=1, awkward=False)
    for n in itertools.count():
        kind = tables.choice(kinds)
        if n < PLAIN_FIRST:
            yield _table(tiny, kind, ())
        elif n < PLAIN_FIRST + ONE_EXTRA_NEXT and extras[kind]:
            chosen = tables.some_of(extras[kind]) or extras[kind]
            yield _table(replace(tiny, max_rows=6, max_features=2), kind, [tables.choice(chosen)])
        elif n > PLAIN_FIRST + ONE_EXTRA_NEXT and n % LARGE_EVERY == 0:
            yield _large_table(tables, kind, extras[kind], n // LARGE_EVERY)
        else:
            larger = replace(tables, max_rows=(6, 10, 30)[n % 3])
            yield _table(larger, kind, tables.some_of(extras[kind]))


def _large_table(tables: Tables, kind: str, extras: Sequence[str], turn: int) -> CaseJson:
    """The shapes take turns. Each is large in one way, so that a naive build can still grow it."""
    # Awkward values have their own tables, where a fault is far quicker to shrink.
    plain = replace(tables, awkward=False, spreads=(3, 1) if kind.endswith("-nominal") else (3, 7))
    distinct = replace(plain, min_rows=290, max_rows=330, max_features=2, spreads=(4000,))
    wide = replace(plain, min_rows=10, max_rows=30, min_features=33, max_features=300)
    long = replace(plain, min_rows=1100, max_rows=2500, spreads=(1, 3))
    bushy = replace(plain, min_rows=500, max_rows=700, min_features=7, max_features=9, n_classes=70)
    shape = (distinct, wide, long, bushy)[turn % 4]
    table = _table(shape, kind, tables.some_of(extras))
    if shape is bushy and "loss" in table["options"] and "max_depth" in extras:
        table["options"]["max_depth"] = 12  # a booster has few leaves unless it is given depth
    table["queries"] += table["data"][::16]
    return table


def _table(tables: Tables, kind: str, extras: Sequence[str]) -> CaseJson:
    criterion, _, columns = kind.rpartition("-")
    return tables.case_with(criterion, extras, all_nominal=columns == "nominal")
