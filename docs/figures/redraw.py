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
from treeoracle.api.models import Regressor
from treeoracle.formats.columns import Cells
from treeoracle.formats.csv.layout import Dialect
from treeoracle.formats.csv.roles import Roles, for_growing
from treeoracle.formats.csv.table import CsvTable
from treeoracle.formats.files import write_file
from treeoracle.formats.frames import Frame
from treeoracle.plot.canvas import BLUE, VERMILION
from treeoracle.spec import Options
from treeoracle.spec.entropy import entropy
from treeoracle.spec.gini import gini

HERE = Path(__file__).parent
Rows = tuple[list[list[float]], list[int]]
Number = TypeVar("Number", float, Fraction)
EXAM = {"hours": [1, 2, 3, 4, 6, 8]}, ["fail", "fail", "pass", "fail", "pass", "pass"]
FLATS = {"area": [20, 30, 40, 50, 60]}, [2, 4, 9, 11, 19]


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
    """The wrong tree of the examples, and the reason for its verdict."""
    left, right = pyplot.figure(figsize=(11, 4.6), layout="constrained").subplots(
        1, 2, width_ratios=(3, 2)
    )
    X, y = example("iris.csv")
    wrong = HERE.parent.parent / "examples" / "wrong_tree.json"
    plot.scores(treeoracle.load(wrong), X, y, node=2, ax=right)
    right.set_title("why #2 fails: another cut scores lower")
    return plot.diagram(treeoracle.check(wrong, X, y), ax=left)


def rents() -> Axes:
    left, middle, right = panels(3, width=14)
    X, y = example("rents.csv", "squared_error")
    tree = treeoracle.grow_regression_tree(X, y, max_depth=3, missing=True, nominal_splits="subset")
    plot.fit(tree, X, y, features=["age", "area"], ax=left)
    plot.scores(tree, X, y, node=4, feature="age", ax=middle)
    return plot.pruning(tree, ax=right)


def first_split() -> Axes:
    left, middle, right = panels(3, width=12)
    tree = treeoracle.grow_decision_tree(*EXAM, max_depth=1)
    plot.regions(tree, *EXAM, ax=left).set_title("six students, and a cut at 2.5 hours")
    plot.diagram(tree, ax=middle).set_title("the cut as a tree")
    plot.scores(tree, *EXAM, ax=right).set_title("all five cuts: lower is better")
    return right


def impurities() -> Axes:
    [ax] = panels(1, width=5)
    counts = [[k, 100 - k] for k in range(101)]
    shares = np.linspace(0, 1, 101)
    ax.plot(shares, [float(entropy(c)) for c in counts], "--", color=VERMILION, label="entropy")
    ax.plot(shares, [float(gini(c)) for c in counts], color=BLUE, label="Gini")
    ax.set(xlabel="the share of one of two classes", ylabel="impurity")
    ax.legend()
    return ax


def weather() -> Axes:
    left, right = panels(2, width=11)
    X, y = example("weather.csv")
    tree = treeoracle.grow_decision_tree(X, y, "entropy", max_depth=1)
    plot.scores(tree, X, y, ax=left)
    return plot.diagram(tree, ax=right)


def growth() -> Axes:
    X, y = example("two_gaussians.csv")
    return plot.growth(treeoracle.grow_decision_tree(X, y, max_depth=2), X, y)


def path() -> Axes:
    return plot.diagram(treeoracle.grow_decision_tree(*EXAM), row={"hours": [4.5]})


def good_and_bad() -> Axes:
    """An upright border, the same border slanted, and that again on other rows."""
    upright, slanted, again = panels(3, width=12)
    for ax, slant, seed, words in (
        (upright, 0, 0, "an upright border"),
        (slanted, 1, 0, "a slanted border"),
        (again, 1, 1, "the same border, from other rows"),
    ):
        random = Random(seed)
        X = [[random.random(), random.random()] for _ in range(150)]
        y = [int(x0 - 0.5 > slant * (x1 - 0.5)) for x0, x1 in X]
        tree = treeoracle.grow_decision_tree(X, y)
        plot.regions(tree, X, y, features=[0, 1], ax=ax)
        ax.plot([0.5 - slant / 2, 0.5 + slant / 2], [0, 1], "k:")
        ax.set_title(f"{words}: {len(set(tree.apply(X)))} leaves", fontsize=10)
    return again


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


def waits() -> Axes:
    X = {"minutes": [0, 1, 2, 3, 10]}
    left, middle, right = panels(3, width=14)
    tree = treeoracle.grow_density_tree(X, min_samples_split=5)
    plot.density(tree, X, ax=left).set_title("five waits, and a cut at 2.5 minutes")
    plot.diagram(tree, ax=middle).set_title("the cut as a tree")
    plot.scores(tree, X, ax=right).set_title("all four cuts: lower is better")
    return right


def density() -> Axes:
    right, wrong = panels(2)
    X = example("two_gaussians.csv").X
    plot.density(treeoracle.grow_density_tree(X), X, ax=right)
    return plot.density(treeoracle.grow_density_tree(X, "loo-uncorrected"), X, ax=wrong)


def forests() -> Axes:
    left, middle, right = panels(3, width=13)
    X, y = draw(400, seed=0, wrong=40)
    plot.regions(treeoracle.grow_decision_tree(X, y), X, y, ax=left)
    plot.regions(treeoracle.grow_decision_forest(X, y), X, y, ax=middle)
    return plot.regions(treeoracle.grow_generative_classifier(X, y), X, y, ax=right)


def regression() -> Axes:
    left, middle, right = panels(3, width=13)
    tree = treeoracle.grow_regression_tree(*FLATS, max_leaf_nodes=3)
    plot.fit(tree, *FLATS, ax=middle).set_ylabel("rent")
    plot.pruning(treeoracle.grow_regression_tree(*FLATS), ax=right)
    return plot.diagram(tree, ax=left)


def boosting() -> Axes:
    """The answers after some rounds, with a line from each row to its answer."""
    X, y = FLATS
    for ax, n_rounds in zip(panels(4, width=13), (0, 1, 2, 10), strict=True):
        model: Regressor = treeoracle.grow_regression_tree(X, y, max_depth=0)  # the mean
        if n_rounds:
            booster = treeoracle.grow_booster(
                X, y, n_rounds=n_rounds, learning_rate=0.5, l2=0, max_depth=1
            )
            assert isinstance(booster, Regressor)
            model = booster
        plot.fit(model, X, y, ax=ax)
        misses = ax.vlines(X["area"], y, model.predict(X), "black", ":")
        prediction, rows = ax.collections[:2]
        ax.legend([rows, prediction, misses], ["true rent, y", "output, F", "the miss, F - y"])
        ax.set(ylabel="rent", title=f"after round {n_rounds}" if n_rounds else "at the start")
    return ax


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


FIGURES = (
    *(two_gaussians, judged, rents),  # of the manual
    *(first_split, impurities, weather, growth, path, overfitting, good_and_bad),
    *(waits, density, forests, floating_point, regression, boosting),
)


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
