"""Exact decision trees and density trees, and a judge for anyone else's.

To read the algorithms, start with `treeoracle.core`. Every rule is in `treeoracle.spec`.
"""

from .adapters.comparing.comparison import Comparison
from .api.checking import assert_conforms, check
from .api.comparing import compare, probes
from .api.explaining import explain
from .api.growing import (
    grow_booster,
    grow_decision_forest,
    grow_decision_tree,
    grow_density_forest,
    grow_density_tree,
    grow_generative_classifier,
    grow_regression_forest,
    grow_regression_tree,
    load,
)
from .api.models import (
    BoostedClassifier,
    BoostedRegressor,
    DecisionForest,
    DecisionTree,
    DensityForest,
    DensityTree,
    GenerativeClassifier,
    RegressionForest,
    RegressionTree,
)
from .judge.findings import Finding
from .model.errors import InputError, InternalError
from .show.explanation import Explanation
from .show.report import Report

__version__ = "0.3.0"

__all__ = [
    "BoostedClassifier",
    "BoostedRegressor",
    "Comparison",
    "DecisionForest",
    "DecisionTree",
    "DensityForest",
    "DensityTree",
    "Explanation",
    "Finding",
    "GenerativeClassifier",
    "InputError",
    "InternalError",
    "RegressionForest",
    "RegressionTree",
    "Report",
    "assert_conforms",
    "check",
    "compare",
    "explain",
    "grow_booster",
    "grow_decision_forest",
    "grow_decision_tree",
    "grow_density_forest",
    "grow_density_tree",
    "grow_generative_classifier",
    "grow_regression_forest",
    "grow_regression_tree",
    "load",
    "probes",
]
