"""Would a supposed learner, given the subject's splits, state and answer what the subject does?"""

import numpy as np

from ...exact.arrays import Floats
from ...model.claims import Answers
from ...model.counts import nearest
from ...model.dataset import translate
from ...spec.splits import AtMost
from .growth import SAME_NUMBER
from .learner import Scoring, shares
from .nodes import Reached
from .replay import Replay, branch
from .scores import gain, mean_losses, rounding, size_of_losses


def of_statements(replay: Replay, t: int, i: int) -> float:
    """The box, counts, vote, probabilities, density and value that one node states."""
    tree, node, order = replay.model.trees[t], replay.node(t, i), replay.problem.class_order
    claims, counts = tree.claims, replay.learner.stored(node.counts)
    if claims is None or not node.n or node.is_extreme:
        return 1
    agree = [_are_counts(replay, node, claims.count.values[claims.count.nodes == i], counts.sum())]
    if node.targets is not None:
        value, doubt = _value(replay, node)
        agree.append(
            bool((abs(claims.value.values[claims.value.nodes == i] - value) <= doubt).all())
        )
        for stated in claims.impurity.values[claims.impurity.nodes == i]:
            agree.append(_is_impurity(replay, node, stated))
        return SAME_NUMBER * all(agree)
    if node.box is not None:
        if i == 0 and tree.box is not None and replay.options.box is None:
            agree.append(np.array_equal(tree.box, node.box))
        for stated in claims.density.values[(claims.density.nodes == i) & tree.shape.is_leaf[i]]:
            agree.append(_is_density(replay, stated, _log_density(replay, node)))
        return SAME_NUMBER * all(agree)
    p, classes = replay.learner.probabilities(node, counts), replay.model.schema.classes or ()
    if (claims.counts.nodes == i).any():
        said = tree.counts.of(i)
        stated = np.array([nearest(said.get(c, 0)) for c in range(node.K)])
        agree.append(_are_counts(replay, node, stated, counts[order]))
    for claim in claims.probabilities:
        agree += [_is_close(replay, stated, p[order]) for stated in claim.values[claim.nodes == i]]
    votes = translate(claims.prediction.values[claims.prediction.nodes == i].tolist(), classes)
    return SAME_NUMBER * all([*agree, *(_is_vote(replay, c, p) for c in votes)])


def of_answers(replay: Replay, said: Answers) -> float:
    queries, model = said.queries.copy(), replay.model
    for j, values in model.schema.categories.items() if len(queries) else ():
        queries[:, j] = translate([None if np.isnan(x) else x for x in queries[:, j]], values)
    trees, agree = list(range(len(model.trees))), []
    for q, x in enumerate(replay.learner.query(queries)):
        if model.options.criterion.kind == "regression":
            leaves = [_find(replay, t, x) for t in trees]
            if said.predictions is not None and not any(leaf.is_extreme for leaf in leaves):
                each, doubts = np.array([_value(replay, leaf) for leaf in leaves]).T
                due = replay.learner.pooled_value(each, np.array([leaf.n for leaf in leaves]))
                agree.append(abs(said.predictions[q] - due) <= doubts.sum())
        elif model.options.needs_labels:
            p = _probabilities(replay, trees, x)
            agree.append(said.probabilities is None or _is_close(replay, said.probabilities[q], p))
            agree.append(said.predictions is None or _is_vote(replay, said.predictions[q], p))
        else:
            log = _forest_density(replay, trees, x)
            agree.append(said.densities is None or _is_density(replay, said.densities[q], log))
            stated = said.log_densities
            agree.append(stated is None or bool(np.isclose(stated[q], log, 1e-12, 1e-12)))
    return SAME_NUMBER * all(agree)


def of_importances(replay: Replay, stated: Floats) -> float:
    learner, credits = replay.learner, np.zeros(replay.node(0, 0).D)
    if learner.departs_in(Scoring):
        return 1  # a wrong score does not say how the gain is then computed
    for t, tree in enumerate(replay.model.trees):
        for i in (~tree.shape.is_leaf).nonzero()[0].tolist():
            node, *children = (replay.node(t, at) for at in (i, *tree.shape.children(i)))
            if node.is_extreme:
                return 1
            if node.n and (test := tree.shape.test(i)):
                own, doubt = gain(replay, node, test, children)
                credits[test.feature] += learner.credit(own * (own > doubt), node)
    due = shares(credits)
    return SAME_NUMBER * _is_close(replay, stated, due, 1e-9)


def of_accuracy(replay: Replay) -> float:
    """[forest.out_of_bag]"""
    if not replay.options.has_classes:
        return 1
    dataset, learner, right, total = replay.problem.dataset, replay.learner, 0, 0
    bags = [set(replay.node(t, 0).rows.tolist()) for t in range(len(replay.model.trees))]
    for row, weight in enumerate(_row_weights(replay).tolist()):
        trees = [t for t, bag in enumerate(bags) if row not in bag or learner.in_bag_trees_vote]
        if trees:
            p = _probabilities(replay, trees, learner.query(dataset.data[row]))
            right, total = right + weight * _is_vote(replay, dataset.labels[row], p), total + weight
    stated = replay.model.out_of_bag_accuracy
    return SAME_NUMBER * (stated is not None and total > 0 and abs(stated - right / total) < 1e-12)


