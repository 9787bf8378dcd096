"""The commands `conform`, `fuzz` and `serve`. Their modules load late, for a quick start-up."""

from __future__ import annotations

import argparse
import math
import os
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..adapters import LIBRARIES, library_build, library_grants
from ..formats.files import check_writable, json_lines, write_file
from ..formats.options import read_allow_flags
from ..model.errors import InputError
from .arguments import Commands, Parser, add_allow_flag, add_command, seconds

if TYPE_CHECKING:
    from ..conformance.process import BuildProcess
    from ..conformance.replies import Outcome

SECONDS = 20  # of fuzzing, unless told otherwise
PATIENCE = 1000  # tables after a failure, likewise


def add_commands(commands: Commands) -> None:
    examples = "-- node examples/javascript/build.js", "--topic ties --strict -- ./my-build"
    parser = add_command(commands, "conform", conform, *examples, "--library scikit-learn")
    _add_build_flags(parser)
    add = partial(parser.add_argument, action="append", default=[])
    add("--topic", metavar="NAME", help="run only this topic; repeatable")
    add("--id", metavar="ID", help="run only this case, or those matching a *; repeatable")
    add("--case", metavar="FILE", help="run a case of your own, or one that fuzz saved; repeatable")
    add("--require", metavar="NAME", help="a capability or topic to answer in full; repeatable")
    parser.add_argument("--expected-failures", metavar="FILE", help="lines of ID [RULE] REASON")
    parser.add_argument("--json", action="store_true", help="print the whole run as JSON")
    parser.add_argument("--junit", metavar="FILE", help="also write a JUnit XML report")
    parser.add_argument(
        "--all", action="store_true", help="show all: topics, failures, capabilities"
    )

    parser = add_command(commands, "fuzz", fuzz, "--seed 1 -- ./my-build", "--library mlpack")
    _add_build_flags(parser)
    add = partial(parser.add_argument)
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--seconds", type=seconds, metavar="S", help=f"stop after this long (default: {SECONDS})")
    add("--tables", type=_count, metavar="N", help="stop after this many tables")
    add("--failures", type=_count, metavar="N", help="stop after this many distinct failures")
    add("--known", action="append", default=[], metavar="RULE", help="pass over its failures")
    add("--plain", action="store_true", help="leave out awkward magnitudes")
    add("--float32", action="store_true", help="keep to the range of float32")
    add("-o", "--output", metavar="FILE", help="where a failure is saved (default: fuzz-HASH.json)")

    parser = add_command(commands, "serve", serve, "< cases.jsonl")
    parser.add_argument("--library", choices=LIBRARIES, help="answer with this library instead")


def _add_build_flags(parser: Parser) -> None:
    parser.add_argument(
        "command",
        nargs="*",
        metavar="COMMAND",
        help="your build, after --; it speaks docs/validate/protocol.md",
    )
    parser.add_argument("--library", choices=LIBRARIES, help="judge this library instead")
    parser.add_argument("--strict", action="store_true", help="pass only the canonical tree")
    add_allow_flag(parser)
    parser.add_argument(
        "--timeout", type=seconds, default=10, metavar="S", help="seconds per case (default: 10)"
    )


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def _names(flags: list[str]) -> list[str]:
    return [name.strip() for flag in flags for name in flag.split(",")]


@contextmanager
def _build(arguments: argparse.Namespace) -> Iterator[BuildProcess]:
    from ..conformance.process import BuildProcess

    command = arguments.command
    library = arguments.library
    if bool(command) == bool(library):
        raise InputError("name one build: either -- COMMAND ... or --library NAME")
    grants = read_allow_flags(arguments.allow)
    if library:
        command = [sys.executable, "-m", "treeoracle", "serve", "--library", library]
    # Being told to end must take the same way out as an error does, which stops the build.
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {s: signal.signal(s, lambda number, _: sys.exit(128 + number)) for s in endings}
    try:
        with BuildProcess(command, arguments.timeout, grants) as build:
            if library:  # it loads here while it loads there; if it is missing, no case fails
                build.grants = {**library_grants(library), **grants}
            yield build
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)


def _replay(arguments: argparse.Namespace, outcome: Outcome) -> str:
    from ..conformance.replies import REQUIRED

    case = outcome.case
    words = ["treeoracle", "conform", *(["--case", case.file] if case.file else ["--id", case.id])]
    words += ["--require", case.id] * (outcome.rule == REQUIRED)
    words += ["--strict"] * arguments.strict
    words += [word for grant in arguments.allow for word in ("--allow", grant)]
    words += ["--timeout", f"{arguments.timeout:g}"] * (arguments.timeout != 10)
    words += ["--library", arguments.library] if arguments.library else ["--", *arguments.command]
    return shlex.join(words)


def conform(arguments: argparse.Namespace) -> int:
    """Run the golden suite on a build, and say which rules it breaks."""
    from ..conformance import junit, summary
    from ..conformance.capabilities import required_ids
    from ..conformance.cases import golden_cases, load_case
    from ..conformance.expected import read_expected_failures
    from ..conformance.runner import run_suite

    patterns = _names(arguments.topic + arguments.id)
    cases = [load_case(path) for path in arguments.case]
    cases += golden_cases(*patterns) if patterns or not cases else []
    required = required_ids(_names(arguments.require), cases)
    path = arguments.expected_failures
    expected = read_expected_failures(path) if path else []
    with _build(arguments) as build:
        run = run_suite(cases, build, arguments.strict, required, expected)
    replay = partial(_replay, arguments)
    if arguments.junit:
        write_file(arguments.junit, junit.as_junit(run, replay))
    if arguments.json:
        print(json_lines(summary.as_json(run, replay)))
    else:
        print(summary.as_text(run, replay, verbose=arguments.all or len(cases) == 1))
    return run.exit_status


def fuzz(arguments: argparse.Namespace) -> int:
    """Search for tables on which a build is wrong, and shrink each to a few rows."""
    from ..conformance import summary
    from ..conformance.cases import as_vector
    from ..conformance.fuzz import Budget, Hunt

    if arguments.output is None:  # `main` has tried a path that is given
        check_writable("fuzz-HASH.json")
    budget = Budget(
        seconds=arguments.seconds or SECONDS,
        tables=arguments.tables or math.inf,
        failures=arguments.failures or math.inf,
        patience=math.inf if arguments.seconds or arguments.tables else PATIENCE,
    )
    with _build(arguments) as build:
        hunt = Hunt(build, arguments.strict, _names(arguments.known))
        hunt.run(arguments.seed, budget, awkward=not arguments.plain, float32=arguments.float32)
    for i, fault in enumerate(hunt.faults, start=1):
        failure = fault.smallest
        path = arguments.output or failure.case.id.replace("/", "-") + ".json"
        if i > 1 and arguments.output and Path(path).is_file():
            path = str(Path(path).with_stem(f"{Path(path).stem}-{i}"))
        write_file(path, json_lines(as_vector(failure.case)) + "\n")
        replay = _replay(arguments, replace(failure, case=replace(failure.case, file=path)))
        print(*summary.fault_as_text(fault, hunt, replay), "", sep="\n")
    print(summary.hunt_as_text(hunt, arguments.seed))
    return hunt.exit_status


def serve(arguments: argparse.Namespace) -> int:
    """Answer the protocol on standard input and output, with the reference."""
    from ..conformance import serve as server

    if arguments.library is None:
        server.serve(server.reference_reply, sys.stdin.buffer, sys.stdout)
        return 0
    # Compiled libraries print to standard output, so the replies get a channel of their own.
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)
        server.serve(library_build(arguments.library), sys.stdin.buffer, replies)
    return 0
