"""No gambler expects to gain from honest draws. The bound on false alarms rests on that.

Every draw of one node is listed, with a learner of this file's own, so each mean is exact.
"""

from collections import Counter
from fractions import Fraction
from itertools import pairwise, permutations

import numpy as np
import pytest

from helpers import tree_file
from shared.judge_parts import problem_of, stakes_on_features

pytestmark = pytest.mark.slow
N_ROWS = 12
D = 5


def table(random):
    """Among the features are ties, constants, ones without a legal cut, and ones float32 blurs."""
    y = random.permutation(N_ROWS) % 2
    columns = [random.permutation(N_ROWS) // 2]
    for kind in random.randint(6, size=D - 1):
        plain = random.permutation(N_ROWS) // 2
        kinds = [plain, plain, columns[-1], 0 * y, np.eye(N_ROWS)[0], 2.0**25 + plain + 3 * y]
        columns.append(kinds[kind])
    return np.array(columns, float).T, y


def error(labels):
    return len(labels) - Fraction(sum(c * c for c in Counter(labels).values()), len(labels))


def best_cut(x, y, N):
    """The gain and the threshold that a learner with float32 inputs finds, if any is legal."""
    seen = x.astype(np.float32).astype(float)
    cuts = []
    for a, b in pairwise(np.unique(seen)):
        left, right = y[seen <= a].tolist(), y[seen > a].tolist()
        if min(len(left), len(right)) >= 2:
            cuts.append(((error(y.tolist()) - error(left) - error(right)) / N, (a + b) / 2))
    return max(cuts, default=None)


def draws(X, cuts, k, way):
    """Each equally likely draw, in its order."""
    varies = np.ptp(X.astype(np.float32), axis=0) > 0
    pool = [j for j in range(D) if cuts[j] or way != "usable"]
    for order in permutations(pool):
        drawn = list(order[:k])
        if way == "on" and not varies[drawn].any():
            drawn.append(next(j for j in order if varies[j]))
        yield drawn


@pytest.mark.parametrize(
    ("way", "recorded"),
    [("usable", False), ("on", False), ("on", True), ("unlucky", False), ("unlucky", True)],
)
def test_no_stake_has_a_mean_above_one(way, recorded):
    """The node hangs below a root on feature 0, whose own bets are divided out."""
    random = np.random.RandomState(0)
    highest = Counter()
    for _ in range(10):
        X, y = table(random)
        k = random.randint(1, 4)
        min_gain = random.choice([None, 0.02])
        rows = np.r_[X, X + np.eye(D)[0] * 100]
        labels = np.r_[y, np.full(N_ROWS, 2)]
        cuts = [best_cut(X[:, j], y, len(rows)) for j in range(D)]
        conventions = {"float32_inputs": True, "unlucky_draws": way == "unlucky"}
        conventions["features_unknown"] = way == "on"

        def stakes(below, depth, rows=rows, labels=labels, own=conventions, k=k, least=min_gain):
            root = {"feature": 0, "threshold": 52.5, "children": [1, 2]}
            if recorded:
                root["features"] = list(range(k))
            options = {"max_features": k, "min_samples_leaf": 2, "min_gain": least}
            file = tree_file([root, below[0], {}, *below[1:]], own, max_depth=depth, **options)
            return stakes_on_features(problem_of(file, rows, labels, conventions=own))

        outcomes = Counter()
        for drawn in draws(X, cuts, k, way):
            offers = [j for j in drawn if cuts[j] and cuts[j][0] > (min_gain or -1)]
            best = max(offers, key=lambda j: cuts[j][0], default=None)
            outcomes[best, tuple(sorted(drawn)) if recorded else None] += 1
        at_the_root = stakes([{}], 1)
        means = Counter()
        for (j, record), times in outcomes.items():
            node = {} if record is None else {"features": list(record)}
            below = [node]
            if j is not None:
                below = [node | {"feature": j, "threshold": cuts[j][1], "children": [3, 4]}, {}, {}]
            for suspicion, own in stakes(below, 2).items():
                share = times / outcomes.total()
                means[suspicion] += own / at_the_root.get(suspicion, 1) * share
        for suspicion, mean in means.items():
            highest[suspicion] = max(highest[suspicion], mean.max())
    assert len(highest) == 6 + 2 * recorded
    assert max(highest.values()) <= 1 + 1e-9, highest
