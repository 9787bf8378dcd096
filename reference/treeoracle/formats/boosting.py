"""The options of a booster, from keywords or from a file, and back."""

from collections.abc import Callable, Mapping

import numpy as np

from ..exact.arrays import Floats
from ..model.dataset import Dataset
from ..model.errors import InputError, brief
from ..model.wording import count_of
from ..spec.boosting.ensemble import Boosting
from ..spec.boosting.losses import LOSSES
from ..spec.criteria.second_order import SecondOrder
from .columns import numeric_column, read_vector
from .values import Json, amount, name_or_index, one_of, whole

OF_CRITERION = ("learning_rate", "l1", "l2", "min_child_hessian")
BOOSTER_KEYS = ("loss", "n_rounds", *OF_CRITERION, "bin_edges", "base_scores")
NOT_FOR_BOOSTERS = ("box", "n_trees", "bootstrap", "generative", "ccp_alpha")
MAX_ROUNDS = 100_000


def read_booster(given: Json, column: Callable[[int | str], int]) -> tuple[SecondOrder, Boosting]:
    """[input.boosting]"""
    loss = one_of("loss", given["loss"], LOSSES)
    fixed = {"criterion": SecondOrder.name, "max_features": "all", "nominal_splits": "subset"}
    for key, value in fixed.items():
        if given.get(key, value) != value:
            raise InputError(f"a booster's {key} is {value}, not {brief(given[key])}")
    if refused := [key for key in NOT_FOR_BOOSTERS if key in given]:
        raise InputError(f"{refused[0]} is not an option of boosters")
    criterion = SecondOrder(
        **{key: amount(key, given[key]) for key in OF_CRITERION if key in given}
    )
    if criterion.learning_rate == 0:
        raise InputError("learning_rate must be above 0")
    base = given.get("base_scores")
    return criterion, Boosting(
        n_trees=whole("n_rounds", given.get("n_rounds", 100), 1, MAX_ROUNDS),
        loss=loss,
        base_scores=None if base is None else tuple(read_numbers("base_scores", base).tolist()),
        bin_edges=_edges(given.get("bin_edges", ()), column),
    )


def read_numbers(name: str, values: object) -> Floats:
    """Check a list of finite numbers. Adding 0 turns -0 into 0."""
    return numeric_column(read_vector(values, name), lambda i: f"{name}, entry {i}") + 0.0


def _edges(stated: object, column: Callable[[int | str], int]) -> dict[int, Floats]:
    """From a list with an entry for each feature, or a dict by feature. Null leaves one free."""
    if isinstance(stated, list | tuple | np.ndarray):
        stated = dict(enumerate(stated))
    if not isinstance(stated, Mapping):
        raise InputError(f"bin_edges must hold a list for each feature, not {brief(stated)}")
    edges = {}
    for key, listed in stated.items():
        if listed is not None:
            j = column(name_or_index("a feature of bin_edges", key))
            edges[j] = read_numbers(f"bin_edges of feature {brief(key)}", listed)
            if (edges[j][1:] <= edges[j][:-1]).any():
                raise InputError(f"the bin_edges of feature {brief(key)} do not ascend")
    return edges


def stated_booster(criterion: SecondOrder, boosting: Boosting) -> dict[str, object]:
    """Its options, as a file states them."""
    stated: dict[str, object] = {"loss": boosting.loss.name, "n_rounds": boosting.n_trees}
    stated |= {key: getattr(criterion, key) for key in OF_CRITERION}
    if boosting.base_scores is not None:
        stated["base_scores"] = list(boosting.base_scores)
    if edges := boosting.bin_edges:
        features = range(max(edges) + 1)
        stated["bin_edges"] = [edges[j].tolist() if j in edges else None for j in features]
    return stated


def check_booster(boosting: Boosting, dataset: Dataset) -> None:
    """Do the options suit these rows?"""
    loss = boosting.loss
    K = dataset.schema.n_classes
    has = f"y has {count_of(K, 'class', 'classes')}, but the {loss.name} loss needs two classes"
    if loss.name == "logistic" and K != 2:
        raise InputError(f"{has}; use softmax for more")
    if loss.has_classes and K < 2:
        raise InputError(f"{has} or more")
    if dataset.schema.classes and 0 in dataset.class_counts:
        label = dataset.schema.classes[dataset.class_counts.index(0)]
        raise InputError(f"class {brief(label)} has no row with weight")
    if boosting.base_scores is not None and len(boosting.base_scores) != loss.n_scores(K):
        raise InputError(
            f"base_scores has {len(boosting.base_scores)} entries, not {loss.n_scores(K)}"
        )
    for j in boosting.bin_edges:
        if j >= dataset.data.shape[1] or j in dataset.schema.categories:
            raise InputError(f"bin_edges names feature {j}, which is not a numeric column of X")
