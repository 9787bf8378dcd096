"""The commands `grow`, `check` and `predict`."""

import argparse
import sys

import numpy as np

from ..api.growing import load
from ..api.models import DensityEstimator, GenerativeClassifier
from ..formats.csv_output import csv_lines
from ..formats.csv_roles import for_predicting
from ..formats.files import json_lines
from ..model.errors import InputError
from ..model.wording import count_of
from ..show.report import SCREENFUL
from ..show.text import title
from .arguments import (
    Commands,
    add_allow_flag,
    add_command,
    add_growth_flags,
    add_table_flags,
    check_table,
    grow_table,
    read_table,
)

CELLS_AT_ONCE = 2**18  # of the answers, as Python objects


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "grow",
        grow,
        "examples/iris.csv --label species --max-depth 2 -o tree.json",
        "examples/iris.csv --criterion loo --ignore species",
    )
    parser.add_argument("-o", "--output", metavar="TREE.json", help="save it, instead of printing")
    add_growth_flags(parser, forests=True)

    parser = add_command(commands, "check", check, "examples/iris.csv tree.json --label species")
    parser.add_argument("data", metavar="DATA.csv")
    parser.add_argument("tree", metavar="TREE.json")
    parser.add_argument("--strict", action="store_true", help="pass only the canonical tree")
    add_allow_flag(parser)
    parser.add_argument("--exhaustive", action="store_true", help="score every candidate exactly")
    parser.add_argument("--json", action="store_true", help="print the whole report as JSON")
    parser.add_argument("--all", action="store_true", help="show every finding in full")
    add_table_flags(parser)

    parser = add_command(commands, "predict", predict, "tree.json examples/iris.csv --proba")
    parser.add_argument("tree", metavar="TREE.json")
    parser.add_argument("data", metavar="DATA.csv")
    parser.add_argument("--proba", action="store_true", help="a column for each class")
    parser.add_argument("--log", action="store_true", help="the logarithm of the density")
    add_table_flags(parser)


def grow(arguments: argparse.Namespace) -> int:
    """Grow a tree or a forest on a table."""
    model, _ = grow_table(arguments)
    if arguments.output is None:
        print(model)
    else:
        model.save(arguments.output)
        print(title(model.model))
    return 0


def check(arguments: argparse.Namespace) -> int:
    """Judge a tree file against the table that it was grown on."""
    report, _ = check_table(arguments)
    most = None if arguments.all else SCREENFUL
    print(json_lines(report.to_dict()) if arguments.json else report.text(most))
    return 0 if report.ok else 1


def predict(arguments: argparse.Namespace) -> int:
    """Print a class or a density for each row of a table."""
    model = load(arguments.tree)
    X = for_predicting(*read_table(arguments), model.model)
    if isinstance(model, DensityEstimator):
        if arguments.proba:
            raise InputError("--proba needs a classifier, and this is a density model")
        answers = (model.log_density(X) if arguments.log else model.density(X))[:, None]
    elif arguments.log:
        raise InputError("--log needs a density model, and this is a classifier")
    elif arguments.proba:
        answers = model.predict_proba(X)
        sys.stdout.write(csv_lines([model.classes.tolist()]))
    else:
        answers = model.predict(X)[:, None]
    for part in np.array_split(answers, 1 + answers.size // CELLS_AT_ONCE):
        sys.stdout.write(csv_lines(part.tolist()))
    if isinstance(model, GenerativeClassifier) and (outside := int(model.used_priors(X).sum())):
        print(
            f"{count_of(outside, 'row')} had zero density under every class and got the priors",
            file=sys.stderr,
        )
    return 0
