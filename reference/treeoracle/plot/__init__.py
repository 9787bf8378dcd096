"""Pictures of models, on matplotlib axes. docs/learn/explain-and-plot.md describes them.

Each function takes `ax`, or makes a new figure, and returns the axes. In reading order:

    canvas, subject, view, slices    what they share: colours, the model, the axes, a grid of rows
    decision_regions, regression, densities    a model's answers, under its rows
    score_curve, tree_diagram, pruning_path    one node's candidates, the tree, and its subtrees
    steps      three of those side by side, for each turn of the stack loop
    request    which of them the command line draws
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
from .steps import growth
from .tree_diagram import diagram

__all__ = ["density", "diagram", "fit", "growth", "pruning", "regions", "save", "scores"]
