"""Ensembles: many trees that answer as one.

In reading order:

    ensemble    the two rules that make an ensemble
    forest      the mean of trees that saw different samples
    generative  a density forest for each class, and Bayes' rule
    growth      growing every tree
    importance  each feature's share of the gain
"""
