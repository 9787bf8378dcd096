"""The algorithms, written to be read: exact, complete and slow.

A reading order:

    node        the Node, and the Options that a tree is grown under
    thresholds  where a feature may be cut
    gini        Gini impurity
    entropy     entropy (its exact numbers are in `bits`)
    splits      a scored candidate, and the rule that picks among candidates
    decision    make_decision_split_node
    growth      the stack loop and the reasons to stop
    boxes, loo  boxes, and the leave-one-out error
    density     make_density_split_node
    answers     what a grown tree says about a row
    draws       portable random numbers
    forests     forests and the generative classifier
    importance  each feature's share of the gain

A name in square brackets, such as [threshold.midpoint], is a rule in
docs/specification.md. This package trusts its input and imports only numpy and the
standard library.

>>> import numpy as np
>>> root = Node(data=np.array([[1.0], [2.0], [4.0]]), labels=np.array([0, 0, 1]))
>>> grow(root, Options()).threshold
3.0
"""

from .decision import make_decision_split_node
from .density import make_density_split_node
from .growth import grow
from .node import Node, Options

__all__ = ["Node", "Options", "grow", "make_decision_split_node", "make_density_split_node"]
