"""scikit-learn's HistGradientBoosting. Inside, it has the categorical features first."""

import copy
import inspect
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ....exact.arrays import Floats, Ints
from ....model.assembly import binary_shape
from ....model.claims import Answers, Claims, Restated, Stated
from ....model.conventions import Conventions
from ....model.dataset import Dataset
from ....model.dialect import Dialect
from ....model.errors import InputError
from ....model.tree import Tree
from ....spec.boosting.losses import Softmax
from ...boosting.categories import Rows, with_subsets
from ...boosting.reading import NO_BINS, TRUSTED_BINS, options_of, with_rounds
from ...export import (
    Arguments,
    Export,
    Foreign,
    only,
    refuse,
    stated_tree,
    with_weights,
)
from ...probes import with_answers
from .. import answers, cart, samples
from ..parameters import HISTOGRAM_BOOSTING
from . import categories, shared

LEAST_HESSIAN = 1e-3  # of a child
CONVENTIONS = Conventions(float32_gradients=True, any_missing_side=True, weightless_rows_count=True)
RENUMBERED = "the held-out rows; a finding counts the others from 0"


def export(model: Foreign, arguments: Arguments) -> Export:
    refuse(shared.other_loss(model) | HISTOGRAM_BOOSTING.departures(vars(model)))
    if arguments.is_sparse:
        raise InputError("X is sparse, but HistGradientBoosting was fitted on a dense table")
    if arguments.weights is None and hasattr(model, "_fitted_with_sw"):
        raise InputError("the model was fitted with sample weights; pass them as weights=")
    table = categories.read(model, cart.frame_of(model, arguments), arguments)
    schema = replace(shared.schema_of(model, table.dataset), categories=table.categories)
    rows = _training_rows(model, table.dataset)
    start = initial_scores(model)
    shares = Softmax().answers(np.array([start if len(start) > 1 else [0, *start]]))[0]
    times = np.bincount(rows, minlength=len(table.dataset.data))
    by_index = samples.weighs_by_index(model, table.dataset, times, shares)
    dataset = with_weights(table.dataset, samples.with_class_weight(model, table.dataset, by_index))
    edges = _edges(model, dataset, rows, arguments)
    trees = trees_of(model, table)
    gaps = [TRUSTED_BINS]
    sides = _sides_unseen(model, table.coded(dataset.data[rows]))

    has_weightless = not dataset.weights[rows].all()
    if has_weightless and len(rows) < len(dataset.data):  # so weight 0 cannot stand for held out
        dataset = dataset.take(np.sort(rows))
        gaps = [*gaps, RENUMBERED]
    elif not has_weightless:
        dataset = only(dataset, rows)
    conventions = replace(CONVENTIONS, weightless_rows_count=has_weightless)
    dialect = Dialect(
        "HistGradientBoosting",
        root_counts_as_zero=True,
        lone_root=_nothing,
        partitions=categories.partitions,
    )
    options = options_of(
        HISTOGRAM_BOOSTING, vars(model), shared.loss_of(model), len(model._predictors)
    )
    options |= {"min_child_hessian": LEAST_HESSIAN, "missing": True, "bin_edges": edges}
    whole = arguments.model(
        trees,
        options,
        conventions,
        schema,
        initial_scores=start,
        dialect=dialect,
        restated=tuple(sides),
        unchecked=tuple(gaps),
    )
    whole = with_rounds(whole, "max_iter", model.max_iter, model.do_early_stopping_)
    whole = with_answers(whole, dataset.data, partial(_answers, model, table))
    export = Export(whole, dataset, assumptions=shared.CONTINUED * model.warm_start)
    return samples.with_index_bug(export, model.class_weight) if by_index else export


def _nothing(t: int, H: float, value: float) -> float:
    return 0.0


def _training_rows(model: Foreign, dataset: Dataset) -> Ints:
    """It holds none out if it was given rows to validate on, which it does not record."""
    fitted = int(model._predictors[0][0].nodes["count"][0])
    rows = np.arange(len(dataset.data))
    if fitted != len(rows) and model.do_early_stopping_ and model.validation_fraction is not None:
        rows = shared.training_rows(model, dataset, model._random_seed)
    if fitted != len(rows):
        raise InputError(
            f"the model was grown on {fitted:,} rows, but would be on {len(rows):,} of these "
            f"{len(dataset.data):,}; pass the rows that it was fitted on"
        )
    return rows


