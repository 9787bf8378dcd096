"""A table as a picture sees it: one or two of its features, along the axes."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from ..api.estimator import Estimator
from ..exact.arrays import Floats
from ..formats.frames import Frame, TableLike, encode, encode_queries, read_frame
from ..formats.values import whole
from ..model.dataset import Schema
from ..model.errors import InputError, brief
from ..model.model import Model
from ..model.traversal import generations
from ..model.wording import feature_name
from ..show.text import category_name, title
from .canvas import GREY, literal, set_title, shorten

Feature = int | str
MOST_CELLS = 400  # along an axis; more cuts than that are too fine to see
MOST_POINTS = 5000
MOST_TICKS = 20
BAND = 0.12  # the width of the missing values' band, as a share of that of the numbers
LARGEST = 1e150  # matplotlib multiplies coordinates, and the products must not overflow


def feature_index(data: Floats, names: tuple[str, ...] | None, feature: Feature) -> int:
    column = feature if isinstance(feature, str) else whole("a feature", feature, 0)
    return Frame(data.T, names).index(column)


def leading_features(model: Model, D: int) -> list[int]:
    """The two features that are cut nearest the root, or failing those the first."""
    used = [j for _, s in generations(model.trees[0].shape) for j in s.feature[s.owner].tolist()]
    return sorted(list(dict.fromkeys([*used, *range(D)]))[:2])


def check_drawable(values: Floats, what: str) -> None:
    if (abs(values) > LARGEST).any():
        raise InputError(f"{what} goes beyond {LARGEST:g}, which is too large to draw; rescale it")


class View:
    def __init__(
        self, estimator: Estimator, X: TableLike, features: Sequence[Feature] | None
    ) -> None:
        self.model = model = estimator.model
        self.remarks: list[str] = []  # on whatever the picture simplifies
        frame = read_frame(X).select(model.schema.feature_names)
        n, self.D = encode_queries(frame, model).shape
        self.names = frame.names or model.schema.feature_names
        # Ranked afresh, so that a nominal value which the model never saw has a place too.
        self.data, self.categories = encode(frame, model.schema.categories, model.options.missing)
        if n == 0:
            raise InputError("X has no rows")
        if features is None:
            features = leading_features(model, self.D)
        if not isinstance(features, list | tuple) or len(features) not in (1, 2):
            raise InputError(f"features must be a list of one or two, not {brief(features)}")
        self.features = [feature_index(self.data, self.names, feature) for feature in features]
        if len(set(self.features)) < len(self.features):
            raise InputError(f"both features are {self.name(self.features[0])}")
        self.others = [j for j in range(self.D) if j not in self.features]
        self.gappy = [j for j in self.features if np.isnan(self.data[:, j]).any()]
        self.edges = cache(self._edges)
        self.sample = np.sort(np.random.default_rng(0).permutation(n)[:MOST_POINTS])  # to draw
        self.mark_size = float(np.clip(6000 / n, 4, 40))
        if n > MOST_POINTS:
            self.remarks.append(f"the points are a sample of {MOST_POINTS:,} of the {n:,} rows")

    def name(self, j: int) -> str:
        return shorten(feature_name(Schema(feature_names=self.names), j))

    def _edges(self, j: int) -> Floats:
        """Borders of cells along feature j, within which no tree cuts, unless there are many.

        If some rows lack the feature, a last cell, beyond all the numbers, stands for those.
        """
        if j in self.categories:
            return np.arange(-0.5, len(self.categories[j]), dtype=np.float64)
        edges = self._numeric_edges(j)
        return np.append(edges, edges[-1] + BAND * np.ptp(edges)) if j in self.gappy else edges

    def cell_values(self, j: int) -> Floats:
        """What a query has in each cell: its centre, or NaN."""
        centres = (self.edges(j)[:-1] + self.edges(j)[1:]) / 2
        return np.append(centres[:-1], np.nan) if j in self.gappy else centres

    def _numeric_edges(self, j: int) -> Floats:
        boxes = [tree.box for tree in self.model.trees if tree.box is not None]
        faces = [corner[j] for box in boxes for corner in box]
        reach = np.append(self.data[:, j], faces)
        check_drawable(reach, self.name(j))
        low, high = (0, 0) if np.isnan(reach).all() else (np.nanmin(reach), np.nanmax(reach))
        margin = max(0.04 * (high - low) or 0.5, 1e-12 * max(-low, high), 1 / LARGEST)
        low = low - margin
        high = high + margin
        thresholds = (r.threshold[(r.feature == j) & ~r.is_leaf] for r in self.model.routes)
        cuts = np.unique(np.concatenate([faces, *thresholds]))
        if len(cuts) >= MOST_CELLS:
            self.remarks.append(f"{len(cuts):,} cuts on {self.name(j)} share {MOST_CELLS} cells")
            return np.linspace(low, high, MOST_CELLS + 1)
        return np.concatenate([[low], cuts[(low < cuts) & (cuts < high)], [high]])

    def positions(self, j: int) -> Floats:
        """Names and missing values are shaken within their cells, lest they hide each other."""
        x = self.data[:, j]
        shake = np.random.default_rng(j).uniform(-0.3, 0.3, len(x))
        if j in self.categories:
            return x + shake
        start, end = self.edges(j)[-2:]
        return np.where(np.isnan(x), start + (end - start) * (0.5 + shake), x)

    def finish(self, ax: Axes, *remarks: str) -> Axes:
        """Once all is drawn: the title, and the axes' names, ends and ticks."""
        parts: Any = (ax.xaxis, ax.set_xlim, ax.axvline), (ax.yaxis, ax.set_ylim, ax.axhline)
        for j, (axis, set_ends, draw_line) in zip(self.features, parts, strict=False):
            low, start, end = self.edges(j)[[0, -2, -1]]
            set_ends(low, end)
            axis.set_label_text(literal(self.name(j)))
            if j in self.categories:
                _name_ticks(axis, self.categories[j])
            if j in self.gappy:
                ticks = [] if np.isnan(self.data[:, j]).all() else axis.get_ticklocs()
                axis.set_ticks([t for t in ticks if low <= t <= start - (end - start) / 3])
                axis.set_ticks([(start + end) / 2], ["missing"], minor=True)
                draw_line(start, color=GREY, linewidth=5, zorder=4)
                draw_line(start, color="white", linewidth=3.5, zorder=4)
        set_title(ax, title(self.model), *remarks, *self.remarks)
        return ax


def _name_ticks(axis: Axis, values: Sequence[object]) -> None:
    ticks = range(0, len(values), -(-len(values) // MOST_TICKS))
    names = [literal(shorten(category_name(values[i]), 20)) for i in ticks]
    crowded = axis is axis.axes.xaxis and sum(map(len, names)) > 50
    axis.set_ticks(ticks, names, rotation=90 * crowded)
