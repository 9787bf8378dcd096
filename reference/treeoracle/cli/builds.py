"""The commands `conform`, `fuzz` and `serve`. Their modules load late, for a quick start-up."""

from __future__ import annotations

import argparse
import importlib.util
import os
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ..adapters import LIBRARIES, library_build
from ..formats.files import json_lines, write_file
from ..model.errors import InputError
from ..model.wording import count_of
from .arguments import Commands, Parser, add_command

if TYPE_CHECKING:
    from ..conformance.cases import Case
    from ..conformance.process import BuildProcess


def add_commands(commands: Commands) -> None:
    examples = "-- node examples/javascript/build.js", "--topic ties --strict -- ./my-build"
    parser = add_command(commands, "conform", conform, *examples, "--library scikit-learn")
    _add_build_flags(parser)
    add = partial(parser.add_argument, action="append", default=[])
    add("--topic", metavar="NAME", help="run only this topic; repeatable")
    add("--id", metavar="ID", help="run only this case, or those matching a *; repeatable")
    add("--case", metavar="FILE", help="run a case of your own, or one that fuzz saved; repeatable")
    add("--require", metavar="TOPIC", help="here, unsupported is a failure; repeatable")
    parser.add_argument("--expected-failures", metavar="FILE", help="lines of an id and a reason")
    parser.add_argument("--json", action="store_true", help="print the whole run as JSON")
    parser.add_argument("--junit", metavar="FILE", help="also write a JUnit XML report")
    parser.add_argument("--all", action="store_true", help="show every failure in full")

    parser = add_command(commands, "fuzz", fuzz, "--seed 1 -- ./my-build", "--library mlpack")
    _add_build_flags(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--seconds", type=_seconds, default=20, metavar="S", help="default: 20")
    parser.add_argument("--tables", type=int, metavar="N", help="stop after this many tables")
    parser.add_argument("--plain", action="store_true", help="leave out awkward magnitudes")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="where a failure is saved (default: fuzz-<hash>.json)",
    )

    parser = add_command(commands, "serve", serve, "< cases.jsonl")
    parser.add_argument("--library", choices=LIBRARIES, help="answer with this library instead")


def _add_build_flags(parser: Parser) -> None:
    parser.add_argument(
        "command",
        nargs="*",
        metavar="COMMAND",
        help="your build, after --; it speaks docs/protocol.md",
    )
    parser.add_argument("--library", choices=LIBRARIES, help="judge this library instead")
    parser.add_argument("--strict", action="store_true", help="pass only the canonical tree")
    parser.add_argument(
        "--timeout", type=_seconds, default=10, metavar="S", help="seconds per case (default: 10)"
    )


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) <= 1e6:
        raise argparse.ArgumentTypeError("it must be a positive number of seconds")
    return float(text)


@contextmanager
def _build(arguments: argparse.Namespace) -> Iterator[BuildProcess]:
    from ..conformance.process import BuildProcess

    command, library = arguments.command, arguments.library
    if bool(command) == bool(library):
        raise InputError("name one build: either -- COMMAND ... or --library NAME")
    if library:
        library_build(library)  # a missing library is our caller's fault, not a failed case
        command = [sys.executable, "-m", "treeoracle", "serve", "--library", library]
    # Being told to end must take the same way out as an error does, which stops the build.
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {s: signal.signal(s, lambda number, _: sys.exit(128 + number)) for s in endings}
    try:
        with BuildProcess(command, arguments.timeout) as build:
            yield build
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)


def _replay(arguments: argparse.Namespace, case: Case) -> str:
    words = ["treeoracle", "conform", *(["--case", case.file] if case.file else ["--id", case.id])]
    words += ["--strict"] * arguments.strict
    words += ["--timeout", f"{arguments.timeout:g}"] * (arguments.timeout != 10)
    words += ["--library", arguments.library] if arguments.library else ["--", *arguments.command]
    return shlex.join(words)


def conform(arguments: argparse.Namespace) -> int:
    """Run the golden suite on a build, and say which rules it breaks."""
    from ..conformance import runner, summary
    from ..conformance.cases import golden_cases, load_case

    def split(values: list[str]) -> list[str]:
        return [name.strip() for value in values for name in value.split(",")]

    patterns, needs = split(arguments.topic + arguments.id), split(arguments.require)
    cases = [load_case(path) for path in arguments.case]
    cases += golden_cases(*patterns) if patterns or not cases else []
    required = {case.id for case in golden_cases(*needs)} if needs else set()
    if needs and not required & {case.id for case in cases}:
        raise InputError("none of the required cases is among those selected")
    path = arguments.expected_failures
    expected = runner.read_expected_failures(path) if path else {}
    with _build(arguments) as build:
        outcomes = runner.run_cases(cases, build, arguments.strict, required)
    run, replay = runner.Run(outcomes, expected, arguments.strict), partial(_replay, arguments)
    if arguments.json:
        print(json_lines(summary.as_json(run, replay)))
    else:
        print(summary.as_text(run, replay, verbose=arguments.all or len(cases) == 1))
    if arguments.junit:
        write_file(arguments.junit, summary.as_junit(run, replay))
    return run.exit_status


def fuzz(arguments: argparse.Namespace) -> int:
    """Search for a table on which a build is wrong, and shrink it to a few rows."""
    import tempfile

    if importlib.util.find_spec("hypothesis") is None:
        raise InputError("fuzz needs Hypothesis: install the fuzz extra, or pip install hypothesis")
    if arguments.tables is not None and arguments.tables < 1:
        raise InputError("--tables must be 1 or more")

    with tempfile.TemporaryDirectory() as scratch, _build(arguments) as build:
        os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", scratch)  # not the user's folder
        from ..conformance.fuzz import Hunt, as_vector

        hunt = Hunt(build, arguments.strict)
        failure = hunt.run(arguments.seed, arguments.seconds, arguments.tables, not arguments.plain)
    tried = f"{count_of(hunt.tally.total(), 'table')} from seed {arguments.seed}"
    if failure is None:
        verdict = "PASS" if hunt.tally["passed"] else "NOTHING JUDGED"
        mode, skipped = " (strict)" * arguments.strict, hunt.tally["unsupported"]
        print(f"{verdict}{mode}: no fault in {tried}, {skipped:,} of them unsupported")
        return 0 if hunt.tally["passed"] else 2
    path = arguments.output or failure.case.id.replace("/", "-") + ".json"
    print(f"FAIL after {tried}, shrunk to {count_of(len(failure.case.input['data']), 'row')}:")
    print(json_lines(failure.case.input))
    tree_is_wrong = failure.report is not None and not failure.report.ok
    print(failure.report if tree_is_wrong else f"[{failure.rule}] {failure.reason}")
    write_file(path, json_lines(as_vector(failure.case)) + "\n")
    print("replay:", _replay(arguments, replace(failure.case, file=path)))
    return 1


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