def _row_weights(replay: Replay) -> Floats:
    weights, factors = replay.problem.dataset.weights, replay.problem.dataset.factors
    return weights.astype(np.float64) if factors is None else replay.learner.factors(factors)


def _find(replay: Replay, t: int, x: Floats) -> Reached:
    shape, learner, conventions, i = replay.shape(t), replay.learner, replay.for_queries, 0
    x = replay.filled(x) if learner.fills_queries else x
    while (test := shape.test(i)) is not None:
        children = replay.children(t, i)
        side: int | None = branch(test, x[[test.feature]], conventions).item()
        if side == -1:
            side = learner.unseen(test, [replay.node(t, child) for child in children])
        elif isinstance(test, AtMost) and np.isnan(x[test.feature]):
            left = learner.asks_left(test, [replay.node(t, child) for child in children])
            side = None if left is None else 1 - left
        if side is None:
            break
        i = children[side]
    return replay.node(t, i)


def _value(replay: Replay, node: Reached) -> tuple[float, float]:
    """What a node predicts [leaf.value], and how far a build may be from that."""
    learner = replay.learner
    criterion = (replay.model.options if learner.values_as_asked else replay.options).criterion
    if not node.n:
        return np.nan, 0
    centre = learner.median if criterion.name == "absolute_error" else learner.mean
    low, high = learner.written(centre(node, node.whole)).ravel()
    size = abs((node.root if learner.cancels else node).y).max()
    return (low + high) / 2, (high - low) / 2 + rounding(replay, node) * size


def _is_impurity(replay: Replay, node: Reached, stated: float) -> bool:
    k, loss = mean_losses(replay, node, node.whole, True)
    source = (replay.learner.cancels and node.parent) or node
    doubt = 4 * rounding(replay, source) * size_of_losses(replay, source) / node.n
    due = replay.learner.stated_spread(loss, k).item()
    return bool(abs(stated - due) <= doubt + 1e-9 * due)


def _are_counts(replay: Replay, node: Reached, stated: Floats, due: Floats) -> bool:
    is_whole = replay.problem.dataset.factors is None
    return bool((abs(stated - due) <= (0 if is_whole else rounding(replay, node) * node.n)).all())


def _log_density(replay: Replay, leaf: Reached) -> float:
    learner = replay.learner
    k = learner.stored(leaf.counts)[0]
    return learner.density(np.log(k), np.log(learner.N(leaf)), leaf.log_volume)


def _forest_density(replay: Replay, trees: list[int], x: Floats) -> float:
    logs = np.full(len(trees), -np.inf)
    for place, t in enumerate(trees):
        if (box := replay.node(t, 0).box) is not None and replay.learner.inside(box, x):
            logs[place] = _log_density(replay, _find(replay, t, x))
    return replay.learner.pooled_density(logs)


def _probabilities(replay: Replay, trees: list[int], x: Floats) -> Floats:
    learner, ensemble = replay.learner, replay.options.ensemble
    if not ensemble.by_class:
        leaves = [_find(replay, t, x) for t in trees]
        each = np.array([learner.probabilities(at, learner.stored(at.counts)) for at in leaves])
        return each[0] if len(each) == 1 else learner.pooled(each)
    totals = np.bincount(replay.problem.dataset.labels, _row_weights(replay))
    priors = shares(totals.astype(np.float64))
    forests = np.reshape(trees, (-1, ensemble.n_trees)).tolist()
    logs = np.array([_forest_density(replay, forest, x) for forest in forests])
    if logs.max() == -np.inf:
        return learner.without_density(priors)
    joint = learner.joint(priors, logs)
    return np.asarray(joint / joint.sum())


def _tolerance(replay: Replay) -> float:
    return 1e-6 if replay.conventions.float32_scores else 1e-13


def _is_close(replay: Replay, stated: Floats, due: Floats, tolerance: float = 0) -> bool:
    if stated.shape != due.shape:
        return False
    return bool((abs(stated - replay.learner.written(due)) <= _tolerance(replay) + tolerance).all())


def _is_density(replay: Replay, stated: float, log: float) -> bool:
    due = replay.learner.written(np.exp([log]))[0]
    return bool(
        stated == due
        or abs(stated - due) <= _tolerance(replay) * (10 + abs(log)) * due + 1e-323 < np.inf
    )


def _is_vote(replay: Replay, stated: float, p: Floats) -> bool:
    is_top = p >= p.max() * (1 - 1e-14)
    if replay.conventions.any_tied_vote:
        return stated in is_top.nonzero()[0]
    return bool(stated == replay.learner.vote(is_top.astype(int).tolist()))
