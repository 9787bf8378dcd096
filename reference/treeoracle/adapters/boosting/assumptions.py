"""What a booster does not record about its training, and which findings each could explain.

They all tell another training from a damaged model in the same way. Another training moves most
of a tree's values, and keeps the model true to itself. Damage is local, and spoils the gradients
of every later round, down to the last.
"""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from ...exact.arrays import Floats
from ...judge.claims.truth import TrueTree
from ...judge.findings import Finding
from ...judge.result import Result
from ...model.model import Model
from ...spec.criteria.second_order import SecondOrder
from ..export import Assumption, under_rules

VALUE = "wrong value"
GAIN = "wrong gain"
HESSIAN = "wrong sum of hessians"
CHOICES = ("split.best", "subset.candidates", "stop.min_gain", "growth.")
LIMITS = ("stop.", "split.min_")
SLIGHT = 1e-4  # of a tree's largest value: far above float32's rounding


def _leaves(result: Result, t: int) -> tuple[Floats, Floats]:
    """The values that the leaves of tree t state, and the true ones."""
    tree = result.subject.trees[t]
    assert isinstance(tree, TrueTree) and tree.fits is not None
    return tree.fits.values[tree.shape.is_leaf], tree.dues["value"].true[tree.shape.is_leaf]


def _nodes(result: Result, kind: str) -> dict[int, list[int]]:
    """By tree, those with a finding of this kind."""
    nodes: dict[int, list[int]] = {}
    for finding in result.findings:
        if finding.kind == kind and finding.tree is not None:
            nodes.setdefault(finding.tree, []).append(finding.node)
    return nodes


def _trees_that_are_off(result: Result) -> set[int]:
    """Those in which most leaves have a wrong value, or else all are only slightly wrong."""
    trees = set()
    for t, nodes in _nodes(result, VALUE).items():
        stated, true = _leaves(result, t)
        if 2 * len(nodes) > len(true) or _are_close(stated, true):
            trees.add(t)
    return trees


def _are_close(stated: Floats, true: Floats) -> bool:
    return bool(abs(stated - true).max() <= SLIGHT * abs(true).max())


def _first_round(result: Result) -> range:
    return range(len(result.subject.initial_scores or ()))


@np.errstate(all="ignore")
def _at_other_rates(result: Result) -> Iterable[Finding]:
    """A rate multiplies all the values of a tree alike. If it never changes, it is just wrong."""
    factors = {}
    for t in _nodes(result, VALUE):
        stated, true = _leaves(result, t)
        factor = stated @ true / (true @ true)
        if factor > 0 and _are_close(stated, factor * true):
            factors[t] = factor
    n_split = sum(len(tree.shape) > 1 for tree in result.subject.trees)
    if len(factors) >= max(n_split, 1) and np.ptp([*factors.values()]) <= SLIGHT:
        return ()
    return (found for found in result.findings if found.kind == VALUE and found.tree in factors)


SAME_RATE = Assumption(
    "the values of some trees, which fit another learning rate. It was taken to be constant, "
    "and a schedule, or training that went on at another rate, cannot be judged",
    _at_other_rates,
)


def same_parameters(is_continued: bool) -> Assumption:
    """A model records those of its last round, so that round must be right.

    Where nothing shows that training was continued, one wrong split is not put down to that.
    """

    def explains(result: Result) -> Iterable[Finding]:
        last_round = len(result.subject.trees) - len(_first_round(result))
        if any((finding.tree or 0) >= last_round for finding in result.findings):
            return ()
        if not is_continued and 0 not in _trees_that_are_off(result):
            most = 2 * (result.subject.options.max_leaf_nodes or np.inf)  # nodes
            large = {t for t, tree in enumerate(result.subject.trees) if len(tree.shape) > most}
            too_many = (found for found in under_rules("growth.")(result) if found.tree in large)
            return [*under_rules(*LIMITS)(result), *too_many]
        other_steps = _of_steps(result, _nodes(result, VALUE))
        return [*under_rules(*LIMITS, *CHOICES)(result), *other_steps]

    return Assumption(
        "the earlier rounds. They were taken to have the parameters of the last, and training "
        "that went on under other parameters cannot be judged",
        explains,
    )


def _of_steps(result: Result, trees: Collection[int]) -> Iterator[Finding]:
    """The wrong values and gains of some trees."""
    return (f for f in result.findings if f.kind in (VALUE, GAIN) and f.tree in trees)


def no_margin(model: Model) -> Assumption:
    """Other gradients show from the first round on. With classes they move its hessians too.

    They explain no wrong count, threshold or answer, and no node beyond a limit.
    """

    def explains(result: Result) -> Iterable[Finding]:
        has_classes = model.options.has_classes
        is_moved = 0 in _trees_that_are_off(result) & _nodes(result, GAIN).keys()
        if has_classes:
            is_moved &= 0 in _nodes(result, HESSIAN).get(0, ())
        if not is_moved or not _follows_its_regularisers(model):
            return ()
        by_hessians = ("score.second_order", "split.min_") * has_classes
        of_rules = under_rules(*CHOICES, "stop.pure", *by_hessians)(result)
        return [*of_rules, *_of_steps(result, range(len(model.trees)))]

    return Assumption(
        "the trees, which fit other gradients. They were taken to come from this y and the "
        "initial scores: a base_margin, an init_score or a custom objective cannot be judged",
        explains,
    )


@np.errstate(all="ignore")
def _follows_its_regularisers(model: Model) -> bool:
    """Whatever the gradients were, two sibling leaves' values and hessians give their split's gain.

    It is asked of most such pairs in the last tree that has any split.
    """
    criterion = model.options.criterion
    tree = max(reversed(model.trees), key=lambda tree: len(tree.shape) > 1)
    assert isinstance(criterion, SecondOrder) and tree.claims is not None
    children = tree.shape.child.reshape(-1, 2).T
    splits = tree.shape.owner[::2]
    H = tree.claims.hessian.by_node(len(tree.shape))[children]
    T = tree.claims.value.by_node(len(tree.shape))[children] / criterion.learning_rate
    T *= H + criterion.l2
    G = (T + criterion.l1 * np.sign(T)).sum(axis=0)
    terms = (T**2 / (H + criterion.l2)).sum(axis=0)
    gains = terms - (abs(G) - criterion.l1).clip(min=0) ** 2 / (H.sum(axis=0) + criterion.l2)
    errors = abs(gains - tree.claims.gain.by_node(len(tree.shape))[splits]) / terms
    errors[np.isin(tree.shape.feature[splits], [*model.dialect.extra_l2])] = np.nan
    return bool((errors > SLIGHT).sum() <= (errors <= SLIGHT).sum())


def default_steps(result: Result, has_rate: bool) -> Iterable[Finding]:
    """What other regularisers could explain and, unless it is stated, another rate.

    A regulariser moves a tree's gains along with its values. A rate moves only the values.
    """
    wrong_values = _nodes(result, VALUE)
    trees = wrong_values.keys() & _nodes(result, GAIN)
    for t in _trees_that_are_off(result):
        if not has_rate or _are_close(*_leaves(result, t)):
            trees.add(t)
    return _of_steps(result, trees)
