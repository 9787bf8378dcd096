"""The commands `explain` and `plot`."""

import argparse
from functools import partial

from ..api import explaining
from ..api.models import public_model
from ..model.errors import InputError
from ..show.explanation import MAX_STEPS
from .arguments import (
    Commands,
    add_allow_flag,
    add_command,
    add_growth_flags,
    check_table,
    grow_table,
    read_growth,
    remark,
)


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "explain",
        explain,
        "examples/weather.csv --criterion entropy",
        "examples/iris.csv --node 2 --top 10",
        "examples/iris.csv --n-trees 20 --member 3",
    )
    add = parser.add_argument
    add("--node", type=int, metavar="N", help="only this node, numbered as grow prints it")
    add("--top", type=int, metavar="K", help="the most candidates shown at a node")
    add("--member", type=int, metavar="T", help="the tree of a forest or booster, from 0")
    steps = f"stop after N nodes (default: {MAX_STEPS})"
    add("--max-steps", type=int, default=MAX_STEPS, metavar="N", help=steps)
    add("--all", action="store_const", const=None, dest="max_steps", help="show every node")
    add_growth_flags(parser, forests=True)

    parser = add_command(
        commands,
        "plot",
        plot,
        "examples/two_gaussians.csv --max-depth 4 -o regions.png",
        "examples/two_gaussians.csv --step 1 --step 2 -o growth.png",
        "examples/iris.csv --kind scores --node 2 -o scores.svg",
        "examples/rents.csv --criterion squared_error --missing --feature area -o fit.png",
        "examples/iris.csv --tree tree.json -o verdict.png",
    )
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="PICTURE", help="a .png or .svg file")
    kinds = "regions", "fit", "density", "scores", "diagram", "growth", "pruning"
    add("--kind", choices=kinds, help="default: whichever suits the model and the table")
    add("--feature", action="append", metavar="NAME", help="an axis, by name or number; up to two")
    add("--node", type=int, metavar="N", help="whose scores, or the top of the diagram")
    add("--member", type=int, metavar="T", help="the tree of a forest that a diagram shows")
    add("--row", type=int, metavar="R", help="the row whose path a diagram lights, from 0")
    add("--step", type=int, action="append", metavar="K", help="a step of growth; repeatable")
    add("--tree", metavar="TREE.json", help="judge and draw this file, instead of growing")
    add("--strict", action="store_true", help="with --tree: pass only the canonical tree")
    add_allow_flag(parser)
    add_growth_flags(parser, forests=True)


def explain(arguments: argparse.Namespace) -> int:
    """Show a tree's growth step by step, with the working of each score."""
    training, options = read_growth(arguments)
    explanation = explaining.explain(
        training.X,
        training.y,
        node=arguments.node,
        member=arguments.member,
        top=arguments.top,
        max_steps=arguments.max_steps,
        weights=training.weights,
        options=options,
    )
    for line in explanation.lines():
        print(line)
    return 0


def plot(arguments: argparse.Namespace) -> int:
    """Draw a model's answers, a node's scores, the tree itself, its growth or its pruning path."""
    try:
        from ..plot.canvas import picture_format
        from ..plot.request import draw, write
    except ImportError as error:
        raise InputError(str(error)) from None

    a = arguments
    picture_format(a.output)  # before any long work
    if a.tree is None:
        if a.strict:
            raise InputError("--strict is for judging a file; name one with --tree")
        model, training = grow_table(a)
        report = None
    else:
        if a.nominal:
            raise InputError("--nominal is for growing; with --tree the file states the options")
        report, training = check_table(a)
        model = public_model(report.subject)
    flags = {
        "features": a.feature,
        "node": a.node,
        "member": a.member,
        "row": a.row,
        "steps": a.step,
    }
    given = {name: value for name, value in flags.items() if value is not None}
    for text in write(partial(draw, model, training, report, a.kind, given), a.output):
        remark(text)
    if report is not None:
        print(*report.verdict_lines, sep="\n")
    return 0 if report is None else report.exit_status
