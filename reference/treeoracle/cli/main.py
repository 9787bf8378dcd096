"""The entry point, and the exit status."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import TextIO

from .. import __version__
from ..formats.files import check_writable
from ..formats.values import escaped
from ..model.errors import InputError
from . import builds, comparing, grading, learning, trees
from .arguments import Parser

EPILOG = """\
example:
  treeoracle grow examples/iris.csv -o tree.json
  treeoracle check examples/iris.csv tree.json

exit status: 0 right; 1 the subject is wrong; 2 unusable input or call, or no verdict"""


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="treeoracle",
        description="Grow exact decision, regression and density trees, and judge anyone else's.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"treeoracle {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (trees, comparing, builds, grading, learning):
        module.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(argv)
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        message = str(error)
    except MemoryError:
        message = "out of memory; try fewer rows, columns, classes or trees"
    except OSError as error:
        _discard(sys.stdout)
        if isinstance(error, BrokenPipeError):  # the reader has had enough, as `head` does
            return 141
        message = str(error)
    except Exception as error:  # left to Python, it would exit 1, which blames the subject
        origin = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{os.path.basename(origin.filename)}, line {origin.lineno}"
        message = f"a fault of treeoracle itself ({type(error).__name__} in {place}): {error}"
    try:
        print("treeoracle: error:", escaped(" ".join(message.splitlines())), file=sys.stderr)
    except OSError:
        _discard(sys.stderr)
    return 2


def _run(argv: Sequence[str] | None) -> int:
    if sys.stderr is None:  # `print` would write errors to standard output
        sys.stderr = io.StringIO()
    if sys.stdout is None:
        raise InputError("standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = "utf-8" if sys.stdout.encoding == "ascii" else None  # no locale is set
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    arguments = comparing.parse(build_parser(), [*(sys.argv[1:] if argv is None else argv)])
    for flag in ("output", "junit"):
        if (path := getattr(arguments, flag, None)) is not None:
            check_writable(path)
    status: int = arguments.run(arguments)
    sys.stdout.flush()
    return status


def _discard(stream: TextIO) -> None:
    """Keep Python from failing once more as it flushes the stream at exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
