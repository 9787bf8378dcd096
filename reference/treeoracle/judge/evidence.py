"""From objections to findings. A wrong tree has many, so each is worded only when it is read."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ..model import wording
from ..model.rows import NodeRows
from ..spec.splits import AtMost, Split, Test
from .findings import Choice, Finding
from .problem import Problem
from .rulings import Objection

MOST_ROWS_LISTED = 20
MOST_CONDITIONS_LISTED = 32


def findings_of(problem: Problem, objections: Sequence[Objection]) -> tuple[Finding, ...]:
    """A finding for each objection, in the same order."""
    trees = {objection.tree for objection in objections if objection.tree is not None}
    evidence = Evidence(problem, trees)
    return tuple(map(evidence.finding, objections))


class Evidence:
    """Which rows reach the nodes of some trees, and by which conditions.

    The rows are sent down at once, since the caller may change the data afterwards.
    """

    def __init__(self, problem: Problem, trees: set[int]) -> None:
        model = problem.model
        data = problem.dataset.data
        self.model = model
        self.n_rows = len(data)
        self.rows = {t: NodeRows(model.routes[t], data, problem.samples[t].rows) for t in trees}
        # The paths of one tree share their edges, so each edge is worded once.
        self.edge_words: dict[int, dict[int, str]] = defaultdict(dict)

    def finding(self, objection: Objection) -> Finding:
        """One about the whole model has no path, and so is complete at once."""
        ruling = vars(objection.ruling)
        if objection.tree is None:
            return Finding(None, objection.node, **ruling, path=(), n_rows=self.n_rows, rows=())
        tree = None if self.model.is_one_tree else objection.tree
        lazy = object.__new__(LazyFinding)  # `Finding.__init__` would ask for every field
        vars(lazy).update(ruling, tree=tree, node=objection.node)
        vars(lazy).update(_evidence=self, _objection=objection)
        return lazy

    def worded(self, objection: Objection) -> Finding:
        """The complete finding on a node. A wrong value is no fault of the node's split."""
        model = self.model
        t = objection.tree
        assert t is not None
        node = objection.node
        shape = model.trees[t].shape
        rows = self.rows[t].of(node)
        test = None if objection.ruling.verdict == "wrong value" else shape.test(node)
        best = objection.best
        less_than = model.conventions.less_than
        path = wording.path(model, shape, node, MOST_CONDITIONS_LISTED, self.edge_words[t])
        return Finding(
            tree=None if model.is_one_tree else t,
            node=node,
            **vars(objection.ruling),
            path=tuple(path),
            n_rows=len(rows),
            rows=tuple(rows[:MOST_ROWS_LISTED].tolist()),
            chosen=self._choice(test, objection.chosen, less_than) if test else None,
            best=self._choice(best.test, best, less_than=False) if best else None,
        )

    def _choice(self, test: Test, split: Split | None, less_than: bool) -> Choice:
        model = self.model
        threshold = test.threshold if isinstance(test, AtMost) else None
        condition = wording.describe(test, model.schema, None, less_than, model.options.missing)
        return Choice(test.feature, threshold, condition, split.score if split else None)


class LazyFinding(Finding):
    """It knows its place and its ruling. For all else it stands for a plain `Finding`."""

    _evidence: Evidence
    _objection: Objection

    @cached_property
    def _plain(self) -> Finding:
        if "_evidence" not in vars(self):  # `dataclasses.replace` has given it all its fields
            return Finding(**vars(self))
        return self._evidence.worded(self._objection)

    path = cached_property(lambda self: self._plain.path)
    n_rows = cached_property(lambda self: self._plain.n_rows)
    rows = cached_property(lambda self: self._plain.rows)
    chosen = cached_property(lambda self: self._plain.chosen)
    best = cached_property(lambda self: self._plain.best)

    def to_dict(self) -> dict[str, object]:
        return self._plain.to_dict()

    def __eq__(self, other: object) -> bool:
        return self._plain == other

    def __hash__(self) -> int:
        return hash(self._plain)

    def __repr__(self) -> str:
        return repr(self._plain)

    def __reduce__(self) -> tuple[type[Finding], tuple[object, ...]]:
        return Finding, tuple(vars(self._plain).values())
