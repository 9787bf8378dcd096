"""The candidates of XGBoost's `hist` method: its cuts, and the subsets that it tries."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.frames import Frame
from ...model.comparisons import last_left
from ...model.dataset import Categories, Label
from ...model.dialect import Partitions, ValueSums
from ...spec.criteria.second_order import SecondOrder
from ..boosting.categories import Rows
from ..boosting.reading import NO_BINS
from ..boosting.subsets import Scan, in_bins, joined
from ..export import Foreign, refuse
from .parameters import CONVENTIONS

xgboost = importlib.import_module("xgboost")


def bin_edges(rows: Rows, max_bin: int, is_weighted: bool) -> dict[int, Floats]:
    """Have the library sketch the rows again. The model does not keep its cuts."""
    refuse({f"{NO_BINS} (use XGBoost 2)": not hasattr(xgboost.DMatrix, "get_quantile_cut")})
    data = rows.coded(rows.dataset.data)
    weights = rows.dataset.row_weights
    sketch = xgboost.QuantileDMatrix(data, weight=weights if is_weighted else None, max_bin=max_bin)
    ends, cuts = sketch.get_quantile_cut()
    # The first and the last entry of each feature lie beyond all its values.
    inner = (own[1:-1].astype(np.float64) for own in np.split(cuts, ends[1:-1].astype(np.int64)))
    return {j: last_left(CONVENTIONS, own) for j, own in enumerate(inner) if j not in rows.codes}


def listed_values(model: Foreign, X: Foreign, frame: Frame | None = None) -> Categories:
    """Those of each categorical column of a frame, in the order of their codes.

    From 3.1 on the model has them, but garbles words beyond ASCII. Else they are taken from X.
    """
    stored = model["cats"]["enc"] if "cats" in model else None
    if stored is None or any(
        not 0 <= b < 128 for own in stored if "offsets" in own for b in own["values"]
    ):
        if frame is None:
            return {}
        keys = {str(key): key for key in getattr(X, "columns", ())}
        names = frame.names or list(keys)
        columns = {j: X[keys[names[j]]] for j in frame.categorical}
        kinds = {j: own.dtype for j, own in columns.items() if hasattr(own.dtype, "categories")}
        return {j: tuple(kind.categories) for j, kind in kinds.items()}
    listed: dict[int, tuple[Label, ...]] = {}
    for j, own in enumerate(stored):
        if ends := own.get("offsets"):
            listed[j] = tuple(bytes(own["values"][a:b]).decode() for a, b in pairwise(ends))
        elif own["values"]:
            listed[j] = tuple(own["values"])
    return listed


@dataclass(frozen=True)
class Subsets:
    """A `Dialect.partitions`. Its bins are the codes from 0 up, and one for a missing value."""

    codes: Mapping[int, Ints]
    criterion: SecondOrder
    max_cat_to_onehot: int
    max_cat_threshold: int

    def __call__(self, j: int, sums: ValueSums) -> Partitions:
        k = int(self.codes[j].max()) + 1
        bins = np.where(self.codes[j] < 0, k, self.codes[j])
        if k < self.max_cat_to_onehot:
            alone = np.eye(k, k + 1, dtype=bool)
            with_missing = alone | (np.arange(k + 1) == k)
            node, which = np.divmod(np.arange(len(sums.G) * 2 * k), 2 * k)
            sides = np.vstack([alone, with_missing])[which]
            found = Partitions(node, sides, np.ones(len(node), bool))
        else:
            found = self._by_weight(in_bins(sums, bins, k + 1), k)
        return found._replace(sides=found.sides[:, bins])

    def _by_weight(self, sums: ValueSums, k: int) -> Partitions:
        """The values with the lowest steps go right, or those with the highest go left."""
        l1 = self.criterion.l1
        divisor = np.where(sums.H > 0, sums.H + self.criterion.l2, np.inf)
        steps = (sums.G.clip(-l1, l1) - sums.G) / divisor
        doubts = (sums.G_doubt + abs(steps) * sums.H_doubt) / divisor + 2.0**-22 * abs(steps)
        doubts *= abs(sums.G) + sums.G_doubt >= l1
        # The step of a value that is lighter than a child may be counts as 0.
        may_be_light = sums.H - sums.H_doubt < self.criterion.min_child_hessian
        is_light = sums.H + sums.H_doubt < self.criterion.min_child_hessian
        doubts = np.where(is_light, 0, doubts + may_be_light * abs(steps))
        steps = np.where(is_light, 0, steps)
        is_code = np.broadcast_to(np.arange(k + 1) < k, steps.shape)
        upwards = Scan(steps, doubts, is_code, ~sums.own)
        downwards = Scan(-steps, doubts, is_code, sums.own, sign=-1)
        is_tried = upwards.cut < min(self.max_cat_threshold, k) - 1
        return joined(upwards.partitions(is_tried), downwards.partitions(is_tried))
