"""What several folders of tests use.

- `witness`, `witness_trees`, `witness_pruning` and `witness_boosters` are brute force that shares
  no code with the product.
- `random_tables`, `random_subjects` and `drawn_trees` make seeded inputs.
- `held_to_spec`, `judge_parts` and `diagnosed_runs` reach into `fast`, `judge` and `diagnosis`.
"""
