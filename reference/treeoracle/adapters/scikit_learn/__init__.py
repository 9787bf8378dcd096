"""scikit-learn: its trees and their ensembles, alone or inside a pipeline or a search.

Beside the four files that every library has, in reading order:

    samples    the weight that each row had in each tree
    answers    what a model says to queries, and out of bag
    cart       single trees and forests
    bagging    forests whose trees each get some rows and some columns
    adaboost   forests whose weights are replayed
    boosters/  GradientBoosting and HistGradientBoosting
    wrappers   pipelines and searches
"""

VERSIONS = "1.1", "2"
