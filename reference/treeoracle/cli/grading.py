"""The command `grade`."""

import argparse

from ..formats.csv.output import csv_lines
from ..formats.files import json_lines
from ..model.errors import InputError
from ..model.wording import plain
from .arguments import Commands, add_command, seconds


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "grade", grade, "examples/starter.py", "--csv submissions/*.ipynb > grades.csv"
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="SOLUTION", help="a Python file, a notebook or a folder")
    add("--strict", action="store_true", help="advice and unfinished parts fail too")
    limit = "seconds for each function or class (default: 10)"
    add("--timeout", type=seconds, default=10, metavar="S", help=limit)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help="print the grades and all feedback as JSON")
    add("--csv", action="store_true", help="print the class table as CSV")


def grade(arguments: argparse.Namespace) -> int:
    """Grade solutions of the tree exercise. This runs their code, and is no sandbox."""
    from ..grading import report
    from ..grading.grades import Status
    from ..grading.runner import grade_files

    grades = grade_files(arguments.files, arguments.timeout, arguments.strict)
    if arguments.json:
        print(json_lines(report.to_json(grades)))
    elif arguments.csv:
        print(csv_lines(report.class_rows(grades)), end="")
    elif len(grades) > 1:
        print("\n".join(report.class_table(grades)))
    elif grades[0].problem:
        raise InputError(f"{plain(grades[0].file)}: {plain(grades[0].problem)}")
    else:
        print("\n".join(report.feedback(grades[0])))
    found = {graded.status for graded in grades}
    return 1 if Status.FAIL in found else 0 if found <= {Status.PASS, Status.TODO} else 2
