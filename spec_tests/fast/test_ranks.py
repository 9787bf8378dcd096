"""A long column of few values is ranked by hashing, which must agree with a sort."""

import numpy as np
import pytest

from treeoracle.fast.rows import ranks


@pytest.mark.parametrize("multiplier", [ranks.GOLDEN, np.uint64(0)], ids=["spread", "one slot"])
@pytest.mark.parametrize("n_values", [1, 3, 200])
def test_hashed_ranks_are_those_of_a_sort(n_values, multiplier, monkeypatch):
    rng = np.random.RandomState(n_values)
    values = np.append(rng.standard_normal(n_values), [0.0, -0.0, np.inf, 5e-324, -1e308])
    columns = rng.choice(values, (1, ranks.LONG))
    distinct, due = np.unique(columns[0], return_inverse=True)
    found = np.zeros(columns.shape, np.uint16)
    monkeypatch.setattr(ranks, "GOLDEN", multiplier)
    monkeypatch.setattr(ranks, "_by_sorting", None)
    assert ranks.rank_columns(columns, found).tolist() == distinct.tolist()
    assert found[0].tolist() == due.tolist()
