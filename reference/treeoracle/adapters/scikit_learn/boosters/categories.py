"""The categorical features of HistGradientBoosting: its codes, and the subsets that it tries."""

import numpy as np

from ....exact.arrays import Ints, Mask
from ....formats.frames import Frame
from ....model.dialect import Partitions, ValueSums
from ...boosting.categories import Rows, read_rows
from ...boosting.subsets import Scan, joined
from ...export import Arguments, Foreign, refuse
from . import shared

SUPPORT = 10  # the rows that a value needs, as its hessians estimate them; also added to its H


def _is_categorical(model: Foreign) -> Mask:
    stated = model.is_categorical_
    return np.zeros(model.n_features_in_, bool) if stated is None else np.asarray(stated, bool)


def order_of(model: Foreign) -> Ints:
    """The column of X that each of its own features is."""
    return (~_is_categorical(model)).argsort(kind="stable")


def read(model: Foreign, frame: Frame, arguments: Arguments) -> Rows:
    nominal = _is_categorical(model).nonzero()[0].tolist()
    listed = {}
    for i, j in enumerate(nominal):
        listed[j] = model._preprocessor.named_transformers_["encoder"].categories_[i].tolist()
    table = read_rows(frame, arguments, shared.loss_of(model), nominal, listed)
    for j, values in listed.items():
        if None in values:  # its encoder takes that for a category, and only NaN for missing
            is_mixed = values[-1] is not None
            refuse({f"X, {frame.title(j)}: it tells None from NaN (use only one)": is_mixed})
            table.codes[j][-1] = values.index(None)
    return table


def sides(predictor: Foreign, order: Ints, table: Rows) -> dict[int, Mask]:
    """For each categorical split, the values that go left, by rank."""
    nodes = predictor.nodes
    goes_left = {}
    for i in ((nodes["is_leaf"] == 0) & (nodes["is_categorical"] != 0)).nonzero()[0].tolist():
        codes = table.codes[order.item(nodes["feature_idx"][i])]
        words = predictor.raw_left_cat_bitsets[nodes["bitset_idx"][i]]
        is_listed = words[codes // 32] >> (codes % 32) & 1
        goes_left[i] = np.where(codes < 0, nodes["missing_go_to_left"][i], is_listed) != 0
    return goes_left


def partitions(j: int, sums: ValueSums) -> Partitions:
    """Of the values with support, sorted by G / (H + 10), up to half from either end go left."""
    n, H, H_doubt = np.sum([sums.n_rows, sums.H, sums.H_doubt], axis=2, keepdims=True)
    doubt = sums.H_doubt * n + SUPPORT * (H_doubt + 2.0**-50 * H * (H != n))
    surplus = sums.H * n - SUPPORT * H
    maybe = (surplus >= -doubt) & (sums.n_rows > 0)
    surely = maybe & (surplus >= doubt)
    is_open = (maybe & ~surely).any(axis=1, keepdims=True)
    found = _ends(sums, maybe, ~is_open)
    if is_open.any():  # then the other likely sets of values are tried too
        others = surely, surely | (maybe & sums.own)
        found = joined(found, *(_ends(sums, used & is_open, False) for used in others))
    return found


def _ends(sums: ValueSums, is_used: Mask, is_sure: Mask | bool) -> Partitions:
    divisor = sums.H + SUPPORT
    keys = sums.G / divisor
    # Its sort leaves equal keys in any order, so none is without doubt.
    doubts = (sums.G_doubt + 2 * abs(keys) * sums.H_doubt) / divisor + 2.0**-50 * abs(keys) + 1e-300
    n_used = is_used.sum(axis=1, keepdims=True)
    half = (n_used + 1) // 2 * (n_used > 1)
    upwards = Scan(keys, doubts, is_used, sums.own)
    downwards = Scan(-keys, doubts, is_used, sums.own)
    return joined(
        upwards.partitions(upwards.cut < half, is_sure),
        downwards.partitions(downwards.cut < half - 1, is_sure),
    )
