"""Redraw every figure of the docs: python docs/figures/redraw.py [FOLDER]"""

import io
import sys
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from PIL import Image

import treeoracle
from treeoracle import plot
from treeoracle.formats.columns import Cells
from treeoracle.formats.csv_layout import Dialect
from treeoracle.formats.csv_roles import Roles, for_growing
from treeoracle.formats.csv_table import CsvTable
from treeoracle.formats.files import write_file
from treeoracle.formats.frames import Frame
from treeoracle.plot.canvas import BLUE, VERMILION
from treeoracle.spec import Options
from treeoracle.spec.entropy import entropy
from treeoracle.spec.gini import gini

HERE = Path(__file__).parent
Rows = tuple[list[list[float]], list[int]]
Number = TypeVar("Number", float, Fraction)


class Example(NamedTuple):
    X: Frame
    y: Cells


def example(name: str, criterion: str = "gini") -> Example:
    table = CsvTable(HERE.parent.parent / "examples" / name, Dialect(missing=True))
    training = for_growing(table, Roles(), Options(criterion, missing=True))
    assert training.y is not None
    return Example(training.X, training.y)


def panels(n: int, width: float = 10) -> list[Axes]:
    figure = pyplot.figure(figsize=(width, 3.7), layout="constrained")
    return [figure.add_subplot(1, n, i + 1) for i in range(n)]


def draw(n: int, seed: int, wrong: int = 0) -> Rows:
    """The rows of chapters 2 and 4."""
    random = Random(seed)
    y = [i % 2 for i in range(n)]
    X = [[random.gauss(2 * c, 1), random.gauss(2 * c, 1)] for c in y]
    return X, [1 - c for c in y[:wrong]] + y[wrong:]


def two_gaussians() -> Axes:
    table = example("two_gaussians.csv")
    tree = treeoracle.grow_decision_tree(table.X, table.y, max_depth=4)
    return plot.regions(tree, table.X, table.y)


def judged() -> Axes:
    table = example("iris.csv")
    nodes = treeoracle.grow_decision_tree(table.X, table.y, max_depth=2).to_dict()["nodes"]
    splits = [
        {key: node.get(key) for key in ("feature", "threshold", "children")} for node in nodes
    ]
    splits[2]["threshold"] = 1.55
    tree = {"format": "treeoracle-tree/1", "options": {"max_depth": 2}, "nodes": splits}
    return plot.diagram(treeoracle.check(tree, table.X, table.y))


def rents() -> Axes:
    left, middle, right = panels(3, width=14)
    X, y = example("rents.csv", "squared_error")
    tree = treeoracle.grow_regression_tree(X, y, max_depth=3, missing=True, nominal_splits="subset")
    plot.fit(tree, X, y, features=["age", "area"], ax=left)
    plot.scores(tree, X, y, node=4, feature="age", ax=middle)
    return plot.pruning(tree, ax=right)


def splits() -> Axes:
    left, right = panels(2)
    counts, shares = [[k, 100 - k] for k in range(101)], np.linspace(0, 1, 101)
    left.plot(shares, [float(entropy(c)) for c in counts], "--", color=VERMILION, label="entropy")
    left.plot(shares, [float(gini(c)) for c in counts], color=BLUE, label="Gini")
    left.set(xlabel="the share of one of two classes", ylabel="impurity")
    left.legend()
    X, y = {"hours": [1, 2, 3, 4, 6, 8]}, ["fail", "fail", "pass", "fail", "pass", "pass"]
    return plot.scores(treeoracle.grow_decision_tree(X, y), X, y, ax=right)


def overfitting() -> Axes:
    curve, shallow, full = panels(3, width=12)
    training, fresh = draw(400, seed=0, wrong=40), draw(5000, seed=1)
    depths = range(1, 19)
    trees = [treeoracle.grow_decision_tree(*training, max_depth=depth) for depth in depths]
    for (X, y), name, style, colour in (
        (training, "training rows", "s--", VERMILION),
        (fresh, "fresh rows", "o-", BLUE),
    ):
        accuracy = [100 * (tree.predict(X) == y).mean() for tree in trees]
        curve.plot(depths, accuracy, style, color=colour, markersize=4, label=name)
    curve.set(xlabel="max_depth", ylabel="accuracy (%)", xticks=depths[2::3])
    curve.legend()
    plot.regions(trees[2], *training, ax=shallow)
    return plot.regions(treeoracle.grow_decision_tree(*training), *training, ax=full)


def density() -> Axes:
    steps, right, wrong = panels(3, width=12)
    waits, X = {"minutes": [0, 1, 2, 3, 10]}, example("two_gaussians.csv").X
    plot.density(treeoracle.grow_density_tree(waits, min_samples_split=5), waits, ax=steps)
    plot.density(treeoracle.grow_density_tree(X), X, ax=right)
    return plot.density(treeoracle.grow_density_tree(X, "loo-uncorrected"), X, ax=wrong)


def forests() -> Axes:
    left, right = panels(2)
    X, y = draw(400, seed=0, wrong=40)
    plot.regions(treeoracle.grow_decision_forest(X, y), X, y, ax=left)
    return plot.regions(treeoracle.grow_generative_classifier(X, y), X, y, ax=right)


def score(labels: list[int], k: int, number: Callable[[int], Number]) -> Number:
    """Chapter 5's formula for the cut after k rows, in floats or in fractions."""
    total = number(0)
    for child in labels[:k], labels[k:]:
        p, q = (number(child.count(c)) / len(child) for c in (0, 1))
        total += len(child) * (1 - (p * p + q * q))
    return total


def floating_point() -> Axes:
    left, right = panels(2)
    X, y = [[x] for x in range(8)], [0, 0, 1, 0, 0, 0, 1, 0]
    errors = [Fraction(score(y, k, float)) - score(y, k, Fraction) for k in range(1, 8)]
    right.bar(np.arange(7) + 0.5, [float(error * 10**16) for error in errors], 0.5, color=BLUE)
    right.axhline(0, color="black", linewidth=0.8)
    right.set(xlabel="threshold on x0", ylabel="computed - exact, in units of 1e-16")
    return plot.scores(treeoracle.grow_decision_tree(X, y), X, y, ax=left)


FIGURES = two_gaussians, judged, rents, splits, overfitting, density, forests, floating_point


def main(folder: Path) -> None:
    pyplot.switch_backend("agg")
    for make in FIGURES:
        figure, full, small = make().figure.figure, io.BytesIO(), io.BytesIO()
        figure.savefig(full, format="png", dpi=100)
        pyplot.close(figure)
        # A palette keeps the files small. Pillow comes with matplotlib.
        with Image.open(full) as picture:
            picture.convert("RGB").quantize(255, Image.Quantize.MAXCOVERAGE).save(small, "png")
        write_file(folder / f"{make.__name__.replace('_', '-')}.png", small.getvalue())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else HERE)
