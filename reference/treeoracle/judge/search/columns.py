"""The table with a number in place of each value."""

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.ranges import offsets


class Columns:
    """The distinct values of all columns are numbered through, in ascending order within each.

    A cut is known by the number of the last value that goes left. So cuts compete in the order of
    their numbers [ties.first].

    A feature with missing values has two columns. They count as +infinity in the first, and as
    -infinity in the second, where a cut sends them left [missing.candidates].

    >>> Columns(np.array([[7.0, 1.0], [5.0, np.nan]])).number.tolist()
    [[1, 0], [2, 3], [5, 4]]
    """

    def __init__(self, data: Floats) -> None:
        has_missing = np.isnan(data).any(axis=0)
        feature = np.arange(data.shape[1]).repeat(1 + has_missing)  # of each column
        self.first_column = feature.searchsorted(np.arange(data.shape[1]))  # of each feature
        self.missing_left = np.append(False, feature[1:] == feature[:-1])  # of each column
        cells = data.T.take(feature, axis=0)
        np.copyto(
            cells, np.where(self.missing_left, -np.inf, np.inf)[:, None], where=cells != cells
        )

        order = cells.argsort(axis=1)
        order += np.arange(0, cells.size, len(data))[:, None]
        ascending = cells.take(order)
        is_new = np.ones(cells.shape, bool)
        is_new[:, 1:] = ascending[:, 1:] != ascending[:, :-1]
        self.number = np.empty(cells.shape, np.int64)  # (columns, rows)
        self.number.ravel()[order.ravel()] = is_new.cumsum() - 1

        n_values = is_new.sum(axis=1)
        self.first_number = offsets(n_values)  # of each column, and one more
        # By number:
        self.value = ascending[is_new]
        self.column = np.arange(len(cells)).repeat(n_values)
        self.feature = feature[self.column]

    def number_of(self, column: Ints, value: Floats) -> Ints:
        """Look some values up. numpy sorts complex numbers as pairs: here by column, then value."""
        known = np.column_stack([self.column, self.value]).view(complex)
        wanted = np.column_stack([column, value]).view(complex)
        return known.ravel().searchsorted(wanted.ravel()).clip(max=len(known) - 1)
