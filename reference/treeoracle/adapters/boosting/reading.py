"""A booster's rows as its library holds them, and its options, rounds and answers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.claims import Answers, Restated
from ...model.comparisons import to_float32
from ...model.dataset import Dataset
from ...model.errors import InputError
from ...model.model import Model
from ...spec.boosting.ensemble import Boosting
from ...spec.boosting.losses import LOSSES, Loss
from ..export import (
    Foreign,
    Unsupported,
    model_with,
    refuse,
    with_weights,
)
from ..parameters import Parameters, Values

WHOLE_LIMITS = ("max_depth", "max_leaf_nodes", "min_samples_leaf")
MOST_LOST = 2.0**-10  # the share of the targets' spread, or error, that a library may be granted
EARLY_STOPPING = "where early stopping ended, which other rows decided"
CALLBACK = "the number of rounds. It was taken that no callback or monitor ended training"
BLURRED = "targets that float32 blurs"
TRUSTED_BINS = "the bins, which are the library's own: no split inside one was looked for"
NO_BINS = "a model whose bins cannot be recovered"


@contextmanager
def loading(failure: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (failure, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"its library cannot load it: {reason[:200]}") from None


def release(library: Foreign) -> tuple[int, ...]:
    return tuple(map(int, library.__version__.split(".")[:2]))


def options_of(table: Parameters, values: Values, loss: str, n_rounds: int) -> dict[str, Foreign]:
    """A limit on depth or leaves of 0 or less is none, and one on rows is as good as 1."""
    options = {key: float(value or 0) for key, value in table.options(values).items()}
    limits = {key: int(options.pop(key, 0)) for key in WHOLE_LIMITS}
    limits = {key: most for key, most in limits.items() if most > 0}
    if "max_leaf_nodes" not in limits:  # or else the rules' own default would hold
        limits.setdefault("max_depth", 2**31)
    return {**options, **limits, "loss": loss, "n_rounds": n_rounds}


def with_rounds(
    model: Model, name: str, asked: int, stops_early: bool, may_go_on: bool = False
) -> Model:
    """Hold the rounds to the number that the parameter of this name asks for.

    There may be fewer if it stops early, and more if it may go on from another model.
    """
    made = model.options.ensemble.n_trees
    due = made if (stops_early if made < asked else may_go_on) else asked
    fact = Restated("boosting.rounds", "the number of rounds", made, name, due)
    return model_with(model, [fact], [EARLY_STOPPING] * stops_early)


def expect_classes(dataset: Dataset, K: int) -> None:
    if (given := dataset.schema.n_classes) != K:
        raise InputError(f"the model has {K} classes, but y has {given}")


def loss_named(objective: str, objectives: Mapping[str, Sequence[str]]) -> Loss:
    """`objectives` has the library's names for each of our losses."""
    for loss, names in objectives.items():
        if objective in names:
            return LOSSES[loss]
    raise Unsupported(f"cannot judge the objective {objective}")


def are_blurred(targets: Floats) -> bool:
    with np.errstate(all="ignore"):
        spread = abs(targets - np.median(targets)).mean() or abs(targets).max()
        return not abs(to_float32(targets) - targets).mean() <= MOST_LOST * spread


def in_float32(dataset: Dataset, factors: Floats | float = 1.0) -> Dataset:
    """With the targets, and the weights times these factors, as both libraries store them."""
    weights = to_float32(dataset.row_weights * np.float64(factors))
    targets = dataset.targets
    refuse({"weights beyond float32": np.isinf(weights).any() or not weights.any()})
    if targets is not None:
        refuse({f"{BLURRED} (centre and scale them)": are_blurred(targets)})
        dataset = replace(dataset, targets=to_float32(targets))
    return with_weights(dataset, weights)


def best_start(loss: Loss, dataset: Dataset) -> list[float]:
    """[boosting.start]"""
    rows = dataset.weights.nonzero()[0]
    return loss.start(dataset.y[rows], dataset.true_weights(rows, dataset.weights[rows]))


def expect_bins(fits: Sequence[bool], advice: str) -> None:
    """A few thresholds that are no edges are faults of the model. Many show other bins."""
    misfits = len(fits) - sum(fits)
    if misfits > max(len(fits) // 10, 1):
        raise InputError(
            f"cannot judge {NO_BINS}: {misfits:,} of its {len(fits):,} thresholds do not fit those "
            f"of these rows; {advice}"
        )


def expect_weights(model: Model, dataset: Dataset, other_causes: Sequence[str] = ()) -> None:
    """Forgotten weights, or other rows, would make a right model look wrong at every node."""
    boosting = model.options.ensemble
    tree = model.trees[0]
    assert isinstance(boosting, Boosting) and tree.claims is not None
    stated = tree.claims.hessian.by_node(len(tree.shape))
    _, h = boosting.loss.gradients(np.array([model.initial_scores]), dataset.y[:1])
    unit = h[0, 0] * model.dialect.hessian_factor
    given = float(dataset.row_weights.sum())
    # With classes, other labels give other initial scores, and so a slightly different unit.
    room = 0.05 if boosting.loss.has_classes else 1e-5
    totals = np.array([stated[0], stated[tree.shape.is_leaf].sum()]) / unit
    if np.fmin(*abs(totals / given - 1)) > room:  # where the two differ, that is a finding
        causes = "".join(f". Or it had {cause}, which cannot be judged" for cause in other_causes)
        raise InputError(
            f"the hessians of the first tree fit rows that weigh about {np.fmax(*totals):.6g}, but "
            f"these weigh {given:.6g}. Pass the same rows, and any weights as weights={causes}"
        )


def answers_of(model: Model, queries: Floats, output: Foreign, leaves: Ints) -> Answers:
    """`output` has values, probabilities or, for two classes, those of the second."""
    output = np.asarray(output, np.float64)
    if not model.options.has_classes:
        values = output[:, -1] if output.ndim > 1 else output
        return Answers(queries, predictions=values, leaves=leaves, in_ranks=True)
    shares = output if output.ndim > 1 else np.column_stack([1 - output, output])
    return Answers(queries, probabilities=shares, leaves=leaves, in_ranks=True)
