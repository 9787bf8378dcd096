"""scikit-learn."""

from .build import answer
from .cart import export
from .options import GRANTS

__all__ = ["GRANTS", "VERSIONS", "answer", "export"]

VERSIONS = "1.1", "2"
