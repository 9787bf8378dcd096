"""LightGBM's `gbdt`.

Beside the four files that every library has, `candidates` says which splits it tries.
"""

VERSIONS = "4.0", "5"
