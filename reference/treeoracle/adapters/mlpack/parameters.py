"""mlpack's parameters. Only a DecisionTree records them, and a bare model does not."""

from ...model.conventions import Conventions
from ..parameters import Parameters

DEFAULT_LEAF_SIZE = 20
DEFAULT_GAIN = 1e-7
CONVENTIONS = Conventions(zero_gain_optional=True, weightless_rows_count=True)
PARAMETERS = Parameters(
    names={"min_samples_leaf": "minimum_leaf_size", "max_depth": "maximum_depth"}
)
