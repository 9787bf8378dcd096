"""The commands `grow`, `check` and `predict`."""

import argparse
import sys

import numpy as np

from ..api.growing import load
from ..api.models import (
    Classifier,
    DecisionTree,
    DensityEstimator,
    DensityTree,
    GenerativeClassifier,
    RegressionTree,
)
from ..formats.csv.output import csv_lines
from ..formats.csv.roles import for_predicting
from ..formats.files import json_lines
from ..model.errors import InputError
from ..model.wording import count_of
from ..show.pruning import path_lines
from ..show.report import SCREENFUL
from ..show.text import title
from .arguments import (
    Commands,
    add_allow_flag,
    add_booster_flags,
    add_command,
    add_growth_flags,
    add_library_flags,
    add_rule_flags,
    add_table_flags,
    check_table,
    count_or_word,
    grow_table,
    read_table,
    remark,
)

CELLS_AT_ONCE = 2**18  # of the answers, as Python objects


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "grow",
        grow,
        "examples/iris.csv --label species --max-depth 2 -o tree.json",
        "examples/iris.csv --criterion loo --ignore species",
        "examples/rents.csv --criterion squared_error --missing --max-leaf-nodes 4",
    )
    parser.add_argument("-o", "--output", metavar="TREE.json", help="save it, instead of printing")
    path = "print the subtree that each --ccp-alpha would leave, instead of the tree"
    parser.add_argument("--pruning-path", action="store_true", help=path)
    add_growth_flags(parser, forests=True)

    parser = add_command(commands, "check", check, "examples/iris.csv tree.json --label species")
    parser.add_argument("data", metavar="DATA.csv")
    kinds = "a tree file, an ONNX model, or a model that XGBoost or LightGBM saved"
    parser.add_argument("tree", metavar="MODEL", help=kinds)
    parser.add_argument("--strict", action="store_true", help="pass only the canonical tree")
    add_allow_flag(parser)
    parser.add_argument("--exhaustive", action="store_true", help="score every candidate exactly")
    parser.add_argument("--json", action="store_true", help="print the whole report as JSON")
    parser.add_argument("--all", action="store_true", help="show every finding in full")
    add_rule_flags(parser, "options to judge by, in place of those that the file states")
    add_booster_flags(parser)
    add_library_flags(parser)
    add = parser.add_argument_group("what an ONNX model does not record").add_argument
    add("--source", metavar="NAME", help="what trained it, such as XGBoost (default: a guess)")
    add("--max-features", type=count_or_word, metavar="N", help="a number, sqrt or all")
    add("--seed", type=int, metavar="N", help="a forest's random_state")
    add("--bootstrap", action=argparse.BooleanOptionalAction, help="did a forest resample?")
    add_table_flags(parser)

    parser = add_command(commands, "predict", predict, "tree.json examples/iris.csv --proba")
    parser.add_argument("tree", metavar="TREE.json")
    parser.add_argument("data", metavar="DATA.csv")
    parser.add_argument("--proba", action="store_true", help="a column for each class")
    parser.add_argument("--log", action="store_true", help="the logarithm of the density")
    parser.add_argument("--missing", action="store_true", help="implied by a tree grown with it")
    add_table_flags(parser)


def grow(arguments: argparse.Namespace) -> int:
    """Grow a tree, a forest or a booster on a table."""
    if arguments.pruning_path and (arguments.n_trees or arguments.generative or arguments.loss):
        raise InputError(
            "--pruning-path is for a single tree; leave out --n-trees, --generative and --loss"
        )
    model, _ = grow_table(arguments)
    if arguments.output is not None:
        model.save(arguments.output)
    if arguments.pruning_path and isinstance(model, DecisionTree | RegressionTree | DensityTree):
        print(*path_lines(model.model, model.pruning_path()), sep="\n")
    else:
        print(model if arguments.output is None else title(model.model))
    return 0


def check(arguments: argparse.Namespace) -> int:
    """Judge a saved model against the table that it was grown on."""
    report, _ = check_table(arguments)
    most = None if arguments.all else SCREENFUL
    print(json_lines(report.to_dict()) if arguments.json else report.text(most))
    return report.exit_status


def predict(arguments: argparse.Namespace) -> int:
    """Print a class, a value or a density for each row of a table."""
    model = load(arguments.tree)
    options = model.model.options
    kind = "classifier" if options.has_classes else f"{options.criterion.kind} model"
    if arguments.proba and not isinstance(model, Classifier):
        raise InputError(f"--proba needs a classifier, and this is a {kind}")
    if arguments.log and not isinstance(model, DensityEstimator):
        raise InputError(f"--log needs a density model, and this is a {kind}")
    if arguments.missing and not options.missing:
        raise InputError(f"{arguments.tree} has no way for missing values; grow it with --missing")
    table, roles = read_table(arguments, options.missing, are_queries=True)
    X = for_predicting(table, roles, model.model)
    if options.missing and (empty := table.grid.empty_lines):
        rows = f"{count_of(len(empty), 'empty row')}, from line {empty[0]} on"
        remark(f"{rows}: answered, with every value missing")
    if isinstance(model, DensityEstimator):
        answers = (model.log_density(X) if arguments.log else model.density(X))[:, None]
    elif isinstance(model, Classifier) and arguments.proba:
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
