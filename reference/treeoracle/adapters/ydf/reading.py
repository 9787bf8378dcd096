"""YDF's CART and random forest, for classification and for regression."""

import importlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.options import read_options
from ...formats.values import amount, json_object
from ...model.claims import Answers, Restated
from ...model.dataset import Dataset, Label, Schema
from ...model.errors import InputError, brief
from ...model.model import Model, Resampling
from ...spec.forests.forest import Forest
from ...spec.options import Options
from ..export import (
    Arguments,
    Assumption,
    Bug,
    Export,
    Foreign,
    Unsupported,
    model_with,
    only,
    refuse,
    under_rules,
    with_sample,
)
from ..parameters import Values
from ..probes import with_answers
from . import parameters, samples
from .columns import Columns, answers_of, name_of
from .pruning import Pruning
from .trees import read_tree

ydf = importlib.import_module("ydf")

STATE_THEM = "options={'hyperparameters': learner.hyperparameters}"
ASSUMED = f"its hyperparameters, taken to be YDF's defaults; state others as {STATE_THEM}"
DEFAULTS = Assumption(
    ASSUMED, under_rules("stop.m", "growth.", "split.best", "split.min_", "draw.features")
)
BUDGETS = ("maximum_training_duration_seconds", "maximum_model_size_in_memory_in_bytes")
UNRECOVERED = (
    "leaves that do not hold the rows that its seed draws: pass the rows that it was trained on, "
    f"in their order, and {STATE_THEM}. Where YDF draws otherwise than on Linux, train with "
    "validation_ratio=0 or bootstrap_training_dataset=False"
)


def export(model: Foreign, arguments: Arguments) -> Export:
    if not isinstance(model, ydf.RandomForestModel):
        raise Unsupported(
            f"cannot judge YDF's {type(model).__name__}: pass the model that a CartLearner or a "
            "RandomForestLearner has trained"
        )
    refuse({f"YDF's task {model.task().name}": model.task().name not in parameters.CRITERIA})
    refuse({"a forest without trees": not model.num_trees()})
    changes = dict(arguments.options)
    stated = json_object("hyperparameters", changes.pop("hyperparameters", None))
    refuse({"the rules' own seed; YDF's is the hyperparameter random_seed": "seed" in changes})
    columns = Columns(model)
    defaults = (
        kind(label="y").hyperparameters for kind in (ydf.CartLearner, ydf.RandomForestLearner)
    )
    settings = parameters.settings_of(model, stated, *defaults)
    options = read_options(parameters.options_of(model, settings) | changes)
    dataset = columns.dataset(arguments, options)
    if (n := columns.spec.created_num_rows) and n != len(dataset.data):
        raise InputError(f"the model was trained on {n} rows, but X has {len(dataset.data)}")
    whole = replace(_model(columns, options, dataset), unchecked=() if stated else (ASSUMED,))
    seed = parameters.number(settings, "random_seed")
    whole, dataset = _with_samples(whole, model, dataset, seed, "random_seed" in stated)
    whole = model_with(whole, _of_sizes(model, stated, len(dataset.data), seed))
    whole = _with_answers(whole, columns, dataset.data)
    assumed = [] if stated else [DEFAULTS]
    if not isinstance(tried := options.max_features, int) or "max_features" in changes:
        return Export(whole, dataset, assumptions=assumed)
    # Its loop over the features runs while the number left to try is 0 or more.
    one_more = replace(whole, options=replace(whole.options, max_features=tried + 1))
    text = "YDF's trying one feature more than num_candidate_attributes, against its docs"
    return Export(whole, dataset, assumptions=assumed, bug=Bug("extra_feature", text, one_more))


def _of_sizes(model: Foreign, stated: Values, n: int, seed: int) -> Iterator[Restated]:
    """The numbers of its trees and of their rows, against the hyperparameters that are stated."""
    size = samples.n_rows_of(model._model.GetTree(0))
    ends_early = any((stated.get(key) or -1) > 0 for key in BUDGETS)
    if "num_trees" in stated and not ends_early:
        due = stated["num_trees"]
        yield Restated("forest.trees", "the number of trees", model.num_trees(), "num_trees", due)
    if "bootstrap_size_ratio" in stated and stated.get("bootstrap_training_dataset", True):
        due = n * amount("bootstrap_size_ratio", stated["bootstrap_size_ratio"])
        other = "what bootstrap_size_ratio comes to"
        yield Restated("draw.bootstrap", "a sample's size", size, other, due, room=1 + n * 1e-6)
    # Given rows to validate on, it holds out none.
    if "validation_ratio" in stated and (size < n or not model.out_of_bag_evaluations()):
        due = samples.n_held_out(seed, n, amount("validation_ratio", stated["validation_ratio"]))
        other = "what validation_ratio and its seed come to"
        yield Restated(
            "draw.bootstrap", "the number of held-out rows", n - size, other, due, room=1 + n * 1e-6
        )


