"""Print the power of the tests of random thresholds: python benchmarks/measure_thresholds.py"""

import sys
from pathlib import Path
from statistics import median

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "spec_tests"))

from shared.drawn_trees import LAZY, grow, judged, table


def rows_needed(changes, seed):
    for n in 16, 32, 64, 128, 256, 512, 1024, 2048:
        X, y = table(n, seed)
        if not judged(grow(X, y, seed, **changes), X, y).ok:
            return n
    return np.inf


if __name__ == "__main__":
    print("The rows of one full tree at which it first fails, at five seeds")
    for name, changes in {"honest": {}, **LAZY}.items():
        needed = sorted(rows_needed(changes, seed) for seed in range(5))
        print(f"{name}: {median(needed)} ({needed[0]} to {needed[-1]})", flush=True)
