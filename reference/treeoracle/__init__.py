"""Exact decision trees and density trees, and a judge for anyone else's.

The algorithms themselves are in `treeoracle.spec`, and are meant to be read.
"""

from .checking import assert_conforms, check
from .errors import InputError
from .growing import (
    grow_decision_forest,
    grow_decision_tree,
    grow_density_forest,
    grow_density_tree,
    grow_generative_classifier,
    load,
)
from .judge.findings import Finding
from .judge.report import Report
from .models import DecisionForest, DecisionTree, DensityForest, DensityTree, GenerativeClassifier
from .show.trace import Explanation, explain

__version__ = "0.1.0"

__all__ = [
    "DecisionForest",
    "DecisionTree",
    "DensityForest",
    "DensityTree",
    "Explanation",
    "Finding",
    "GenerativeClassifier",
    "InputError",
    "Report",
    "assert_conforms",
    "check",
    "explain",
    "grow_decision_forest",
    "grow_decision_tree",
    "grow_density_forest",
    "grow_density_tree",
    "grow_generative_classifier",
    "load",
]