def _model(columns: Columns, options: Options, dataset: Dataset) -> Model:
    """Its categories are ranked as in the data, and those that the data lacks come last."""
    model = columns.model
    found = dataset.schema.categories
    categories = {j: tuple(dict.fromkeys([*found[j], *own])) for j, own in columns.words.items()}
    schema = Schema(_classes(model, dataset), categories, len(columns.names), columns.names)
    trees, strays = zip(
        *(read_tree(columns, t, schema) for t in range(model.num_trees())), strict=True
    )
    sums_round = dataset.targets is not None or dataset.factors is not None
    conventions = parameters.conventions_of(bool(categories), sums_round)
    restated = tuple(fact for own in strays for fact in own)
    return Model(options, trees, schema, conventions=conventions, restated=restated)


def _classes(model: Foreign, dataset: Dataset) -> tuple[Label, ...] | None:
    """Those of y, in the model's order."""
    if dataset.schema.classes is None:
        return None
    labels = {name_of(label): label for label in dataset.schema.classes}
    if labels.keys() != set(names := model.label_classes()):
        raise InputError(f"the model has the classes {brief(names)}, but y has {brief([*labels])}")
    return tuple(labels[name] for name in names)


def _with_samples(
    whole: Model, model: Foreign, dataset: Dataset, seed: int, is_stated: bool
) -> tuple[Model, Dataset]:
    """A root's number of rows tells the share that was held out, or the size of a sample."""
    n = len(dataset.data)
    size = samples.n_rows_of(model._model.GetTree(0))
    resamples = whole.options.ensemble.bootstrap
    holds_out = whole.is_one_tree and 0 < size < n
    changes = {
        "duplicates_count": resamples,
        "weightless_rows_count": not holds_out and not dataset.weights.all(),
        "pruned": whole.is_one_tree and (holds_out or bool(model.out_of_bag_evaluations())),
    }
    whole = replace(whole, conventions=whole.conventions.changed(changes))
    if not resamples and not holds_out:
        return whole, dataset
    reason = "rows of weight 0 in a sample, where they count towards min_examples; leave them out"
    refuse({reason: not dataset.weights.all(), UNRECOVERED: not 0 < size <= samples.MOST_DRAWS * n})
    if resamples:
        drawn = samples.bootstraps(seed, len(whole.trees), n, size)
        if not samples.is_their_sample(whole, dataset, drawn, is_stated):
            has_all = samples.is_their_sample(whole, dataset, [np.ones(n, np.int64)], False)
            refuse({UNRECOVERED: is_stated or not has_all})
            options = replace(whole.options, ensemble=Forest(len(whole.trees), bootstrap=False))
            return replace(whole, options=options), dataset
        trees = map(with_sample, whole.trees, [own * dataset.row_weights for own in drawn])
        return replace(whole, trees=tuple(trees), resampling=Resampling(size)), dataset
    kept = samples.kept_rows(seed, n, size)
    refuse({UNRECOVERED: not samples.is_their_sample(whole, dataset, [kept], is_stated)})
    faults = Pruning(whole, dataset, kept).faults()
    return model_with(whole, faults), only(dataset, kept.nonzero()[0])


def _with_answers(whole: Model, columns: Columns, data: Floats) -> Model:
    model = columns.model
    categories = whole.schema.categories
    facts = list[Restated]()
    leaves = [tree.shape.is_leaf.nonzero()[0] for tree in whole.trees]
    if is_calibrated := "\nPostprocessors:" in model.describe("text"):
        whole = model_with(whole, gaps=["its calibrated probabilities"])

    def ask(queries: Floats) -> Answers:
        queries[:, [*categories]] = queries[:, [*categories]].round()
        queries[:, columns.booleans] = queries[:, columns.booleans] >= 0.5
        table = columns.inputs(queries, categories)
        places = zip(leaves, model.predict_leaves(table).T, strict=True)
        ends = np.column_stack([own[place] for own, place in places])
        said = Answers(queries, leaves=ends, in_ranks=True)
        if is_calibrated:
            return said
        answers = answers_of(model, table)
        if whole.schema.classes is None:
            return replace(said, predictions=answers)
        if not model.winner_takes_all():
            order = np.fromiter(whole.schema.classes, object).argsort()
            return replace(said, probabilities=answers[:, order])
        facts.extend(_miscounted_votes(whole, ends, answers))
        return said

    whole = with_answers(whole, data, ask)
    return model_with(whole, facts)


def _miscounted_votes(whole: Model, ends: Ints, shares: Floats) -> Iterator[Restated]:
    """Where the winner takes all, a class's probability is its share of the trees' votes."""
    votes = np.zeros(shares.shape)
    classes = np.fromiter(whole.schema.classes or (), object)
    for tree, nodes in zip(whole.trees, ends.T, strict=True):
        assert tree.claims is not None
        votes += (tree.claims.prediction.by_node(len(tree.shape))[:, None] == classes)[nodes]
    due = votes / len(whole.trees)
    if not (fits := (abs(shares - due) <= len(whole.trees) * 2.0**-23).all(axis=1)).all():
        said, true = (own[fits.argmin()].tolist() for own in (shares, due))
        yield Restated("forest.vote", "one answer", said, "the share of its trees' votes", true)
