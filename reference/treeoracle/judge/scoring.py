"""Exact scores in one node. None stands for a split that is not legal there."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from ..exact.arrays import Floats, Mask
from ..exact.rationals import Amount, exactly
from ..spec.criteria import Criterion
from ..spec.node import Node
from ..spec.options import Options
from ..spec.splits import AtMost, Split, Summary, Test, weight_of
from .summaries import summaries_of

ANY_TEST = AtMost(0, 0)  # without a box, a score follows from the children alone
FEW_ROWS = 256  # in a node of no more, many candidates part the rows alike


class Scorer:
    def __init__(self, node: Node, N: Amount, options: Options) -> None:
        self.node, self.N, self.options = node, N, options
        self.summaries = summaries_of(node, options.criterion)
        self._columns: dict[int, Floats] = {}
        self._by_rows: dict[bytes, Split | None] = {}

    def _column(self, j: int) -> Floats:
        """In one piece of memory, which is quicker to read again."""
        if j not in self._columns:
            self._columns[j] = self.node.data[:, j].copy()
        return self._columns[j]

    def of_test(self, test: Test) -> Split | None:
        """As `spec.choice.score`."""
        branch, summaries = test.branch(self.node.data[:, test.feature]), self.summaries
        if not self.options.enough_rows(np.bincount(branch).tolist()):
            return None
        if test.n_children == 2:
            children = summaries.of_sides(branch == 0)
        else:
            children = tuple(summaries.of(branch == i) for i in range(test.n_children))
        if not self._allows(children, (branch == i for i in range(test.n_children))):
            return None
        return self.options.criterion.split(test, children, self.N, self.node.box)

    def of_cut(self, j: int, below: float, missing_left: bool) -> Split | None:
        """Of a cut that leaves enough rows, in a node without a box. Its test is ANY_TEST."""
        x = self._column(j)
        goes_left = ~(x > below) if missing_left else x <= below
        key = goes_left.tobytes() if len(goes_left) <= FEW_ROWS else None
        if key is not None and key in self._by_rows:
            return self._by_rows[key]
        if key is not None and (mirrored := self._by_rows.get((~goes_left).tobytes())):
            self._by_rows[key] = Split(ANY_TEST, mirrored.children[::-1], mirrored.errors[::-1])
            return self._by_rows[key]
        children, split = self.summaries.of_sides(goes_left), None
        if self._allows(children, (goes_left, ~goes_left)):
            is_real = type(children[0][0]) is not int or self.options.criterion.kind != "decision"
            split = (_split if is_real else _known_split)(self.options.criterion, children)
        if key is not None:
            self._by_rows[key] = split
        return split

    def _allows(self, children: tuple[Summary, ...], rows: Iterable[Mask]) -> bool:
        """Under `weightless_rows_count`, a child's rows need not have weight."""
        criterion = self.options.criterion
        if not all(children) or type(criterion).allows is Criterion.allows:  # which allows any
            return all(children)
        return all(criterion.allows(self.node, own & self._has_weight) for own in rows)

    @cached_property
    def _has_weight(self) -> Mask:
        return np.asarray(exactly(self.node.row_weights).wholes != 0)


def _split(criterion: Criterion, children: tuple[Summary, ...]) -> Split | None:
    return criterion.split(ANY_TEST, children, sum(map(weight_of, children)), None)


_known_split = lru_cache(maxsize=1 << 12)(_split)  # small nodes keep repeating their whole counts
