"""The commands `grow`, `check` and `predict`."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import InputError
from ..formats.csv_output import csv_lines
from ..formats.csv_roles import for_checking, for_predicting
from ..formats.files import json_lines
from ..formats.tree_reader import load_record
from ..growing import grow_model
from ..judge.report import SCREENFUL, judge
from ..judge.trial import prepare
from ..models import DensityForest, DensityTree, GenerativeClassifier, model_of
from ..show.text import count_of, title
from .arguments import add_command, add_growth_flags, add_table_flags, read_growth, read_table

if TYPE_CHECKING:
    from .arguments import Commands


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
    training, options = read_growth(arguments)
    record = grow_model(training.X, training.y, training.weights, options).record
    model = model_of(
        replace(record, label_name=training.label_name, weight_name=training.weight_name)
    )
    if arguments.output is None:
        print(model)
    else:
        model.save(arguments.output)
        print(title(model.record))
    return 0


def check(arguments: argparse.Namespace) -> int:
    """Judge a tree file against the table that it was grown on."""
    record = load_record(arguments.tree)
    training = for_checking(*read_table(arguments), record)
    report = judge(prepare(record, training.X, training.y, training.weights, arguments.strict))
    most = None if arguments.all else SCREENFUL
    print(json_lines(report.to_dict()) if arguments.json else report.text(most))
    return 0 if report.ok else 1


def predict(arguments: argparse.Namespace) -> int:
    """Print a class or a density for each row of a table."""
    record = load_record(arguments.tree)
    model, X = model_of(record), for_predicting(*read_table(arguments), record)
    if isinstance(model, DensityTree | DensityForest):
        if arguments.proba:
            raise InputError("--proba needs a classifier, and this is a density model")
        rows = (model.log_density(X) if arguments.log else model.density(X))[:, None].tolist()
    elif arguments.log:
        raise InputError("--log needs a density model, and this is a classifier")
    elif arguments.proba:
        rows = [model.classes.tolist(), *model.predict_proba(X).tolist()]
    else:
        rows = model.predict(X)[:, None].tolist()
    sys.stdout.write(csv_lines(rows))
    if isinstance(model, GenerativeClassifier) and (outside := int(model.used_priors(X).sum())):
        print(
            f"{count_of(outside, 'row')} had zero density under every class and got the priors",
            file=sys.stderr,
        )
    return 0
