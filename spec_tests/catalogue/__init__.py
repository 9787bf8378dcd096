"""The inputs of the golden cases. `regenerate.py` has `spec` work out what is expected of each."""

from . import (
    boosters,
    decisions,
    densities,
    ensembles,
    invalid,
    large,
    limits,
    missing,
    numbers,
    pruning,
    regression,
    subsets,
    weights,
)


def all_cases():
    for module in numbers, decisions, limits, densities, ensembles, large, invalid:
        yield from module.cases()
    for module in regression, weights, missing, subsets, pruning, boosters:
        yield from module.cases()
