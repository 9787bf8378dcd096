"""Flags that several commands share."""

import argparse
import os
import sys
import textwrap
from collections.abc import Callable
from dataclasses import replace
from typing import NoReturn, TypeAlias

from ..adapters import opened, outline
from ..adapters.lightgbm.parameters import PARAMETERS as LIGHTGBM
from ..adapters.xgboost.parameters import PARAMETERS as XGBOOST
from ..api.checking import check
from ..api.growing import grow, load
from ..api.models import AnyModel, public_model
from ..formats.columns import are_measurements
from ..formats.csv.layout import Dialect
from ..formats.csv.roles import REGRESSION, Roles, Training, for_checking, for_growing
from ..formats.csv.table import CsvTable
from ..formats.kinds import package_of_file
from ..formats.options import KEYS, capped, read_allow_flags, read_options
from ..formats.tree_reader import read_model
from ..formats.values import Json, escaped
from ..model.errors import InputError, located
from ..model.model import Model
from ..show.report import Report
from ..spec.boosting.losses import LOSSES
from ..spec.criteria import CRITERIA

LIBRARY_FLAGS = sorted({*XGBOOST.main_names, *LIGHTGBM.main_names} - {*KEYS})

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


class Parser(argparse.ArgumentParser):
    """Complains in one line."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int], *examples: str
) -> Parser:
    """The docstring of `run` describes the command."""
    summary = run.__doc__ or ""
    epilog = "example:" + "".join(f"\n  treeoracle {name} {line}".rstrip() for line in examples)
    parser = commands.add_parser(name, help=summary, description=summary, epilog=epilog)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.set_defaults(run=run)
    return parser


def remark(text: str) -> None:
    print("treeoracle:", escaped(text), file=sys.stderr)


def add_allow_flag(parser: Parser) -> None:
    grant = "grant a convention, such as pruned or least_gain=1e-7; repeatable"
    parser.add_argument(
        "--allow", action="append", default=[], metavar="NAME[=LARGEST]", help=grant
    )


def add_table_flags(parser: Parser, *, growing: bool = False) -> None:
    add = parser.add_argument_group("columns, by name or by number from 0").add_argument
    add("--label", metavar="COLUMN", help="the classes or targets (default: the last column)")
    add("--weights", metavar="COLUMN", help="row weights: any numbers, 0 or more")
    add("--ignore", metavar="COLUMN", action="append", default=[], help="leave out; repeatable")
    if growing:
        add("--nominal", metavar="COLUMN", action="append", help="treat as names; repeatable")
    add = parser.add_argument_group("the CSV file, where it cannot speak for itself").add_argument
    add("--encoding", default="utf-8", metavar="NAME", help="such as cp1252 (default: utf-8)")
    add("--separator", type=_separator, metavar="CHAR", help="one character, or 'tab'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    add("--header", action=argparse.BooleanOptionalAction, help="is the first row a header?")
    add("--keep-case", action="store_true", help="names that differ in letter case are distinct")
    add("--keep-na", action="store_true", help="NA, ? and the like are names, not missing values")


def seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) <= 1e6:
        raise argparse.ArgumentTypeError("it must be a positive number of seconds")
    return float(text)


def _separator(text: str) -> str:
    separator = "\t" if text in ("tab", "\\t") else text
    if len(separator) != 1 or separator in '"\r\n':
        raise argparse.ArgumentTypeError("it must be one character, or 'tab'")
    return separator


def add_rule_flags(parser: Parser, heading: str) -> None:
    """The options that say which splits and leaves are right."""
    add = parser.add_argument_group(heading).add_argument
    kinds = "default: gini. loo is for densities, and the last three are for regression"
    add("--criterion", type=_word, choices=CRITERIA, help=kinds)
    add("--max-depth", type=int, metavar="N", help="the root is at depth 0")
    add("--min-samples-split", type=int, metavar="N", help="default: 2; 20 for densities")
    add("--min-samples-leaf", type=int, metavar="N", help="default: 1")
    add("--min-gain", type=float, metavar="G", help="split only for a gain above this")
    add("--max-leaf-nodes", type=int, metavar="N", help="split best first, up to N leaves")
    add("--ccp-alpha", type=float, metavar="A", help="prune what gains no more than A per leaf")
    add("--missing", action="store_const", const=True, help="allow empty cells, NA and the like")
    ways = "a child per value (the default), or two groups of values"
    add("--nominal-splits", type=str.lower, choices=["multiway", "subset"], help=ways)


def add_booster_flags(parser: Parser) -> None:
    add = parser.add_argument_group("boosting").add_argument
    add("--loss", type=str.lower, choices=LOSSES, help="of a booster, whose depth is 3 by default")
    add("--n-rounds", type=int, metavar="N", help="default: 100")
    add("--learning-rate", type=float, metavar="R", help="default: 0.1")
    add("--l1", type=float, metavar="A", help="the price of a leaf's absolute value (default: 0)")
    add("--l2", type=float, metavar="L", help="the price of half its square (default: 1)")
    add("--min-child-hessian", type=float, metavar="H", help="default: 0")


def add_library_flags(parser: Parser) -> None:
    """They are too many to list in the help."""
    text = (
        "They also take their library's own names for what the file does not keep, such as --eta, "
        "--reg-lambda, --gamma, --max-bin or --tree-method."
    )
    heading = "saved models of XGBoost and LightGBM"
    add = parser.add_argument_group(heading, textwrap.fill(text)).add_argument
    for name in LIBRARY_FLAGS:
        add(f"--{name.replace('_', '-')}", type=_number_or_word, help=argparse.SUPPRESS)


def _number_or_word(text: str) -> float | str:
    try:
        return int(text) if text.lstrip("-").isdecimal() else float(text)
    except ValueError:
        return text


def _word(text: str) -> str:
    """With hyphens or underscores, whichever the criterion's name has."""
    names = {name.replace("-", "_"): name for name in CRITERIA}
    return names.get(text.lower().replace("-", "_"), text)


