"""Cases with enough random draws to test a build that has a generator of its own."""

from dataclasses import replace

from .drafts import IMPURITIES, Dice, case

RANKS = "Fewer or more features scored than max_features says."


def cases():
    for criterion in IMPURITIES:
        forest = {"n_trees": 56, "max_depth": 3, "max_features": 5}
        yield large("draws/many-splits", RANKS, criterion, 520, 16, 8, max_features=4)
        yield large("draws/many-splits-in-a-forest", RANKS, criterion, 60, 24, 2, **forest)
    for criterion in (*IMPURITIES, "loo"):
        forest = {"n_trees": 12, "max_depth": 1, "max_features": "all"}
        catches = "No resampling, too few draws, or one sample for every tree."
        yield large("forests/many-samples", catches, criterion, 50, 2, 2, **forest)


def large(name, catches, criterion, n, D, K, **options):
    dice = Dice(f"{name} {criterion}")
    data = [dice.numbers(D, 6) for _ in range(n)]
    labels = dice.labels(n, K) if criterion in IMPURITIES else None
    rules = "draw.features" if name.startswith("draws/") else "draw.bootstrap forest.trees"
    draft = case(
        f"{name}-{criterion}", rules, catches, data, labels, criterion, queries=data[:5], **options
    )
    return replace(draft, probed=False)
