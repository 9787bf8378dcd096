"""Every rule of the specification as code: exact, complete and slow.

There is one learner. It lists a node's legal splits and takes the one with the least score,
whatever the criterion and the kind of split. To meet the algorithms for the first time, read
`treeoracle.core` instead, which has only the plainest cases.

In reading order:

    splits     the three kinds of test, and a test with its score
    node       the Node
    options    the criterion and the limits
    gini       Gini impurity
    entropy    entropy
    boxes      the boxes of a density tree
    criteria/  what a child adds to a score, and what a leaf answers
    missing    the candidates of a numeric feature, with or without missing values
    subsets    the candidates of a nominal feature that is parted in two
    choice     the learner: a node's legal splits, and the least of them
    one_node   that learner under the names that courses give it
    draws/     the random draws
    growth     the stack loop
    pruning/   keeping a part of a grown tree
    answers    what a grown tree says about a row
    forests/   many trees that answer as one
    boosting/  trees that mend each other

A name in square brackets, such as [threshold.midpoint], is a rule in
docs/validate/specification.md. This package trusts its input.

>>> import numpy as np
>>> root = Node(data=np.array([[1.0], [2.0], [4.0]]), labels=np.array([0, 0, 1]))
>>> grow(root, Options()).threshold
3.0
"""

from .growth import grow
from .node import Node
from .one_node import choose_attribute, make_decision_split_node, make_density_split_node
from .options import Options
from .splits import Split

__all__ = [
    "Node",
    "Options",
    "Split",
    "choose_attribute",
    "grow",
    "make_decision_split_node",
    "make_density_split_node",
]
