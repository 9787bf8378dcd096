"""Decision trees and density trees as they are taught, and nothing else. Start reading here.

The code follows two short teaching texts, in their order and under their names. "The exercise"
is a pair of split functions, and "the notes" are a page on entropy. In reading order:

    node      the Node, the draw of features, and the way from the root to a leaf
    decision  the exercise's split by Gini impurity, with its leaves and its stack loop
    density   the exercise's split by leave-one-out error, likewise
    entropy   the notes: when to stop, entropy, and the best attribute, nominal or numeric

No score is ever rounded, so the best split really wins. Two helpers come from `exact`:
`thresholds_between` is (a + b) / 2 made safe, and `log2` is a logarithm that does not round.

The imports are absolute, so a file can be copied, changed and handed to `treeoracle grade`.
The input is trusted: at least one row, and finite numbers. Every option is in `treeoracle.spec`.
"""

from treeoracle.core.decision import (
    DecisionTree,
    make_decision_leaf_node,
    make_decision_split_node,
    node_is_pure,
)
from treeoracle.core.density import DensityTree, make_density_leaf_node, make_density_split_node
from treeoracle.core.entropy import EntropyTree, make_entropy_split_node
from treeoracle.core.node import Node

__all__ = [
    "DecisionTree",
    "DensityTree",
    "EntropyTree",
    "Node",
    "make_decision_leaf_node",
    "make_decision_split_node",
    "make_density_leaf_node",
    "make_density_split_node",
    "make_entropy_split_node",
    "node_is_pure",
]
