"""The same trees as `spec`, sooner.

All nodes of one depth are handled together, as segments of presorted columns (`levels`). A
floating-point screen gives each candidate a merit with a proven error bound (`gini`,
`entropy`, `loo`). Candidates that provably cannot win are dropped, and whatever is left in
doubt goes to the exact comparison in `spec` (`search`).
"""
