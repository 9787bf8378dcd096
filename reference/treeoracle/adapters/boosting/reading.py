"""What the adapters of XGBoost and LightGBM share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.frames import Frame, read_frame
from ...formats.training import training_frame
from ...model.claims import Answers
from ...model.comparisons import to_float32
from ...model.dataset import Dataset, Schema
from ...model.errors import InputError
from ...model.model import Model
from ...spec.boosting.ensemble import Boosting
from ...spec.boosting.losses import Loss
from ..export import Foreign, refuse, row_weights, y_of

MOST_LOST = 2.0**-10  # the share of the targets' spread, or error, that a library may be granted
EARLY_STOPPING = "where early stopping ended, which other rows decided"
BLURRED = "targets that float32 blurs"
NO_BINS = "a model whose bins cannot be recovered"


def numbers_in(text: str) -> list[float]:
    return [float(number) for number in text.strip("[]").split(",")]


def release(library: Foreign) -> tuple[int, ...]:
    return tuple(map(int, library.__version__.split(".")[:2]))


def limits(max_depth: int, max_leaves: int) -> dict[str, object]:
    """As options. To both libraries, 0 or less means none."""
    stated = {"max_depth": max_depth, "max_leaf_nodes": max_leaves}
    return {key: value for key, value in stated.items() if value > 0} or {"max_depth": 2**31}


def frame_of(X: Foreign, names: Sequence[str] | None, D: int) -> Frame:
    frame = training_frame(X, Schema(feature_names=tuple(names))) if names else read_frame(X)
    if len(frame.columns) != D:
        raise InputError(f"the model has {D} features, but the data has {len(frame.columns)}")
    return frame


def are_blurred(targets: Floats) -> bool:
    with np.errstate(all="ignore"):
        spread = abs(targets - np.median(targets)).mean() or abs(targets).max()
        return not abs(to_float32(targets) - targets).mean() <= MOST_LOST * spread


def in_float32(dataset: Dataset, factors: Floats | float = 1.0) -> Dataset:
    """With the targets, and the weights times these factors, as both libraries store them."""
    weights, targets = to_float32(row_weights(dataset) * np.float64(factors)), dataset.targets
    refuse({"weights beyond float32": np.isinf(weights).any() or not weights.any()})
    if targets is not None:
        refuse({f"{BLURRED} (centre and scale them)": are_blurred(targets)})
        dataset = replace(dataset, targets=to_float32(targets))
    return with_weights(dataset, weights)


def with_weights(dataset: Dataset, weights: Floats) -> Dataset:
    if np.array_equal(weights, row_weights(dataset)):
        return dataset
    return replace(dataset, weights=(weights > 0).astype(np.int64), factors=weights)


def best_start(loss: Loss, dataset: Dataset) -> list[float]:
    """[boosting.start]"""
    rows = dataset.weights.nonzero()[0]
    return loss.start(y_of(dataset)[rows], dataset.true_weights(rows, dataset.weights[rows]))


def expect_bins(fits: Sequence[bool], advice: str) -> None:
    """A few thresholds that are no edges are faults of the model. Many show other bins."""
    misfits = len(fits) - sum(fits)
    if misfits > max(len(fits) // 10, 1):
        raise InputError(
            f"cannot judge {NO_BINS}: {misfits:,} of its {len(fits):,} thresholds do not fit those "
            f"of these rows; {advice}"
        )


def expect_weights(model: Model, dataset: Dataset) -> None:
    """Forgotten weights, or other rows, would make a right model look wrong at every node."""
    boosting, tree = model.options.ensemble, model.trees[0]
    assert isinstance(boosting, Boosting) and tree.claims is not None
    stated = dict(zip(tree.claims.hessian.nodes.tolist(), tree.claims.hessian.values, strict=True))
    _, h = boosting.loss.gradients(np.array([model.initial_scores]), y_of(dataset)[:1])
    unit, given = h[0, 0] * model.dialect.hessian_factor, float(row_weights(dataset).sum())
    # With classes, other labels give other initial scores, and so a slightly different unit.
    room = 0.05 if boosting.loss.has_classes else 1e-5
    leaves = sum(stated.get(leaf, 0) for leaf in tree.shape.is_leaf.nonzero()[0].tolist())
    root = stated.get(0, leaves)  # where the two differ, that is a finding
    if stated and min(abs(own / unit / given - 1) for own in (root, leaves)) > room:
        raise InputError(
            f"the model was fitted on rows that weigh about {root / unit:.6g}, but these "
            f"weigh {given:.6g}; pass the same rows, and their weights as weights="
        )


def answers_of(model: Model, queries: Floats, output: Foreign, leaves: Ints) -> Answers:
    """`output` has values, probabilities or, for two classes, those of the second."""
    output = np.asarray(output, np.float64)
    if not model.options.has_classes:
        values = output[:, -1] if output.ndim > 1 else output
        return Answers(queries, predictions=values, leaves=leaves, in_ranks=True)
    shares = output if output.ndim > 1 else np.column_stack([1 - output, output])
    return Answers(queries, probabilities=shares, leaves=leaves, in_ranks=True)
