"""Which columns of a table are the features, the label and the weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..exact.arrays import Floats
from ..model.dataset import Categories, Label, Schema
from ..model.errors import InputError, brief
from ..model.model import Model
from ..spec.options import Options
from .columns import Cells
from .csv_table import Column, CsvTable
from .frames import Frame, missing_advice
from .training import refuse_left_out

REGRESSION = "pass --criterion squared_error for a regression tree"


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


def for_growing(table: CsvTable, roles: Roles, options: Options) -> Training:
    label, weights, free = _assign(table, roles, Schema())
    density = not options.criterion.needs_labels
    if label is None and options.needs_labels and free:
        label = free.pop()
        if free and options.has_classes:
            _refuse_unlikely_label(label)
    named = set(map(table.find, roles.nominal))
    for column in free:
        if table.header and re.fullmatch(r"|Unnamed: \d+", table.header[column.j]):
            raise InputError(f"{column.title} has no name; name it, or --ignore '{column.name}'")
        if density and (column in named or column.holds_names):
            raise InputError(f"{column.title} holds names, which no density can use; --ignore it")
    nominal = {i: () for i, column in enumerate(free) if column in named or column.holds_names}
    X, y = _frame(table, free, nominal, options), _labels(label, options)
    names = label.name if label else None, weights.name if weights else None
    return Training(X, y, weights.numbers() if weights else None, list(nominal), *names)


def _refuse_unlikely_label(last: Column) -> None:
    classes = set(labels := last.labels())
    are_amounts = any(isinstance(value, float) for value in classes)
    if are_amounts or (len(classes) == 1 and len(labels) > 10):
        holds = f"measurements, not classes; {REGRESSION}," if are_amounts else "only one value;"
        hint = "name the label with --label, or pass --criterion loo for a density tree"
        raise InputError(f"{last.table.path}: the last {last.title} holds {holds} {hint}")


def _labels(label: Column | None, options: Options, known: Sequence[Label] = ()) -> Cells | None:
    if label is None or not options.needs_labels:
        return None
    if options.has_classes:
        return label.labels(known)
    return label.numbers(hint=f", as a target of {options.criterion} must be; is --label right?")


def for_checking(table: CsvTable, roles: Roles, model: Model) -> Training:
    schema, labelled = model.schema, model.options.needs_labels
    label, weights, free = _assign(table, roles, schema)
    if weights is None and schema.weight_name is not None:
        raise InputError(f"the tree has the weights {brief(schema.weight_name)}; pass --weights")
    used = set(features := _by_name(table, schema))
    if taken := used - set(free):
        raise InputError(f"{taken.pop().title} is set aside, but is a feature of the tree")
    spare = [column for column in free if column not in used]
    if label is None and labelled:
        if not spare or (features and len(spare) > 1):
            raise InputError(f"cannot tell which column of {table.path} is the label; pass --label")
        label = spare.pop()
    spare = _usable(spare, model)
    refuse_left_out([str(column.name) for column in spare if features], schema)
    features = features or _by_position(spare, schema)
    nominal = {i: () for i, c in enumerate(features) if c.holds_names} | dict(schema.categories)
    X = _frame(table, features, nominal, model.options)
    # If a file lists no classes, its text predictions at least show that labels are text.
    said = (value for t in model.trees if t.claims for value in t.claims.prediction.values)
    known = schema.classes or sorted({value for value in said if isinstance(value, str)})
    X = Frame(X.columns, schema.feature_names or X.names)
    y = _labels(label, model.options, known)
    names = label.name if label else None, weights.name if weights else None
    return Training(X, y, weights.numbers() if weights else None, sorted(nominal), *names)


def for_predicting(table: CsvTable, roles: Roles, model: Model) -> Frame:
    schema = model.schema
    if not model.options.missing:
        _refuse_empty_queries(table, missing_advice(model.options, are_queries=True))
    if not (features := _by_name(table, schema)):
        free = _usable(_assign(table, roles, Schema())[2], model)
        while len(free) > (schema.n_features or len(free)) and free[-1].is_empty:
            free.pop()  # each line ends with a separator, or has room for the answer
        if len(free) - 1 == schema.n_features and _is_label(free[-1], model):
            free.pop()
        features = _by_position(free, schema)
        named = (c.heading in schema.categories.get(j, ()) for j, c in enumerate(features))
        if table.header and table.dialect.header is None and any(named):
            raise InputError(f"{table.path}: its header may be a row; pass --header or --no-header")
    return Frame(_frame(table, features, schema.categories, model.options).columns, None)


def _refuse_empty_queries(table: CsvTable, advice: str) -> None:
    """To skip one would put every later answer beside the wrong row."""
    grid = table.grid
    if (empty := grid.empty_rows()) and any(line > empty[0] for line, _ in grid.rows()):
        raise InputError(f"{table.path}, row {empty[0]} is empty, so remove it{advice}")


def _is_label(last: Column, model: Model) -> bool:
    """Can a column beyond the features only be the label of the training table?"""
    classes = model.schema.classes or ()
    return last.holds_names or {*last.labels(classes, None)} <= {*classes, None}


def _assign(
    table: CsvTable, roles: Roles, own: Schema
) -> tuple[Column | None, Column | None, list[Column]]:
    """The label and the weights, as the user or else the tree names them, and the free columns."""
    label, weights = (
        table.find(given) if given is not None else table.match(recorded) if recorded else None
        for given, recorded in ((roles.label, own.label_name), (roles.weights, own.weight_name))
    )
    used = {label, weights, *map(table.find, roles.ignore)}
    return label, weights, [column for column in table.columns if column not in used]


def _usable(columns: list[Column], model: Model) -> list[Column]:
    """No density could have been grown on a column of names."""
    return [c for c in columns if model.options.criterion.needs_labels or not c.holds_names]


def _by_name(table: CsvTable, schema: Schema) -> list[Column]:
    """The features, or nothing unless both the tree and the table have names."""
    names = schema.feature_names if table.header else None
    features = [table.find(name, by_number=False) for name in names or ()]
    if len(set(features)) < len(features):
        raise InputError(f"two features of the tree match one column of {table.path}")
    return features


def _by_position(free: list[Column], schema: Schema) -> list[Column]:
    if (D := schema.n_features) not in (None, len(free)):
        hint = "set aside others with --label or --ignore"
        raise InputError(f"the tree has {D} features, but the table offers {len(free)}; {hint}")
    return free


def _frame(table: CsvTable, features: list[Column], nominal: Categories, options: Options) -> Frame:
    """`nominal` has the values known so far, by place among the features."""
    if not features:
        raise InputError(f"{table.path} has no column left for a feature; is --separator right?")
    advice = None if options.missing else missing_advice(options, table.dialect.are_queries)
    hint = "; if the column holds names, pass --nominal" * (not table.dialect.are_queries)
    cells = [
        column.labels(nominal[i], advice) if i in nominal else column.numbers(advice, hint)
        for i, column in enumerate(features)
    ]
    return Frame(cells, tuple(str(column.name) for column in features) if table.header else None)
