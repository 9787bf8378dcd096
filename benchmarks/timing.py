"""How jobs are timed. Run as a program, it times one first call."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from peers import TREES, Job, Task
from tables import Table

MOST_TURNS = 30
SECONDS_EACH = 2


def race(
    jobs: Mapping[str, Job], clock: Callable[[], float] = time.process_time
) -> dict[str, float]:
    """Each job's least time. They take turns, and each stops once it has had its time."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(MOST_TURNS):
        for name, job in jobs.items():
            if sum(times[name]) < SECONDS_EACH:
                start = clock()
                job()
                times[name].append(clock() - start)
    return {name: min(own) for name, own in times.items()}


def python(*words: object) -> str:
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def first_call(grower: str, table: Table) -> float:
    """The CPU time of the first call in a fresh process, after the imports."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "table.npz"), X=table[0], y=table[1])
        return float(python(__file__, grower, file).split()[-1])


if __name__ == "__main__":
    grower, file = sys.argv[1:]
    saved = np.load(file)
    job = TREES[grower](Task(saved["X"], saved["y"]))
    start = time.process_time()
    job()
    print(time.process_time() - start)
