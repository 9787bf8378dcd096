"""`fuzz` draws large tables now and then, and shrinks them to the size that a fault needs."""

from itertools import islice
from random import Random

import pytest

from builds.mistakes import build
from treeoracle.conformance import judge_reply, reference_reply
from treeoracle.conformance.capabilities import basic_capabilities, is_small
from treeoracle.conformance.drawing import as_case, drawn
from treeoracle.conformance.shrinking import simpler
from treeoracle.conformance.tables import ODDS, Tables, applicable

pytestmark = pytest.mark.slow


def large_tables(kinds, n, extras=ODDS):
    answered = {kind: applicable(kind.rpartition("-")[0], extras) for kind in kinds}
    tables = drawn(Tables(Random(0).randint), answered)
    return list(islice((table for table in tables if not is_small(table)), n))


def test_the_first_tables_are_small_and_few_of_the_later_ones_are_large():
    tables = islice(drawn(Tables(Random(0).randint), {"gini-numeric": []}), 501)
    assert [n for n, table in enumerate(tables) if not is_small(table)] == [350, 400, 450, 500]


@pytest.mark.parametrize("kind", ["gini-numeric", "loo-numeric", "squared-numeric"])
def test_the_large_tables_go_beyond_8_bits(kind):
    tables = large_tables([kind], 4, ["max_depth"])
    trees = [reply.get("trees", [reply])[0] for reply in map(reference_reply, tables)]
    assert max(len(table["data"]) for table in tables) > 1024
    assert max(len(table["data"][0]) for table in tables) > 32
    assert max(len({row[0] for row in table["data"]}) for table in tables) > 256
    assert max(len(tree["nodes"]) for tree in trees) > 256


def test_a_right_build_passes_large_tables_of_every_kind():
    right = build()
    for case in map(as_case, large_tables(basic_capabilities(), 12)):
        assert (outcome := judge_reply(case, right(case.request))).status == "passed", outcome


def shrunk(table, fails):
    """The last table that fails, and the number of tries that it took."""
    tries = 0
    candidates = simpler(table)
    while candidate := next(candidates, None):
        tries += 1
        if fails(candidate):
            table = candidate
            candidates = simpler(table)
    return table, tries


@pytest.mark.parametrize(
    ("fails", "shape"),
    [
        (lambda table: len(table["data"]) > 1024, (1025, 1)),
        (lambda table: len(table["data"][0]) > 32, (1, 33)),
        (lambda table: len({row[0] for row in table["data"]}) > 256, (257, 1)),
    ],
)
def test_a_large_table_shrinks_to_about_the_size_that_its_fault_needs(fails, shape):
    first = next(filter(fails, large_tables(["squared_error-numeric"], 4, ["missing", "weights"])))
    table, tries = shrunk(first, fails)
    assert shape[0] <= len(table["data"]) <= 1.1 * shape[0]
    assert len(table["data"][0]) == shape[1]
    assert tries < 500
