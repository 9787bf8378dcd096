"""The algorithms, written to be read: exact, complete and slow.

The core, in reading order:

    node        the Node
    thresholds  where a feature may be cut
    gini        Gini impurity
    decision    make_decision_split_node
    entropy     entropy, whose exact numbers are in `bits`
    attributes  choose_attribute: the split with the least weighted entropy
    boxes       the boxes of a density tree
    density     make_density_split_node, whose formulas are in `criteria.loo`
    growth      the stack loop
    answers     what a grown tree says about a row

Whatever goes beyond that comes in through `options`: other `criteria`, the candidates of `missing`
and `subsets`, which compete in `choice`, and `pruning`, `draws`, `forests` and `boosting`.

A name in square brackets, such as [threshold.midpoint], is a rule in docs/specification.md. This
package trusts its input.

>>> import numpy as np
>>> root = Node(data=np.array([[1.0], [2.0], [4.0]]), labels=np.array([0, 0, 1]))
>>> grow(root, Options()).threshold
3.0
"""

from .attributes import choose_attribute
from .decision import make_decision_split_node
from .density import make_density_split_node
from .growth import grow
from .node import Node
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
