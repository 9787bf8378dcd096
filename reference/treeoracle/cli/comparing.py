"""The command `compare`."""

import argparse
from collections.abc import Sequence

from ..adapters.comparing.commands import command_side
from ..adapters.comparing.sides import Side
from ..api.comparing import compare as compare_sides
from ..api.comparing import side_of
from ..formats.frames import Frame
from ..formats.options import read_allow_flags
from ..model.errors import InputError
from .arguments import Commands, add_command, add_table_flags, read_table, seconds


def add_commands(commands: Commands) -> None:
    examples = "model.txt model.onnx", "model.json --data rows.csv -- node score.js"
    parser = add_command(commands, "compare", compare, *examples)
    parser.usage = "%(prog)s SOURCE (EXPORT [options] | [options] -- COMMAND ...)"
    parser.set_defaults(command=[])
    add = parser.add_argument
    kinds = "a tree file, an ONNX model, or a model that XGBoost or LightGBM has saved"
    add("source", metavar="SOURCE", help=kinds)
    program = "a COMMAND reads rows as CSV, and prints a line of numbers for each"
    add("export", metavar="EXPORT", nargs="?", help=f"another such file; {program}")
    add("--data", metavar="TABLE", help="more rows to ask about")
    nan = "ask about NaN (default: if both sides take it)"
    add("--missing", action=argparse.BooleanOptionalAction, help=nan)
    grants = "grant float32_thresholds, float32_inputs or float32_scores; repeatable"
    add("--allow", action="append", default=[], metavar="NAME", help=grants)
    add(
        "--timeout",
        type=seconds,
        default=60,
        metavar="S",
        help="for a run of COMMAND (default: 60)",
    )
    add_table_flags(parser)


def parse(parser: argparse.ArgumentParser, argv: Sequence[str]) -> argparse.Namespace:
    """argparse drops `--`, which here is all that tells a command from an export's file."""
    if argv[:1] != ["compare"] or "--" not in argv:
        return parser.parse_args(argv)
    end = argv.index("--")
    arguments = parser.parse_args(argv[:end])
    arguments.command = argv[end + 1 :]
    return arguments


def compare(arguments: argparse.Namespace) -> int:
    """Does an export answer as its source does?"""
    if bool(arguments.export) == bool(arguments.command):
        raise InputError("give either the export's file, or a command after --")
    source = side_of(arguments.source, "the source")
    comparison = compare_sides(
        source,
        arguments.export or command_side(arguments.command, arguments.timeout),
        None if arguments.data is None else _features(arguments, source),
        missing=arguments.missing,
        conventions=read_allow_flags(arguments.allow),
    )
    print(comparison)
    return comparison.exit_status


def _features(arguments: argparse.Namespace, source: Side) -> Frame:
    """By name, or else by position. If there is one column too many, the last is the label."""
    table, roles = read_table(arguments, missing=True, are_queries=True)
    if table.header and source.names:
        columns = [table.match(own) or table.find(own.replace("_", " ")) for own in source.names]
    else:
        names = [roles.label, roles.weights, *roles.ignore]
        aside = [table.find(name) for name in names if name is not None]
        columns = [column for column in table.columns if column not in aside]
        if roles.label is None and len(columns) - 1 == source.n_features:
            columns.pop()
    cells = [own.labels(advice=None) if own.holds_names else own.numbers(None) for own in columns]
    return Frame(cells, None)