def add_growth_flags(parser: Parser, *, forests: bool = False) -> None:
    """The table, and all that decides what grows on it."""
    parser.add_argument("data", metavar="DATA.csv")
    add_rule_flags(parser, "growth")
    add = parser.add_argument_group("the root box and random draws").add_argument
    add("--box", type=_box, metavar="LOW:HIGH,...", help="a density's root box: --box=-1:1,0:5")
    add("--max-features", type=count_or_word, metavar="N", help="a number, sqrt or all")
    add("--seed", type=int, metavar="N", help="of the random draws (default: 0)")
    if forests:
        add("--n-trees", type=int, metavar="N", help="grow a forest")
        add("--bootstrap", action=argparse.BooleanOptionalAction, help="resample for each tree")
        add("--generative", action="store_const", const=True, help="a density forest per class")
        add_booster_flags(parser)
    add_table_flags(parser, growing=True)


def count_or_word(text: str) -> int | str:
    return int(text) if text.isdecimal() else text.lower()


def _box(text: str) -> list[list[float]]:
    try:
        sides = [(float(low), float(high)) for low, high in (s.split(":") for s in text.split(","))]
    except ValueError:
        raise argparse.ArgumentTypeError("it must be LOW:HIGH per feature, with commas") from None
    return [list(corner) for corner in zip(*sides, strict=True)]


def read_table(
    arguments: argparse.Namespace, missing: bool, are_queries: bool = False
) -> tuple[CsvTable, Roles]:
    a = arguments
    stated = a.encoding, a.separator, a.decimal, a.header, a.keep_case, a.keep_na
    roles = Roles(a.label, a.weights, getattr(a, "nominal", None) or (), a.ignore)
    return CsvTable(a.data, Dialect(*stated, missing, are_queries)), roles


def given_options(arguments: argparse.Namespace) -> dict[str, object]:
    return {key: v for key, v in vars(arguments).items() if key in KEYS and v is not None}


def read_growth(arguments: argparse.Namespace) -> tuple[Training, Json]:
    """The training set and the options that the growth flags describe."""
    stated = given_options(arguments)
    output = getattr(arguments, "output", None)
    options = read_options(stated | {"nominal": None})
    table, roles = read_table(arguments, options.missing)
    if output and os.path.isfile(output) and os.path.samefile(output, arguments.data):
        raise InputError(f"{output} is the data file; writing to it would destroy the data")
    training = for_growing(table, roles, options)
    y = training.y if options.has_classes and not stated.keys() & {"criterion", "loss"} else None
    if y is not None and are_measurements(classes := set(y), len(y)):
        doubt = f"each of the label's {len(classes):,} numbers is taken as a class"
        remark(f"{doubt}; if they are measurements, {REGRESSION}")
    return training, stated | {"nominal": training.nominal}


def grow_table(arguments: argparse.Namespace) -> tuple[AnyModel, Training]:
    training, options = read_growth(arguments)
    model = grow(training.X, training.y, training.weights, options)
    return public_model(_with_names(model, training)), training


def check_table(arguments: argparse.Namespace) -> tuple[Report, Training]:
    """Any options among the flags replace the file's."""
    subject = arguments.tree
    changes = given_options(arguments)
    if source := getattr(arguments, "source", None):
        changes["source"] = source
    changes |= {k: v for k, v in vars(arguments).items() if k in LIBRARY_FLAGS and v is not None}
    if package_of_file(subject):
        subject = opened(subject)
        model = outline(subject, changes)
    else:
        subject = load(subject)
        with located(arguments.tree):
            model = read_model(subject.document, changes) if changes else subject.model
    training = for_checking(*read_table(arguments, model.options.missing), model)
    X = training.X
    y = training.y
    exhaustive = getattr(arguments, "exhaustive", False)
    grants = capped(model.conventions, read_allow_flags(arguments.allow))
    report = check(
        subject,
        X,
        y,
        arguments.strict,
        weights=training.weights,
        options=changes,
        conventions=grants,
        exhaustive=exhaustive,
    )
    return replace(report, subject=_with_names(report.subject, training)), training


def _with_names(model: Model, training: Training) -> Model:
    """With those of the columns that were taken for the label and the weights."""
    schema = replace(model.schema, label_name=training.label_name, weight_name=training.weight_name)
    return replace(model, schema=schema)
