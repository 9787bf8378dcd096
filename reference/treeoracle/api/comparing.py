"""The public functions that hold an export to its source."""

import os
from collections.abc import Mapping, Sequence

import numpy as np

from ..adapters import onnx_side, opened
from ..adapters.comparing.comparison import GRANTABLE, Comparison, Trial
from ..adapters.comparing.models import model_side
from ..adapters.comparing.sides import Side
from ..formats.columns import Cells, is_text
from ..formats.frames import TableLike, encode, read_frame
from ..formats.kinds import is_onnx
from ..formats.options import read_grants
from ..formats.tree_reader import read_model
from ..formats.values import Json, flag, refuse_unknown
from ..model.conventions import Conventions
from ..model.errors import located
from .growing import load
from .models import public_model


def compare(
    source: object,
    export: object,
    X: TableLike | None = None,
    *,
    missing: bool | None = None,
    conventions: Json | None = None,
) -> Comparison:
    """Ask a model and its export about rows that are built from their trees, and about X.

    Each is a fitted model or its file, an ONNX graph or its file, or a function from a 2-D array
    to what `predict_proba` gives or, for regression, `predict`.
    `missing` says whether to ask about NaN. By default it is asked about if both sides take it.

    >>> from treeoracle import grow_regression_tree
    >>> tree = grow_regression_tree([[1], [2]], [10, 20])
    >>> compare(tree, lambda X: np.where(X[:, 0] <= 1.5, 10, 20)).ok
    True
    >>> compare(tree, lambda X: np.where(X[:, 0] < 1.5, 10, 20)).row.tolist()
    [1.5]
    """
    grants = read_grants(conventions)
    refuse_unknown(grants, GRANTABLE, "convention of compare")
    missing = None if missing is None else flag("missing", missing)
    sides = [side_of(source, "the source"), side_of(export, "the export")]
    return Trial(sides, _rows(X, sides), missing, Conventions().changed(grants)).run()


def probes(source: object, X: TableLike | None = None) -> Cells:
    """The rows that `compare` asks about, if it cannot read the export's trees.

    >>> from treeoracle import grow_regression_tree
    >>> probes(grow_regression_tree([[1], [2]], [10, 20])).ravel().tolist()
    [1.5, 1.5000000000000002, 3.0, 0.0]
    """
    sides = [side_of(source, "the source")]
    trial = Trial(sides, _rows(X, sides), None, Conventions())
    return np.concatenate([batch.rows for batch in trial.batches()])


def side_of(subject: object, name: str) -> Side:
    with located(name):
        if isinstance(subject, Side):
            return subject
        subject = opened(subject)
        if isinstance(subject, str | os.PathLike):
            return onnx_side(subject) if is_onnx(subject) else model_side(load(subject))
        if isinstance(subject, Mapping):
            return model_side(public_model(read_model(subject)))
        is_graph = type(subject).__module__.startswith(("onnx.", "onnx_ml_pb2"))
        return onnx_side(subject) if is_graph else model_side(subject)


def _rows(X: TableLike | None, sides: Sequence[Side]) -> Cells | None:
    """Words stay words if a side takes them. Otherwise each gets its rank for a code."""
    if X is None:
        return None
    frame = read_frame(X.toarray() if hasattr(X, "toarray") else X)
    if names := sides[0].names:
        spelt = {name.replace(" ", "_"): name for name in frame.names or ()}  # as LightGBM has it
        frame = frame.select([spelt.get(name, name) for name in names])
    words = [j for j, cells in enumerate(frame.columns) if is_text(cells)]
    rows: Cells
    rows, categories = encode(frame, words, missing=True)
    for j, values in categories.items():
        if any(isinstance(own, str) for side in sides for own in side.categories.get(j, ())):
            rows = rows.astype(object)
            named = np.array([np.nan if own is None else own for own in values], object)
        else:
            named = np.where([own is None for own in values], np.nan, np.arange(len(values)))
        rows[:, j] = named[rows[:, j].astype(np.int64)]
    return rows
