"""LightGBM's candidates: its bins, how it counts a child's rows, and the subsets that it tries."""

import importlib
import io
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.dialect import BinnedCuts, Partitions, ValueSums
from ...model.shape import Kind, Shape
from ..boosting.reading import NO_BINS, expect_bins
from ..boosting.subsets import Scan, in_bins, joined
from ..export import refuse
from .trees import Fields

lightgbm = importlib.import_module("lightgbm")

BINNING = ["max_bin", "max_bin_by_feature", "min_data_in_bin", "bin_construct_sample_cnt"]
BINNING += ["data_random_seed", "min_data_in_leaf", "verbosity"]  # the last stays set for good
SWITCHES = ("feature_pre_filter", "enable_bundle", "use_missing")
OTHER_BINS = "pass the rows that it was trained on, and train without cv or a reference Dataset"
BLUR = 2.0**-20  # of an estimated count, through hessians in float32


def row_bins(data: Floats, nominal: Collection[int], parameters: Fields) -> Floats:
    """Have the library bin the rows again. A feature that it leaves out gets -1 throughout.

    Neither the model nor the Python package gives the edges, but a Dataset can write its rows.
    """
    settings: dict[str, object] = {name: parameters[name] for name in BINNING if parameters[name]}
    settings |= {name: parameters[name] == "1" for name in SWITCHES}
    binned = lightgbm.Dataset(data, categorical_feature=list(nominal), params=settings).construct()
    refuse({f"{NO_BINS} by this release": not hasattr(binned, "_dump_text")})
    with tempfile.TemporaryDirectory() as folder:
        binned._dump_text(path := Path(folder, "bins.txt"))
        lines = path.read_text().replace("NA", "-1").rsplit("\n", len(data))[1:]
    columns = range(data.shape[1])
    return np.loadtxt(
        io.StringIO("\n".join(lines)), np.int32, delimiter=",", usecols=columns, ndmin=2
    )