def _edges(model: Foreign, dataset: Dataset, rows: Ints, arguments: Arguments) -> dict[int, Floats]:
    """Its own, which must be those that its binning gives these rows again."""
    order = categories.order_of(model)
    mapper = copy.copy(model._bin_mapper)
    numeric = (~mapper.is_categorical_.astype(bool)).nonzero()[0]
    stated = [mapper.bin_thresholds_[i] for i in numeric]
    if len(numeric):
        mapper.is_categorical = mapper.known_categories = None
        mapper.n_bins = model.max_bins + 1
        mapper.n_threads = 1
        is_weighted = arguments.weights is not None or getattr(model, "class_weight", None)
        takes_weights = "sample_weight" in inspect.signature(mapper.fit).parameters
        weights = dataset.row_weights[rows].astype(np.float64)
        keywords = {"sample_weight": weights} if is_weighted and takes_weights else {}
        mapper.fit(dataset.data[np.ix_(rows, order[numeric])], **keywords)
    for j, own, again in zip(order[numeric], stated, mapper.bin_thresholds_, strict=False):
        if not np.array_equal(own, again):
            raise InputError(
                f"cannot judge {NO_BINS}: these rows give feature {j} other edges than it has. "
                "Pass the rows, labels and weights that it was fitted on, in their order"
            )
    return {j: np.unique(own) for j, own in zip(order[numeric].tolist(), stated, strict=True)}


def trees_of(model: Foreign, table: Rows | None = None) -> list[Tree]:
    """In the order of each predictor's `nodes`, where only the values of leaves have the rate."""
    order = categories.order_of(model)
    trees = []
    for predictor in (own for round_ in model._predictors for own in round_):
        nodes = predictor.nodes
        is_split = nodes["is_leaf"] == 0
        every = np.arange(len(nodes))
        children = np.column_stack([nodes["left"], nodes["right"]])
        shape = binary_shape(
            is_split, order[nodes["feature_idx"]], nodes["num_threshold"], children
        )
        is_numeric = is_split & (nodes["is_categorical"] == 0)
        shape = replace(shape, missing_left=is_numeric & (nodes["missing_go_to_left"] != 0))
        if table is not None:
            shape = with_subsets(shape, categories.sides(predictor, order, table))
        values = nodes["value"] * np.where(is_split, model.learning_rate, 1)
        first = int(is_split[0])  # a root states 0
        stated = Claims(
            n_rows=Stated(every, nodes["count"].astype(np.float64)),
            value=Stated(every[first:], values[first:]),
            gain=Stated(every[is_split], nodes["gain"][is_split]),
        )
        trees.append(stated_tree(shape, stated))
    return trees


def initial_scores(model: Foreign) -> tuple[float, ...]:
    return tuple(model._baseline_prediction.ravel().tolist())


def _sides_unseen(model: Foreign, data: Floats) -> Iterator[Restated]:
    """It follows [missing.unseen] only for a feature that no training row lacks."""
    is_whole = ~np.isnan(data.min(axis=0))[categories.order_of(model)]
    for t, predictor in enumerate(own for round_ in model._predictors for own in round_):
        nodes = predictor.nodes
        due = nodes["count"][nodes["left"]] > nodes["count"][nodes["right"]]
        differs = (nodes["is_leaf"] == 0) & (due != nodes["missing_go_to_left"])
        for i in (differs & is_whole[nodes["feature_idx"]]).nonzero()[0].tolist():
            sides = ("right", "left") if due[i] else ("left", "right")
            name = "its side for missing values"
            other = "that of the child with more rows"
            yield Restated("missing.unseen", name, sides[0], other, sides[1], t, i)


def _answers(model: Foreign, table: Rows, queries: Floats) -> Answers:
    """They are asked as its encoder would pass them on."""
    inner = copy.copy(model)
    inner._preprocessor = None
    said = answers.predictions(inner, table.coded(queries)[:, categories.order_of(model)])
    return replace(said, queries=queries, in_ranks=True)
