"""The second opinion: `spec` lists each node's candidates, and says which are legal.

Their scores are left wide open, so that `ties` has `spec` work out every one of them too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...spec.choice import candidates
from ...spec.splits import AtMost, OneOf, Test
from ...spec.subsets import order_suffices
from .candidates import Candidates
from .exact import ExactNode
from .nominal import partition
from .runs import Layer

if TYPE_CHECKING:
    from .search import Search


def by_spec(search: Search, layers: list[Layer]) -> Iterator[Candidates]:
    for layer in layers:
        for node in layer.nodes.tolist():
            rows = search.rows(node)
            tests = [test for j in range(rows.node.data.shape[1]) for test in _tests(rows, j)]
            if tests:
                yield _as_candidates(search, rows, tests)


def _tests(rows: ExactNode, j: int) -> Sequence[Test]:
    """Those of feature j. They are listed on the values of `Columns`, which may be bins."""
    columns = rows.formula.columns
    x = columns.value[columns.number[columns.first_column[j], rows.row]]
    node = replace(rows.node, data=np.where(x < np.inf, x, np.nan)[:, None])
    options = replace(rows.options, nominal=(0,) * (j in rows.options.nominal))
    weighted = node.subset(rows.has_weight)
    if options.has_subsets and weighted.labels is not None:
        # A value without weight has no mean to be ordered by. It goes right.
        node = weighted if order_suffices(weighted.labels, options) else node
    tests: list[Test] = []
    for test in candidates(node, 0, options):
        if isinstance(test, AtMost):
            tests.append(rows.formula.stated(replace(test, feature=j)))
        elif isinstance(test, OneOf):
            tests.append(partition(j, test.left, set(x.tolist()) - set(test.left)))
        elif test.n_children > 1:
            tests.append(replace(test, feature=j))
    return tests


def _as_candidates(search: Search, rows: ExactNode, tests: list[Test]) -> Candidates:
    columns = search.columns
    gaps = []
    for test in tests:
        column = columns.first_column[test.feature] + getattr(test, "missing_left", False)
        numbers = columns.number[column, rows.row]
        if isinstance(test, AtMost):
            left, right = rows.children(test)
            gaps.append([numbers[left].max(), numbers[right].min()])
        else:
            gaps.append([numbers.min()] * 2)
    below, above = np.array(gaps).T
    is_legal = np.array([rows.is_legal(test) for test in tests])
    low = np.where(is_legal, -np.inf, np.inf)
    no_sums = np.zeros((len(search.totals.sums), len(tests)), np.int64)
    node, listing = np.array([[rows.number, search.listed(tests.__getitem__)]] * len(tests)).T
    item = np.arange(len(tests))
    sums = no_sums, no_sums
    feature = columns.feature[below]
    return Candidates(node, feature, below, above, *sums, low, abs(low), is_legal, listing, item)


def ask_spec_if_legal(search: Search, own: Candidates) -> None:
    """Strike out the nodes' own splits that only `spec` knows to be illegal."""
    for node in np.flatnonzero(own.is_legal).tolist():
        if not search.rows(node).is_legal(search.test(own, node)):
            own.low[node] = np.inf
