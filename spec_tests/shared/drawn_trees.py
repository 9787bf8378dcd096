"""A learner that draws its thresholds, honestly or not."""

import numpy as np

from treeoracle import check

D, K = 16, 8  # features, and draws in each node


def table(n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(0, 0.5, (n, D))
    return X, np.log(X[:, :4]) @ [4, 3, 2, 1] + rng.normal(size=n)


def error(y, goes_left):
    return sum(((side - side.mean()) ** 2).sum() for side in (y[goes_left], y[~goes_left]))


def uniform(x, y, rng):
    return rng.uniform(x.min(), x.max())


def middle_of_gap(x, y, rng):
    t = uniform(x, y, rng)
    return (x[x <= t].max() + x[x > t].min()) / 2


def anywhere_in(x, i, rng):
    return rng.uniform(*np.sort(x)[i : i + 2])


def best_gap(x, y, rng):
    sums, sizes = (y - y.mean())[x.argsort()].cumsum()[:-1], np.arange(1, len(y))
    return anywhere_in(x, (sums**2 / sizes / sizes[::-1]).argmax(), rng)


HONEST = {"draw": uniform, "n_draws": K, "pick": min, "least": 1}
LAZY = {
    "the middle of the drawn gap": {"draw": middle_of_gap},
    "the middle of the range": {"draw": lambda x, y, rng: (x.min() + x.max()) / 2},
    "the best threshold": {"draw": best_gap},
    "the worst of the draws": {"pick": max},
    "1 draw": {"n_draws": 1},
    "4 draws": {"n_draws": 4},
    "16 draws": {"n_draws": 16},
    "a gap drawn by rank": {
        "draw": lambda x, y, rng: anywhere_in(x, rng.integers(len(x) - 1), rng)
    },
    "the lower half of the range": {"draw": lambda x, y, rng: (x.min() + uniform(x, y, rng)) / 2},
}


def grow(X, y, seed=0, **changes):
    """A tree file that claims K draws."""
    draw, n_draws, pick, least = (HONEST | changes).values()
    rng, nodes, queue = np.random.default_rng(seed), [], [np.arange(len(y))]
    for rows in queue:
        nodes.append({"prediction": y[rows].mean()})
        cuts = []
        for j in rng.permutation(D)[:n_draws].tolist() if len(rows) > 1 else ():
            goes_left = X[rows, j] <= (t := draw(X[rows, j], y[rows], rng))
            if least <= goes_left.sum() <= len(rows) - least:
                cuts.append((error(y[rows], goes_left), j, t))
        if cuts:
            _, j, t = pick(cuts, key=lambda cut: cut[0])
            nodes[-1] |= {"feature": j, "threshold": t, "children": [len(queue), len(queue) + 1]}
            queue += [rows[X[rows, j] <= t], rows[X[rows, j] > t]]
    options = {"criterion": "squared_error", "max_features": K, "min_samples_leaf": least}
    return {"format": "treeoracle-tree/1", "options": options, "nodes": nodes}


def judged(tree, X, y, **keywords):
    return check(tree, X, y, conventions={"random_thresholds": True}, **keywords)
