"""Which columns of a table are the features, the label and the weights."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..model.errors import InputError, brief
from ..model.model import Model
from ..spec.arrays import Floats
from .csv_table import CsvTable
from .frames import Cells, Frame


@dataclass(frozen=True)
class Roles:
    """Columns as the user names them."""

    label: str | None = None
    weights: str | None = None
    nominal: Sequence[str] = ()
    ignore: Sequence[str] = ()


@dataclass(frozen=True)
class Training:
    X: Frame
    y: Cells | None
    weights: Floats | None
    nominal: list[int]
    label_name: str | None
    weight_name: str | None


def for_growing(table: CsvTable, roles: Roles, *, labelled: bool, density: bool) -> Training:
    label, weights = _find(table, roles.label), _find(table, roles.weights)
    free = _free(table, roles, label, weights)
    if label is None and labelled and free:
        label = free.pop()
        _check_default_label(table, label)
    named = {table.find(column) for column in roles.nominal}
    nominal = [i for i, j in enumerate(free) if j in named or table.holds_names(j)]
    for i in nominal if density else ():
        raise InputError(
            f"{table.path}: {table.title(free[i])} holds names, and a density needs numbers; "
            "leave it out with --ignore"
        )
    return Training(
        X=table.frame(free, nominal, {}),
        y=table.labels(label) if labelled and label is not None else None,
        weights=None if weights is None else table.numbers(weights),
        nominal=nominal,
        label_name=_name(table, label),
        weight_name=_name(table, weights),
    )


def _check_default_label(table: CsvTable, j: int) -> None:
    """The last column is the label only if it could well be one."""
    values = set(table.labels(j))
    if any(isinstance(value, float) for value in values):
        problem = "holds measurements, not classes"
    elif len(values) == 1 and len(table.lines) > 10:
        problem = "holds only one value"
    else:
        return
    raise InputError(
        f"{table.path}: the last {table.title(j)} {problem}; name the label with --label, "
        "or pass --criterion loo for a density tree"
    )


def for_checking(table: CsvTable, roles: Roles, model: Model) -> Training:
    label = _find(
        table, roles.label, model.schema.label_name if model.options.needs_labels else None
    )
    weights = _find(table, roles.weights, model.schema.weight_name)
    if weights is None and model.schema.weight_name is not None:
        raise InputError(
            f"the tree was grown with weights {brief(model.schema.weight_name)}; pass --weights"
        )
    free = _free(table, roles, label, weights)
    features = _by_name(table, model)
    if label is None and model.options.needs_labels:
        spare = free[-1:] if features is None else [j for j in free if j not in features]
        if len(spare) != 1:
            raise InputError(f"cannot tell which column of {table.path} is the label; pass --label")
        label = spare[0]
    if features is None:
        features = _by_position(table, [j for j in free if j != label], model)
    if label in features:
        raise InputError(f"the label, {table.title(label or 0)}, is a feature of the tree")
    nominal = {
        *model.schema.categories,
        *(i for i, j in enumerate(features) if table.holds_names(j)),
    }
    labelled = label is not None and model.options.needs_labels
    return Training(
        X=Frame(
            table.frame(features, nominal, model.schema.categories).columns,
            model.schema.feature_names
            or (table.names and tuple(table.names[j] for j in features))
            or None,
        ),
        y=table.labels(label or 0, model.schema.classes or _stated_labels(model))
        if labelled
        else None,
        weights=None if weights is None else table.numbers(weights),
        nominal=sorted(nominal),
        label_name=_name(table, label),
        weight_name=_name(table, weights),
    )


def for_predicting(table: CsvTable, roles: Roles, model: Model) -> Frame:
    features = _by_name(table, model)
    if features is None:
        free = _free(table, roles, _find(table, roles.label), _find(table, roles.weights))
        features = _by_position(table, free, model)
    return Frame(
        table.frame(features, model.schema.categories, model.schema.categories).columns, None
    )


def _stated_labels(model: Model) -> list[str]:
    """The text predictions of a file that lists no classes, which show that labels are text."""
    claims = (tree.claims.prediction.values for tree in model.trees if tree.claims)
    return sorted({label for labels in claims for label in labels if isinstance(label, str)})


def _find(table: CsvTable, given: str | None, recorded: str | None = None) -> int | None:
    if given is not None:
        return table.find(given)
    return None if recorded is None else table.match(recorded)


def _free(table: CsvTable, roles: Roles, *taken: int | None) -> list[int]:
    used = {*taken, *map(table.find, roles.ignore)}
    return [j for j in range(len(table.columns)) if j not in used]


def _name(table: CsvTable, j: int | None) -> str | None:
    return table.names[j] if table.names and j is not None else None


def _by_name(table: CsvTable, model: Model) -> list[int] | None:
    if model.schema.feature_names is None or not table.names:
        return None
    return [table.find(name, by_number=False) for name in model.schema.feature_names]


def _by_position(table: CsvTable, free: list[int], model: Model) -> list[int]:
    """The free columns, less a last one that can only be the training table's label."""
    if not free or model.schema.n_features == len(free):
        return free
    last = free[-1]
    if model.schema.n_features is None:
        return (
            free[:-1]
            if not model.options.criterion.needs_labels and table.holds_names(last)
            else free
        )
    labels = set(model.schema.classes or ())
    if len(free) == model.schema.n_features + 1 and (
        table.holds_names(last)
        or (labels and set(table.labels(last, model.schema.classes or ())) <= labels)
    ):
        return free[:-1]
    raise InputError(
        f"the tree has {model.schema.n_features} features, but {table.path} offers {len(free)} "
        "columns; set aside others with --label or --ignore"
    )
