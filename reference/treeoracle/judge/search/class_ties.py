"""The exact order of two cuts under entropy, or under Gini with very heavy or real weights.

Their sums hold rounded terms, so the classes are counted again from the rows.
"""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from ...exact.arrays import Ints, Mask
from ...exact.bits import total
from ...model.counts import Counts
from ...model.ranges import in_batches, widened
from ...spec.criteria.impurity import ImpurityCriterion
from .candidates import Candidates
from .search import BLOCK, Search

Children = list[tuple[int, ...]]  # each child's counts in ascending order, without the zeros


def signs_from_counts(search: Search, these: Candidates, those: Candidates) -> Ints:
    """As `ties.signs`. Two cuts that part the rows alike need no counting."""
    walk = search.walk
    signs = np.zeros(len(these.node), np.int64)
    for pairs in in_batches(walk.n_rows[these.node], BLOCK):
        n_rows = walk.n_rows[these.node[pairs]]
        entry = walk.entries_of(these.node[pairs])
        pair = pairs.repeat(n_rows)
        sides = [_goes_right(search, cuts.below[pair], entry) for cuts in (these, those)]
        n_differing = np.add.reduceat(sides[0] != sides[1], n_rows.cumsum() - n_rows, dtype=int)
        differs = (n_differing > 0) & (n_differing < n_rows)
        kept = differs.repeat(n_rows)
        place = np.arange(np.count_nonzero(differs)).repeat(n_rows[differs])
        counts = (_counts(search, 2 * place + side[kept], entry[kept]) for side in sides)
        criterion = search.options.criterion
        signs[pairs[differs]] = [_sign(criterion, *both) for both in zip(*counts, strict=True)]
    return signs


def _goes_right(search: Search, below: Ints, entry: Ints) -> Mask:
    columns = search.columns
    return np.asarray(columns.number[columns.column[below], search.walk.entries.row[entry]] > below)


def _counts(search: Search, child: Ints, entry: Ints) -> list[tuple[tuple[int, ...], ...]]:
    """Those of both children of each cut, sorted so as to forget which class or child is which."""
    label = search.formula.label[entry]
    weight = widened(search.walk.entries.weight.wholes[entry], len(entry))
    n_children = int(child.max(initial=-1)) + 1
    counts = Counts.tally(child, label, weight, n_children, int(label.max(initial=0)) + 1)
    listed = counts.count.tolist()
    first = counts.first.tolist()
    children = [tuple(sorted(listed[a:b])) for a, b in pairwise(first)]
    return [*map(tuple, map(sorted, zip(children[::2], children[1::2], strict=True)))]


@lru_cache(maxsize=1 << 14)  # small nodes keep repeating their counts
def _sign(criterion: ImpurityCriterion, these: Children, those: Children) -> int:
    """Counts are in the weights' unit, which scales both scores alike."""
    if these == those:
        return 0
    this, that = (total(map(criterion.error, children)) for children in (these, those))
    return (this > that) - (this < that)
