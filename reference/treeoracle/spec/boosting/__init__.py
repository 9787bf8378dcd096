"""Gradient boosting: each round grows trees on what the earlier ones still get wrong.

In reading order:

    losses       where the scores start, and their gradients
    exponential  an e^x that rounds alike everywhere
    ensemble     the loop over rounds
    bins         confining thresholds to stated edges
    growth       all of that, with the usual learner
"""
