"""Which columns of a table are the features, the label and the weights.

A *free* column is one that the user and the model have given no other role.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...exact.arrays import Floats
from ...model.dataset import Categories, Label, Schema
from ...model.errors import InputError, brief
from ...model.model import Model
from ...spec.options import Options
from ..columns import Cells
from ..frames import Frame, missing_advice
from ..training import refuse_left_out
from .grid import is_blank
from .table import Column, CsvTable

REGRESSION = "pass --criterion squared_error for a regression tree"


@dataclass(frozen=True)
class Roles:
    """Columns as the user names them."""

    label: str | None = None
    weights: str | None = None
    nominal: Sequence[str] = ()
    ignore: Sequence[str] = ()


class Training:
    """A table's columns, as `grow` and `check` take them. `classes` are a model's own."""

    def __init__(
        self,
        X: Frame,
        nominal: Categories,
        label: Column | None,
        weights: Column | None,
        options: Options,
        classes: Sequence[Label] = (),
    ) -> None:
        self.X = X
        self.nominal = sorted(nominal)
        self.label_name = label.name if label else None
        self.weight_name = weights.name if weights else None
        self.y: Cells | None = None
        if label and options.has_classes:
            self.y = label.labels(classes)
        elif label and options.needs_labels:
            hint = f", as a target of {options.criterion} must be; is --label right?"
            self.y = label.numbers(hint=hint)
        self.weights: Floats | None = weights.numbers() if weights else None


def for_growing(table: CsvTable, roles: Roles, options: Options) -> Training:
    """The label is by default the last free column, and all the others are features."""
    label, weights, free = _assign(table, roles, Schema())
    if label is None and options.needs_labels and free:
        label = free.pop()
        if free and options.has_classes:
            _refuse_unlikely_label(label)
    named = set(map(table.find, roles.nominal))
    nominal = {j: () for j, column in enumerate(free) if column in named or column.holds_names}
    for j, column in enumerate(free):
        if table.header and re.fullmatch(r"|Unnamed: \d+", table.header[column.j]):
            raise InputError(f"{column.title} has no name; name it, or --ignore '{column.name}'")
        if j in nominal and not options.criterion.needs_labels:
            raise InputError(f"{column.title} holds names, which no density can use; --ignore it")
    return Training(_frame(table, free, nominal, options), nominal, label, weights, options)


def _refuse_unlikely_label(last: Column) -> None:
    """The user did not name it, so the last column must look like classes."""
    classes = set(last.labels())
    if any(isinstance(value, float) for value in classes):
        holds = f"measurements, not classes; {REGRESSION},"
    elif len(classes) == 1 and len(last.cells) > 10:
        holds = "only one value;"
    else:
        return
    raise InputError(
        f"{last.table.path}: the last {last.title} holds {holds} "
        "name the label with --label, or pass --criterion loo for a density tree"
    )


def for_checking(table: CsvTable, roles: Roles, model: Model) -> Training:
    """Every column must have a role, since one that is passed over could hide a better split."""
    schema = model.schema
    label, weights, free = _assign(table, roles, schema)
    if weights is None and schema.weight_name is not None:
        raise InputError(f"the tree has the weights {brief(schema.weight_name)}; pass --weights")
    features = _by_name(table, schema)
    used = set(features)
    if taken := used - set(free):
        raise InputError(f"{taken.pop().title} is set aside, but is a feature of the tree")
    spare = [column for column in free if column not in used]
    if label is None and model.options.needs_labels:
        if not spare or (features and len(spare) > 1):
            raise InputError(f"cannot tell which column of {table.path} is the label; pass --label")
        label = spare.pop()
    spare = _usable(spare, model)
    if features:
        refuse_left_out([str(column.name) for column in spare], schema)
    else:
        features = _by_position(spare, schema)

    nominal = {j: () for j, column in enumerate(features) if column.holds_names}
    known = {**nominal, **schema.categories}
    X = _frame(table, features, known, model.options)
    X = Frame(X.columns, schema.feature_names or X.names)
    # If a file lists no classes, its text predictions at least show that labels are text.
    said = (value for tree in model.trees if tree.claims for value in tree.claims.prediction.values)
    classes = schema.classes or sorted({value for value in said if isinstance(value, str)})
    return Training(X, known, label, weights, model.options, classes)


def for_predicting(table: CsvTable, roles: Roles, model: Model) -> Frame:
    """The model's features. Other columns, such as the label, are passed over."""
    schema = model.schema
    empty = table.grid.empty_lines
    if not model.options.missing and empty and empty[0] < table.grid.lines[-1]:
        # To skip it would put every later answer beside the wrong row.
        advice = missing_advice(model.options, are_queries=True)
        raise InputError(f"{table.path}, row {empty[0]} is empty, so remove it{advice}")
    features = _by_name(table, schema)
    if not features:
        _, _, free = _assign(table, roles, Schema())
        free = _usable(free, model)
        while len(free) > (schema.n_features or len(free)) and is_blank(free[-1].cells):
            free.pop()  # each line ends with a separator, or has room for the answer
        if len(free) - 1 == schema.n_features and _is_label(free[-1], schema.classes or ()):
            free.pop()
        features = _by_position(free, schema)
        is_headed_by_a_value = any(
            column.heading in schema.categories.get(j, ()) for j, column in enumerate(features)
        )
        if table.header and table.dialect.header is None and is_headed_by_a_value:
            raise InputError(f"{table.path}: its header may be a row; pass --header or --no-header")
    return Frame(_frame(table, features, schema.categories, model.options).columns, None)


