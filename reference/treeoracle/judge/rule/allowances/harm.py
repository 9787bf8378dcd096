"""The one cap on all allowances for rounding: the harm that they may do [rounding.harm].

A bound on rounding follows the size of the numbers, so on y + 1e9 it could excuse any tree. These
caps follow the targets' spread, which no offset changes.
"""

import math
from fractions import Fraction

import numpy as np

from ....exact.arrays import Floats, Ints
from ....exact.rationals import Weights
from ....model.conventions import BINARY32, BINARY64
from ....model.losses import shares_of
from ....model.model import Model

MOST_HARM = Fraction(1, 2**10)  # of a node's error, or of the spread for a value


def spread_of(y: Floats | Ints, weights: Weights) -> float:
    """The weighted standard deviation. It is scaled first, so that no square leaves binary64.

    >>> spread_of(np.array([1e300, 3e300]), np.array([1, 1]))
    1e+300
    """
    shares = shares_of(weights)
    y = y[shares > 0]
    shares = shares[shares > 0]
    power = math.frexp(abs(y).max())[1]
    scaled = np.ldexp(y, -power)
    distances = scaled - scaled[shares.argmax()]
    distances -= shares @ distances
    return float(np.ldexp(math.sqrt(shares @ distances**2), power))


def roundoff_of(model: Model, t: int) -> Fraction:
    """The rounding of tree t's stated values themselves. It is float32's only if they are all
    float32 numbers, in full or as printed. A tree that states none is taken at its word.
    """
    claims = model.trees[t].claims
    if not model.conventions.float32_scores or claims is None:
        return model.conventions.u
    stated = claims.value.values
    rounded = stated.astype(np.float32)
    printed = rounded[rounded != stated]
    forms = np.array([printed.astype(str), np.char.mod("%.9g", printed)]).astype(np.float64)
    return BINARY32 if (forms == stated[rounded != stated]).any(axis=0).all() else BINARY64


def most_off(spread: float, granted: float = 0.0) -> float:
    """How far a value may be off, beyond the rounding of that number itself.

    Where all targets are alike no tree can do harm. `cancellation` may be `granted` a share of the
    error, and a value costs its distance squared.
    """
    return max(float(MOST_HARM), math.sqrt(granted)) * spread or math.inf
