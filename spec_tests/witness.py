"""Brute force that shares no code with the product, and uses other forms of the formulas."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise


def midpoint(a, b):
    t = float((Fraction(a) + Fraction(b)) / 2)  # Python rounds this quotient correctly
    return a if t == b else t


def gini_cost(groups):
    """Pairs of rows in a child that disagree, over the child's size."""
    return sum(Fraction(sum(a != b for a in group for b in group), len(group)) for group in groups)


def entropy_cost(groups):
    """2 to the power of n times the score: a fraction of big integers."""
    sizes = math.prod(len(group) ** len(group) for group in groups)
    return Fraction(sizes, math.prod(c**c for group in groups for c in Counter(group).values()))


def loo_cost(inside, sides, others):
    """The integral of the squared estimate, less twice its mean at each point left out.

    `inside` has the points of each interval of `sides`; `others` more lie elsewhere.
    """
    points = [(i, x) for i, xs in enumerate(inside) for x in xs]
    N = len(points) + others
    widths = [Fraction(high) - Fraction(low) for low, high in sides]
    integral = sum((len(xs) / (N * w)) ** 2 * w for xs, w in zip(inside, widths, strict=True))
    at_left_out = 0
    for out, (i, _) in enumerate(points):
        rest = points[:out] + points[out + 1 :]
        at_left_out += sum(cell == i for cell, _ in rest) / ((N - 1) * widths[i])
    return (integral - 2 * at_left_out / N) * sum(widths)


def costs(rows, labels, criterion, least=1, nominal=(), box=None, N=None):
    """The cost of every legal candidate, keyed by feature and threshold, in tie order."""
    found = {}
    for j in range(len(rows[0])):
        xs = [row[j] for row in rows]
        values = sorted(set(xs))
        for t in [None] if j in nominal else [midpoint(a, b) for a, b in pairwise(values)]:
            keys = xs if t is None else [x > t for x in xs]
            members = [[i for i, k in enumerate(keys) if k == key] for key in sorted(set(keys))]
            if len(members) < 2 or min(map(len, members)) < least:
                continue
            if criterion != "loo":
                cost = gini_cost if criterion == "gini" else entropy_cost
                found[j, t] = cost([[labels[i] for i in group] for group in members])
            elif t != box[0][j]:
                sides = [(box[0][j], t), (t, box[1][j])]
                found[j, t] = loo_cost(members, sides, N - len(rows))
    return found