def _is_label(last: Column, classes: Sequence[Label]) -> bool:
    """Can a column beyond the features only be the label of the training table?"""
    return last.holds_names or {*last.labels(classes, None)} <= {*classes, None}


def _assign(
    table: CsvTable, roles: Roles, schema: Schema
) -> tuple[Column | None, Column | None, list[Column]]:
    """The label, the weights and the free columns."""

    def column_for(given: str | None, recorded: str | None) -> Column | None:
        if given is not None:
            return table.find(given)
        return table.match(recorded) if recorded else None

    label = column_for(roles.label, schema.label_name)
    weights = column_for(roles.weights, schema.weight_name)
    used = {label, weights, *map(table.find, roles.ignore)}
    return label, weights, [column for column in table.columns if column not in used]


def _usable(columns: list[Column], model: Model) -> list[Column]:
    """No density could have been grown on a column of names."""
    takes_names = model.options.criterion.needs_labels
    return [column for column in columns if takes_names or not column.holds_names]


def _by_name(table: CsvTable, schema: Schema) -> list[Column]:
    """The features, or nothing unless both the tree and the table have names."""
    names = schema.feature_names if table.header else None
    features = [table.find(name, by_number=False) for name in names or ()]
    if len(set(features)) < len(features):
        raise InputError(f"two features of the tree match one column of {table.path}")
    return features


def _by_position(free: list[Column], schema: Schema) -> list[Column]:
    """With no names to go by, the free columns must be just as many as the features."""
    if schema.n_features not in (None, len(free)):
        raise InputError(
            f"the tree has {schema.n_features} features, but the table offers {len(free)}; "
            "set aside others with --label or --ignore"
        )
    return free


def _frame(table: CsvTable, features: list[Column], nominal: Categories, options: Options) -> Frame:
    """`nominal` has the values known so far, by place among the features."""
    if not features:
        raise InputError(f"{table.path} has no column left for a feature; is --separator right?")
    are_queries = table.dialect.are_queries
    advice = None if options.missing else missing_advice(options, are_queries)
    hint = "" if are_queries else "; if the column holds names, pass --nominal"
    cells = [
        column.labels(nominal[j], advice) if j in nominal else column.numbers(advice, hint)
        for j, column in enumerate(features)
    ]
    return Frame(cells, tuple(str(column.name) for column in features) if table.header else None)
