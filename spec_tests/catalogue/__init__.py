"""The inputs of the golden cases. `regenerate.py` has `spec` work out what is expected of each.

Read `drafts.py` first. `general.py` and `large.py` write each case once, and `learners.py` restates
it for every family. `combinations.py` adds a few to the general topics. Each other file has the
cases of its own topics.
"""

from . import (
    boosters,
    combinations,
    decisions,
    densities,
    draws,
    ensembles,
    general,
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
    drafts = []
    for module in numbers, decisions, limits, densities, ensembles, draws, invalid:
        drafts += module.cases()
    for module in regression, weights, missing, subsets, pruning, boosters:
        drafts += module.cases()
    return [*drafts, *general.cases(drafts), *combinations.cases(), *large.cases()]
