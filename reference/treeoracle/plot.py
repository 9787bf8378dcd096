"""Pictures of models, on matplotlib axes. docs/explain-and-plot.md describes them.

Each function takes `ax`, or makes a new figure, and returns the axes.
"""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError("pictures need matplotlib: pip install 'treeoracle[plot]'") from error

from .show.pictures.canvas import save
from .show.pictures.density import density
from .show.pictures.diagram import diagram
from .show.pictures.regions import regions
from .show.pictures.scores import scores

__all__ = ["density", "diagram", "regions", "save", "scores"]
