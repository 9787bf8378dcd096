"""Pictures of models, on matplotlib axes. docs/explain-and-plot.md describes them.

Each function takes `ax`, or makes a new figure, and returns the axes.
"""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError("pictures need the plot extra: pip install matplotlib") from error

from .canvas import save
from .decision_regions import regions
from .densities import density
from .pruning_path import pruning
from .regression import fit
from .score_curve import scores
from .tree_diagram import diagram

__all__ = ["density", "diagram", "fit", "pruning", "regions", "save", "scores"]
