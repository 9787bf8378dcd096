"""Names for the arrays that are passed around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Chosen = Mask | Ints | slice  # some rows: as a mask, by their numbers, or as a stretch
Column = NDArray[Any]  # numbers or text, as classes and nominal values may be
Table = NDArray[Any]  # rows of such columns
Box = tuple[Floats, Floats]  # the lower corner m and the upper corner M
