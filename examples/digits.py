"""Held-out accuracy on handwritten digits: a decision forest and the generative classifier.

The data is the UCI optical digits set (E. Alpaydin and C. Kaynak), as scikit-learn ships it.
Run `pip install scikit-learn`, then `python examples/digits.py`.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

import treeoracle

FOLDS = 5


def main() -> None:
    X, y = import_module("sklearn.datasets").load_digits(return_X_y=True)
    fold = np.arange(len(y)) % FOLDS
    growers: dict[str, Callable[..., Any]] = {
        "decision forest": treeoracle.grow_decision_forest,
        "generative classifier": treeoracle.grow_generative_classifier,
    }
    for name, grow in growers.items():
        confusion, without_density = np.zeros((10, 10), int), 0
        for k in range(FOLDS):
            held_out = fold == k
            model = grow(X[~held_out], y[~held_out], n_trees=20, seed=0)
            np.add.at(confusion, (y[held_out], model.predict(X[held_out])), 1)
            if isinstance(model, treeoracle.GenerativeClassifier):
                without_density += int(model.used_priors(X[held_out]).sum())
        print(f"{name}, 20 trees: {confusion.trace() / len(y):.1%} right over {FOLDS} folds")
        if without_density:
            print(f"{without_density} of {len(y)} rows had zero density under every class")
        print("rows: the true digit; columns: the predicted digit", confusion, "", sep="\n")


if __name__ == "__main__":
    main()
