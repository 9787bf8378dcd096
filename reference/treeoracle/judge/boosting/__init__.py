"""A booster is judged as any other trees are. This package supplies what is particular to it.

In reading order:

    gradients  each round's g and h, replayed from the subject's own earlier trees, with doubts
    judgement  the loop over the rounds
    batch      some trees with their gradients
    formula    the second-order gain, for the one search
    subsets    those that a library tries, where they are not the rules' own
    ranges     what a subject may compute from sums that carry those doubts
    allowance  those ranges, for the one rule
    edges      thresholds on stated bin edges
    departures the nodes that are right only by a library's own candidates
    claims     the ranges of what the nodes state, and of the initial scores
    answers    the scores and answers for queries

A *doubt* is a bound on how far rounding may have taken the subject's number from the judge's.
"""
