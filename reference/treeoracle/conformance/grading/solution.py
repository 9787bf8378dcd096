"""A solution's definitions, loaded without the statements that load data, train or plot."""

import ast
import inspect
import re
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ...exact.arrays import Floats, Ints
from .source import OWN, Statement, calls, has_gap, names_in, place, read_source

# A statement is left out if it makes a call with such a name, or into such a package.
WORK = re.compile(
    r"_*(load|read|fetch|download|open|input|genfromtxt|from(file|regex)|url|system|Popen|run"
    r"|train|fit|predict|plot|show|save|sleep|exit|make_de\w+_node"
    r"|(rand|randn|randint|random|integers|choice|permutation|uniform|\w*normal)$)"
)
WORK_PACKAGES = re.compile(r"datasets|matplotlib|pylab|seaborn|plotly|requests")


class Bunch(dict[str, object]):
    """A data set as scikit-learn hands it out."""

    __getattr__ = dict.get


class Solution:
    """Only what the wanted names need is run."""

    def __init__(self, path: Path, wanted: Iterable[str]) -> None:
        self.statements, self.lacking = read_source(path)  # why a name may be missing
        self.needed = self._needed_by({*wanted, "Node", "*"})
        self.left_out = [s for s in self.needed if self._does_work(s.tree)]
        # The variables that would hold the whole data set, had everything run.
        stored = (names_in(s.code, "STORE_GLOBAL") for s in self.needed)
        self.unset = set[str]().union(*stored, *(s.defines for s in self.left_out))
        module = sys.modules["solution"] = ModuleType("solution")  # dataclasses look it up
        self.names: dict[str, Any] = vars(module)
        self.names["__file__"] = str(path)
        self.load(np.arange(10.0)[:, None], np.arange(10))

    def _needed_by(self, names: set[str]) -> list[Statement]:
        needed = [s for s in self.statements if s.defines & names]
        more = names.union(*(s.reads for s in needed if not self._does_work(s.tree)))
        return needed if more == names else self._needed_by(more)

    def _does_work(self, tree: ast.stmt) -> bool:
        if isinstance(tree, ast.FunctionDef | ast.ClassDef):
            return False
        pending, followed = list(calls(tree)), set[str]()
        for name in pending:
            origins = [s.tree for s in self.statements if name[0] in s.defines - followed]
            imports = [
                ast.unparse(t) for t in origins if isinstance(t, ast.Import | ast.ImportFrom)
            ]
            if WORK.match(name[-1]) or any(map(WORK_PACKAGES.search, imports)):
                return True
            followed.add(name[0])
            pending += [c for t in origins if isinstance(t, ast.FunctionDef) for c in calls(t)]
        return isinstance(tree, ast.While)

    def load(self, data: Floats, labels: Ints) -> None:
        """Run the definitions, with this table in place of the data set that is not loaded."""
        stand_ins = {
            r"(n|num)_?(class|label)": 10,
            r"(n|num)_?(feature|dim)": data.shape[1],
            r".*(label|target)|y(_|train|$)": labels,
            r".*(digits|data_?set)$": Bunch(data=data, target=labels, target_names=np.arange(10)),
            r".*(data|features)|x(_|train|$)": data,
        }
        for name in self.unset:
            self.names.pop(name, None)
        self.names.update(np=np, Node=type("Node", (), {}))
        for statement in self.needed:
            if statement in self.left_out:
                why = f"{statement.place} loads data, trains or plots, so it is not run"
                self.lacking |= dict.fromkeys(statement.defines, why)
            else:
                self._run(statement)
            for name in self.unset & (statement.defines | statement.reads):
                fitting = [v for pattern, v in stand_ins.items() if re.match(pattern, name, re.I)]
                if fitting and self.names.get(name) is None:
                    self.names[name] = fitting[0]

    def _run(self, statement: Statement) -> None:
        try:
            exec(statement.code, self.names)
        except (Exception, SystemExit) as error:
            why = self.missing(error) or describe(error)
            self.lacking |= dict.fromkeys(statement.defines, why)
            if isinstance(statement.tree, ast.FunctionDef | ast.ClassDef):
                self.names.pop(statement.tree.name, None)  # a draft must not be graded for it

    def missing(self, error: BaseException) -> str | None:
        """Why the error is no fault of the code, but of what could not be loaded here."""
        if isinstance(error, NameError) and error.name in self.lacking:
            return f"it needs {error.name}: {self.lacking[error.name]}"
        return describe(error) if isinstance(error, ImportError) else None

    def is_stub(self, name: str) -> bool:
        """Has its last definition, or a helper's, a place that is still to be filled in?"""
        needed = self._needed_by({name})
        last = {defined: s.tree for s in needed for defined in s.defines}
        return any(map(has_gap, last.values()))

    def node(self, **fields: object) -> Any:
        """One of the solution's own Nodes, whatever its constructor asks for."""
        make = eval("Node", self.names)  # a NameError, if its class could not be loaded
        parameters = inspect.signature(make).parameters.values()
        named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
        given = {p.name: fields.get(p.name) for p in named if p.default is p.empty}
        node = make(**given)
        for name, value in fields.items():
            setattr(node, name, value)
        return node


def describe(error: BaseException) -> str:
    """An exception, and the last line of the solution that it passed through."""
    lines = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    own = [(file, line) for file, line in lines if file.startswith(OWN)]
    where = place(*own[-1]) if own else "the call"
    return f"{where} raised {type(error).__name__}: {str(error)[:200]}".removesuffix(": ")