def lost_cells(data: Floats, bins: Floats, nominal: Collection[int]) -> Mask:
    """A bundle of sparse features may overlap in one row of 10,000, where it takes one for 0."""
    lost = np.zeros(data.shape, bool)
    for j in set(range(data.shape[1])) - set(nominal):
        if (is_zero := data[:, j] == 0).any():
            own = (bins[:, j] == bins[is_zero.argmax(), j]) & ~is_zero
            lost[:, j] = own & (own.sum() <= len(data) // 10_000)
    return lost


def bin_edges(
    data: Floats, bins: Floats, nominal: Collection[int], splits: Shape
) -> dict[int, Floats]:
    """An edge in each gap between two bins: the model's own thresholds there, or else any."""
    edges = {}
    fits = []
    for j in sorted(set(range(data.shape[1])) - set(nominal)):
        is_missing = np.isnan(data[:, j])
        order = data[:, j].argsort()[: (~is_missing).sum()]
        x = data[order, j]
        own = bins[order, j]
        is_mixed = (own[1:] < own[:-1]).any() or (own[1:] != own[:-1])[x[1:] == x[:-1]].any()
        refuse({"bundled features that share rows (set enable_bundle=False)": is_mixed})
        is_used = bins[0, j] >= 0
        is_zero = is_used and len(own) and (bins[is_missing, j] <= own[-1]).any()
        refuse({"missing values that it took for 0 (set use_missing=True)": is_zero})
        last = (own[1:] > own[:-1]).nonzero()[0]
        used = np.unique(splits.threshold[(splits.feature == j) & (splits.kind == Kind.AT_MOST)])
        below = x.searchsorted(used, side="right") - 1
        is_inner = (below >= 0) & (below < len(x) - 1)
        in_gap = np.isin(below, last)
        fits += in_gap[is_inner].tolist()
        edges[j] = np.union1d(used[in_gap], x[np.setdiff1d(last, below)])
    expect_bins(fits, OTHER_BINS)
    return edges


def _rounded(estimates: Floats, blur: float) -> Ints:
    """It takes a bin to hold the share of the node's rows that it has of the hessians."""
    return (estimates * (1 + blur) + 0.5).astype(np.int64)


def _enough(
    fewest: Ints | Floats, most: Ints | Floats, n: Ints | Floats, least: int
) -> tuple[Mask, Mask]:
    """Given the fewest and the most rows of one child: may both have enough, and must they?"""
    may = (most >= least) & (fewest <= n - least)
    return may, (fewest >= least) & (most <= n - least)


@dataclass(frozen=True)
class Counter:
    """A `Dialect.row_counter`.

    It adds up the estimates of the right child, and gives the left one the rest. With NaN on the
    right it may start from either child, depending on which bin is the fullest.
    """

    least: int
    is_used: Mask  # for each feature
    has_missing: Mask

    def __call__(self, cuts: BinnedCuts) -> tuple[Mask, Mask]:
        fewest, most = (cuts.sides(_rounded(cuts.estimates, blur)) for blur in (-BLUR, BLUR))
        may, must = _enough(fewest[1], most[1], cuts.n_rows, self.least)
        if self.has_missing.any():
            from_the_left = _enough(fewest[0], most[0], cuts.n_rows, self.least)
            may |= from_the_left[0] & self.has_missing[cuts.feature] & ~cuts.missing_left
            must &= from_the_left[1] | ~cuts.has_missing
        is_used = self.is_used[cuts.feature]
        return may & is_used, must & is_used


@dataclass(frozen=True)
class Subsets:
    """A `Dialect.partitions`. Bin 0 has the missing and the rare values, and always goes right."""

    bins: Mapping[int, Ints]  # of each value
    n_bins: Mapping[int, int]
    least: int
    parameters: Fields

    def is_one_hot(self, j: int) -> bool:
        return self.n_bins[j] <= int(self.parameters["max_cat_to_onehot"])

    def __call__(self, j: int, sums: ValueSums) -> Partitions:
        """It takes a bin to hold the share of the node's rows that it has of H."""
        sums = in_bins(sums, self.bins[j], self.n_bins[j])
        n = sums.n_rows.sum(axis=1, keepdims=True)
        estimates = sums.H * (n / sums.H.sum(axis=1, keepdims=True).clip(min=1e-300))
        fewest = _rounded(estimates, -BLUR)
        most = _rounded(estimates, BLUR)
        if self.is_one_hot(j):
            may, must = _enough(fewest, most, n, self.least)
            may[:, 0] = False
            node, alone = np.nonzero(may)
            found = Partitions(node, alone[:, None] == np.arange(self.n_bins[j]), must[may])
        else:
            found = joined(*(self._from_one_end(sums, fewest, most, sign) for sign in (1, -1)))
        return found._replace(sides=found.sides[:, self.bins[j]])

    def _from_one_end(self, sums: ValueSums, fewest: Ints, most: Ints, sign: int) -> Partitions:
        """The frequent values are sorted by G / (H + cat_smooth), and up to half go left.

        Where the counts or their order are open, any cut with enough rows may have been tried.
        """
        smooth = float(self.parameters["cat_smooth"])
        n = sums.n_rows.sum(axis=1, keepdims=True)
        may_count = most >= smooth
        may_count[:, 0] = False
        divisor = np.maximum(sums.H + smooth, 1e-300)
        keys = sign * sums.G / divisor
        doubts = (sums.G_doubt + abs(keys) * sums.H_doubt) / divisor
        scan = Scan(keys, doubts, may_count & ((fewest >= smooth) | sums.own), sums.own, sign)
        half = (may_count.sum(axis=1, keepdims=True) + 1) // 2
        longest = half.clip(max=int(self.parameters["max_cat_threshold"]))
        in_reach = scan.exists & (scan.cut < longest)

        # Values whose order is open leave the groups as they are, if they count alike.
        counts_alike = np.diff(scan.sorted(fewest), append=0) == 0
        is_open = (in_reach & ~scan.is_clear & ~counts_alike) | (may_count & (fewest != most))
        is_open = is_open.any(axis=1, keepdims=True)
        counts = scan.running(fewest)
        may, _ = _enough(counts, scan.running(most), n, self.least)
        is_heavy = scan.running(sums.H) >= float(self.parameters["min_sum_hessian_in_leaf"])
        ends = self._group_ends(counts, n, in_reach & is_heavy)
        return scan.partitions(np.where(is_open, in_reach & may, ends), ~is_open)

    def _group_ends(self, counts: Floats, n: Floats, may_end: Mask) -> Mask:
        """It tries a cut only once `min_data_per_group` more rows have gone left."""
        group = int(self.parameters["min_data_per_group"])
        ends = may_end & (self.least <= counts) & (counts <= n - max(self.least, group))
        last = np.zeros(len(counts))
        for i in np.flatnonzero(ends.any(axis=0)).tolist():
            ends[:, i] &= counts[:, i] - last >= group
            last = np.where(ends[:, i], counts[:, i], last)
        return ends
