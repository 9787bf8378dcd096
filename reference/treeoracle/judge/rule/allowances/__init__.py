"""What a right build need not have seen in a node that is examined. In reading order:

    allowance  the questions that the rule asks, and the cuts that conventions hide
    rounding   the range of scores that floating point may give, for each criterion
    harm       the cap on all such ranges
    drift      how far sums of real numbers may stray
    orderings  the convention `ordered_subsets`

A booster's allowance is in `judge.boosting`.
"""
