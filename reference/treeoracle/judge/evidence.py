"""From objections to findings. A wrong tree has many, so each is worded only when it is read."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

from ..model import wording
from ..model.model import Model
from ..model.rows import NodeRows
from ..spec.splits import AtMost, Split, Test
from .findings import Choice, Finding
from .problem import Problem
from .rulings import Objection

MOST_ROWS_LISTED, MOST_CONDITIONS_LISTED = 20, 32


def findings_of(problem: Problem, objections: Sequence[Objection]) -> tuple[Finding, ...]:
    """The rows are sent down now, since the caller may change the data afterwards."""
    model, data = problem.model, problem.dataset.data
    trees = {objection.tree for objection in objections if objection.tree is not None}
    rows = {t: NodeRows(model.routes[t], data, problem.samples[t].rows) for t in trees}
    word = partial(_worded, model, rows, {t: dict[int, str]() for t in trees})

    def finding(objection: Objection) -> Finding:
        t, node, ruling = objection.tree, objection.node, vars(objection.ruling)
        if t is None:
            return Finding(None, node, **ruling, path=(), n_rows=len(data), rows=())
        lazy, tree = object.__new__(LazyFinding), None if model.is_one_tree else t
        vars(lazy).update(ruling, tree=tree, node=node, _word=word, _objection=objection)
        return lazy

    return tuple(map(finding, objections))


class LazyFinding(Finding):
    """It knows its place and its ruling. For all else it stands for a plain `Finding`."""

    _word: Callable[[Objection], Finding]
    _objection: Objection

    @cached_property
    def _plain(self) -> Finding:
        if "_word" not in vars(self):  # `dataclasses.replace` has given it all its fields
            return Finding(**vars(self))
        return self._word(self._objection)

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


def _worded(
    model: Model,
    node_rows: Mapping[int, NodeRows],
    edge_words: Mapping[int, dict[int, str]],
    objection: Objection,
) -> Finding:
    def choice(test: Test, split: Split | None, less_than: bool = False) -> Choice:
        threshold = test.threshold if isinstance(test, AtMost) else None
        condition = wording.describe(test, model.schema, None, less_than, model.options.missing)
        return Choice(test.feature, threshold, condition, split.score if split else None)

    t, node, ruling = objection.tree, objection.node, objection.ruling
    assert t is not None
    chosen = objection.chosen
    best = objection.best
    shape, rows = model.trees[t].shape, node_rows[t].of(node)
    test = None if ruling.verdict == "wrong value" else shape.test(node)
    return Finding(
        tree=None if model.is_one_tree else t,
        node=node,
        **vars(ruling),
        path=tuple(wording.path(model, shape, node, MOST_CONDITIONS_LISTED, edge_words[t])),
        n_rows=len(rows),
        rows=tuple(rows[:MOST_ROWS_LISTED].tolist()),
        chosen=choice(test, chosen, model.conventions.less_than) if test else None,
        best=choice(best.test, best) if best else None,
    )
