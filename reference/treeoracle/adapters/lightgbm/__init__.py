"""LightGBM's `gbdt`.

Beside the four files that every library has, `candidates` says which splits it tries, and
`assumptions` what its models do not record.
"""

VERSIONS = "4.0", "5"
