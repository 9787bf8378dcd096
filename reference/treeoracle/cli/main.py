"""The entry point, and the exit status."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..model.errors import InputError, InternalError
from . import builds, learning, trees
from .arguments import Parser

EPILOG = """\
example:
  treeoracle grow examples/iris.csv -o tree.json
  treeoracle check examples/iris.csv tree.json

exit status: 0 right; 1 the subject is wrong; 2 unusable input or call, or nothing was judged"""


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="treeoracle",
        description="Grow exact decision and density trees, and judge anyone else's.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"treeoracle {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (trees, builds, learning):
        module.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = build_parser().parse_args(argv)
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except (InputError, InternalError) as error:
        print("treeoracle: error:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Keep Python from failing once more as it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # the reader has had enough, as `head` does
            return 141
        print(f"treeoracle: error: {error}", file=sys.stderr)
        return 2
    return status
