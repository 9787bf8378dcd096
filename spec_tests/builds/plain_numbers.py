"""The draws, thresholds, boxes and regression formulas of `plain.py`."""

import math
import sys

MASK = 2**64 - 1


def output(seed, i):
    z = (seed + (i + 1) * 0x9E3779B97F4A7C15) & MASK
    z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & MASK
    return z ^ (z >> 31)


class Stream:
    def __init__(self, key):
        self.seed, self.used = output(key, 0), 0

    def below(self, bound):
        while True:
            word = output(self.seed, self.used)
            self.used += 1
            if word < 2**64 - 2**64 % bound:
                return word % bound


def midpoint(a, b):
    t = (a + b) / 2
    if math.isinf(t):
        t = a / 2 + b / 2
    return a if t == b else t


def root_box(rows):
    lower, upper = [], []
    for values in zip(*(row[0] for row in rows), strict=True):
        low, high = min(values), max(values)
        if low == high:
            low = min(low - 0.5, math.nextafter(low, -sys.float_info.max))
            high = max(high + 0.5, math.nextafter(high, sys.float_info.max))
        lower.append(low)
        upper.append(high)
    return lower, upper


def log_volume(box):
    sides = zip(*box, strict=True)
    return sum(
        math.log(M - m) if M - m < math.inf else math.log(M / 2 - m / 2) + math.log(2)
        for m, M in sides
    )


def exp(x):
    return math.exp(x) if x < 709.78 else math.inf


def first_largest(amounts):
    return amounts.index(max(amounts))


# Below, `pairs` has each distinct target, ascending, with its weight, which is above 0.


def mean(pairs):
    return sum(w * y for y, w in pairs) / sum(w for _, w in pairs)


def median(pairs):
    total, running = sum(w for _, w in pairs), 0
    for i, (y, w) in enumerate(pairs):
        running += w
        if running > total / 2:
            return y
        if running == total / 2:
            return (y + pairs[i + 1][0]) / 2
    raise ValueError("no weight")


def deviations(pairs):
    """From the mean, which is taken near 0 so that it keeps its digits."""
    origin = max(pairs, key=lambda pair: pair[1])[0]
    middle = mean([(y - origin, w) for y, w in pairs])
    return [(y - origin - middle, w) for y, w in pairs]


def squared_error(pairs):
    return mean([(d * d, w) for d, w in deviations(pairs)])


def absolute_error(pairs):
    middle = median(pairs)
    return mean([(abs(y - middle), w) for y, w in pairs])


def poisson(pairs):
    """Half the mean deviance. The terms y - m add up to 0, and keep each term from being large."""
    m, terms = mean(pairs), []
    for (y, w), (d, _) in zip(pairs, deviations(pairs), strict=True):
        logarithm = y and (math.log1p(d / m) if abs(d) < m / 2 else math.log(y / m))
        terms.append((y * logarithm - d, w))
    return mean(terms)


REGRESSION = {"squared_error": squared_error, "absolute_error": absolute_error, "poisson": poisson}
