"""Small seeded tables that combine every option with awkward targets and weights."""

import numpy as np

CRITERIA = ["gini", "entropy", "squared_error", "absolute_error", "poisson"]
DENSITIES = ["loo", "loo-uncorrected"]
HUGE = np.finfo(float).max

TARGETS = {
    "whole": lambda rng, n: rng.randint(0, 4, n).astype(float),
    "tenths": lambda rng, n: rng.randint(0, 6, n) / 10,
    "any": lambda rng, n: rng.normal(size=n),
    "offset": lambda rng, n: rng.randint(0, 5, n) + rng.choice([1e4, 1e9, 2.0**52]),
    "last bits": lambda rng, n: rng.randint(1, 4, n) * (1 + rng.randint(0, 3, n) * 2.0**-52),
    "subnormal": lambda rng, n: rng.randint(-3, 9, n) * 5e-324,
    "huge": lambda rng, n: rng.randint(-4, 5, n) * (HUGE / 4),
    "all sizes": lambda rng, n: rng.choice([-1, 0, 1, 1], n) * 10.0 ** rng.randint(-320, 308, n),
    "an outlier": lambda rng, n: rng.randint(0, 3, n) + (np.arange(n) == 0) * 1e17,
}
WEIGHTS = {
    "none": lambda rng, n: np.ones(n, int),
    "whole": lambda rng, n: rng.randint(1, 4, n),
    "heavy": lambda rng, n: rng.choice([40, 10**6, 2**46]) + rng.randint(0, 3, n),
    "powers": lambda rng, n: 2 ** rng.randint(0, 46, n),
    "quarters": lambda rng, n: rng.randint(3, 9, n) / 4 + (np.arange(n) == 0) / 8,
    "tenths": lambda rng, n: rng.randint(1, 4, n) / 10,
    "any": lambda rng, n: rng.random_sample(n) * 2,
    "last bits": lambda rng, n: 1.5 + rng.randint(0, 3, n) * 2.0**-52,
    "subnormal": lambda rng, n: rng.randint(1, 5, n) * 1e-320,
    "huge": lambda rng, n: rng.randint(1, 5, n) * 4e307,
    "far apart": lambda rng, n: 10.0 ** rng.uniform(-18, 1, n),
    "all sizes": lambda rng, n: 10.0 ** rng.randint(-320, 308, n),
}


def random_case(seed, criterion=None, targets=None, weights=None, most_rows=12, plain=False):
    """A protocol case. What is not given is drawn, and so are the options unless `plain`."""
    rng = np.random.RandomState(seed)
    criterion = criterion or rng.choice(CRITERIA + DENSITIES, p=[0.18] * 5 + [0.07, 0.03])
    n, D = rng.randint(most_rows // 3, most_rows + 1), rng.randint(1, 4)
    data = rng.randint(0, rng.choice([2, 3, 5, 4 * n], D), (n, D)).astype(float)
    if rng.rand() < 0.3:
        data = np.c_[data, data[:, 0] * rng.choice([-1, 1])]
    options = {"criterion": str(criterion)}
    case = {"options": options, "data": data}
    case["weights"] = WEIGHTS[weights or rng.choice(["none"] * 4 + [*WEIGHTS])](rng, n)
    if criterion in DENSITIES:
        options["min_samples_split"] = 2
        if case["weights"].dtype == float:
            case["weights"][0] += 1.25
    elif criterion in CRITERIA[:2]:
        case["labels"] = rng.randint(0, rng.choice([2, 2, 3, 9]), n)
    else:
        y = TARGETS[targets or rng.choice([*TARGETS])](rng, n)
        case["targets"] = y if criterion != "poisson" else np.append(abs(y[1:]), abs(y).max() or 1)
    if criterion not in DENSITIES:
        if rng.rand() < 0.4:
            case["nominal"] = [j := int(rng.randint(D))]
            data[:, j] %= 5
            options["nominal_splits"] = str(rng.choice(["multiway", "subset"]))
        if rng.rand() < 0.5:
            options["missing"] = True
            data[rng.random_sample(data.shape) < rng.choice([0, 0.15, 0.5], data.shape[1])] = np.nan
    extras = {"min_samples_leaf": 2, "min_gain": 0, "max_features": 1, "min_samples_split": 4}
    if criterion not in DENSITIES:
        extras["n_trees"] = 2
    options |= {key: value for key, value in extras.items() if not plain and rng.rand() < 0.2}
    return case


def random_booster(seed, most_rows=12):
    """A protocol case of two rounds, whose limits are often met exactly."""
    rng = np.random.RandomState(seed)
    loss = rng.choice(["squared", "logistic", "softmax"])
    criterion = "squared_error" if loss == "squared" else "gini"
    targets = rng.choice(["whole", "tenths", "any", "offset", "subnormal", "an outlier"])
    case = random_case(seed, criterion, targets, most_rows=most_rows)
    if loss != "squared":
        case["labels"] = rng.permutation(len(case["data"])) % (2 + (loss == "softmax"))
    kept = {"missing", "min_samples_leaf", "min_samples_split"}
    options = {key: value for key, value in case["options"].items() if key in kept}
    options |= {"loss": str(loss), "n_rounds": 2, "learning_rate": rng.choice([0.1, 1, 40])}
    for key in "l1", "l2", "min_child_hessian", "min_gain":
        options[key] = rng.choice([0, 0, 0, 0.1, 0.25, 1, 1e-300])
    return case | {"options": options | ({"max_leaf_nodes": 3} if rng.rand() < 0.3 else {})}
