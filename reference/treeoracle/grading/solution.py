"""A solution's definitions, loaded without the statements that load data, train or plot."""

import ast
import inspect
import re
import sys
import traceback
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..spec.node import Node
from .grades import PARTS
from .source import OWN, Statement, calls, has_gap, names_in, place, read_source

# A statement is left out if it makes a call with such a name, or into such a package.
WORK = re.compile(
    r"_*(load|read|fetch|download|open|input|genfromtxt|from(file|regex)|url|system|Popen|run"
    r"|train|fit|predict|plot|show|save|sleep|exit|make_de\w+_node"
    r"|(rand|randn|randint|random|integers|choice|permutation|uniform|\w*normal)$)"
)
WORK_PACKAGES = re.compile(r"datasets|matplotlib|pylab|seaborn|plotly|requests")

WANTED = {name.partition(".")[0] for name in PARTS}
DEFINES_A_PART = re.compile(rf"(def|class) +({'|'.join(WANTED)})\b")
NOT_THEIRS = re.compile(r"(^|/)(\.|__MACOSX|site-packages)")  # checkpoints, environments


class Unreadable(Exception):
    """A call ended, but did not leave what the exercise asks for."""


class Bunch(dict[str, object]):
    """A data set as scikit-learn hands it out."""

    __getattr__ = dict.get


class Solution:
    """A submission. It is also the finder and loader through which its files import each other."""

    def __init__(self, path: Path) -> None:
        self.modules: list[Module] = []
        self.lacking: dict[str, str] = {}  # why a name may be missing
        self.titles: dict[Path, str] = {}  # of the files in a folder
        for file in sorted([*path.glob("**/*.py"), *path.glob("**/*.ipynb")]):
            if file.is_file() and not NOT_THEIRS.search(name := file.relative_to(path).as_posix()):
                self.titles[file] = f"{name}, "
        sys.path[:0] = {str(file.parent) for file in self.titles or [path]}
        sys.path.append(str(path.parent))  # a folder may be a package
        sys.meta_path.insert(0, self)
        for file in self.titles if path.is_dir() else [path]:
            if file == path or DEFINES_A_PART.search(file.read_text("latin-1")):
                module = sys.modules["solution"] = ModuleType("solution")  # for dataclasses
                module.__file__ = str(file)
                module.__package__ = ".".join(file.parent.relative_to(path.parent).parts)
                self.modules.append(Module(self, vars(module), is_imported=False))

    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        """Take over the import of a file in the folder."""
        spec = PathFinder.find_spec(name, path)
        if spec is None or Path(spec.origin or "") not in self.titles:
            return None
        spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """A plain one will do."""

    def exec_module(self, module: ModuleType) -> None:
        """Any of its names may be wanted, but its work is left out too."""
        self.modules.append(Module(self, vars(module), is_imported=True))

    def home(self, part: str) -> "Module | None":
        """The file that has this function, class or method, if any.

        Of several it is the last that defines it and, unlike a template, leaves no gap in it.
        """
        name, _, method = part.partition(".")
        having = [module for module in self.modules if callable(module.names.get(name))]
        having.sort(key=lambda module: (module.defines(name), not module.is_stub(name)))
        return (
            having[-1] if having and hasattr(having[-1].names[name], method or "__call__") else None
        )

    def missing(self, error: BaseException | None) -> str:
        """Why the error is no fault of the code, but of what could not be loaded here."""
        if isinstance(error, NameError) and error.name in self.lacking:
            return f"it needs {error.name}: {self.lacking[error.name]}"
        return describe(error) if isinstance(error, ImportError) else ""


class Module:
    """One file of a solution. Only what the wanted names need is run."""

    def __init__(self, solution: Solution, names: dict[str, Any], is_imported: bool) -> None:
        self.solution = solution
        self.names = names  # its globals
        path = Path(names["__file__"])
        self.statements, broken = read_source(path, solution.titles.get(path, ""))
        solution.lacking |= broken
        wanted = WANTED.union(["Node", "*"], *(s.defines for s in self.statements if is_imported))
        self.needed = self._needed_by(wanted)
        self.left_out = [s for s in self.needed if self._does_work(s.tree)]
        # The variables that would hold the whole data set, had everything run.
        stored = (names_in(s.code, "STORE_GLOBAL") for s in self.needed)
        self.unset = set[str]().union(*stored, *(s.defines for s in self.left_out))
        self.load(Node(np.zeros((1, 1))))

    def _needed_by(self, names: set[str]) -> list[Statement]:
        """The statements that define these names, and whatever those read, in their order."""
        needed = [s for s in self.statements if s.defines & names]
        more = names.union(*(s.reads for s in needed if not self._does_work(s.tree)))
        return needed if more == names else self._needed_by(more)

    def _does_work(self, tree: ast.stmt) -> bool:
        """Does it load, train or plot, by itself or through the file's own functions?"""
        if isinstance(tree, ast.FunctionDef | ast.ClassDef):
            return False
        pending = list(calls(tree))
        followed: set[str] = set()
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

    def load(self, node: Node, own_rows: bool = False) -> None:
        """Run the definitions. In place of the data set that is not loaded, they get the node's
        `own_rows`, or those and a row of each of ten classes.
        """
        labels = np.zeros(len(node.data), int) if node.labels is None else node.labels.astype(int)
        more = np.arange(0 if own_rows else 10)
        data = np.vstack([node.data, node.data[more % len(labels)] + 0.25])
        labels = np.append(labels, more)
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
                self.solution.lacking |= dict.fromkeys(statement.defines, why)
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
            why = self.solution.missing(error) or describe(error)
            self.solution.lacking |= dict.fromkeys(statement.defines, why)
            if isinstance(statement.tree, ast.FunctionDef | ast.ClassDef):
                self.names.pop(statement.tree.name, None)  # a draft must not be graded for it

    def defines(self, name: str) -> bool:
        """By `def` or `class`, and not by an import."""
        return any(getattr(s.tree, "name", None) == name for s in self.statements)

    def is_stub(self, name: str) -> bool:
        """Has its last definition, or a helper's, a place that is still to be filled in?"""
        needed = self._needed_by({name.partition(".")[0]})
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
            if value is not None:
                setattr(node, name, value)
        return node


def describe(error: BaseException) -> str:
    """An exception, and the last line of the solution that it passed through."""
    if isinstance(error, Unreadable):
        return str(error)
    lines = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    own = [(file, line) for file, line in lines if file.startswith(OWN)]
    where = place(*own[-1]) if own else "the call"
    return f"{where} raised {type(error).__name__}: {str(error)[:200]}".removesuffix(": ")
