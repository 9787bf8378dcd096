"""The top-level statements of a solution, and what each reads, defines and calls."""

import __future__

import ast
import dis
import re
import textwrap
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import CodeType

from ..formats.files import read_bytes, read_json
from ..model.errors import InputError

OWN = "<solution>"  # starts the file name of a solution's code; its file and cell follow
MAGIC = re.compile(r"^([ \t]*)(%+\w|!(?!=)|\?|[\w.]+\?+$|\w+ *= *[!%]).*", re.MULTILINE)
NOT_PYTHON = re.compile(r"\s*%%(?!time\b|capture|prun|writefile)")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


@dataclass(frozen=True)
class Statement:
    """One at the top level of a file."""

    tree: ast.stmt
    code: CodeType
    reads: frozenset[str]  # global names, also in the bodies of its functions
    defines: frozenset[str]  # or changes, as in `Tree.predict = ...`

    @property
    def place(self) -> str:
        """Where it starts."""
        return place(self.code.co_filename, self.tree.lineno)


def place(filename: str, line: int | str | None) -> str:
    """As in "tree.ipynb, cell 3, line 2"."""
    return f"{filename.removeprefix(OWN)}line {line}"


def read_source(path: Path, title: str) -> tuple[list[Statement], dict[str, str]]:
    """The statements, and the syntax error of each definition that is in a broken cell or file.

    `title` starts each place in it. It is empty if the file is the whole submission.
    """
    statements: list[Statement] = []
    broken: dict[str, str] = {}
    for cell, text in _cells(path):
        filename = OWN + title + cell
        try:
            body = _flattened(_parse(textwrap.dedent(text)))
            statements += [_statement(tree, filename) for tree in body]
        except (SyntaxError, ValueError, RecursionError) as error:
            where = place(filename, getattr(error, "lineno", None) or 1)
            problem = f"{where} has a syntax error: {getattr(error, 'msg', error)}"
            if filename == OWN:
                raise InputError(problem) from None
            broken |= dict.fromkeys(re.findall(r"^(?:def|class) +(\w+)", text, re.M), problem)
    return statements, broken


def _cells(path: Path) -> list[tuple[str, str]]:
    """The name and the text of each cell of Python. A plain file is one cell, without a name."""
    if path.suffix.lower() != ".ipynb":
        try:
            return [("", decode_source(read_bytes(path)))]
        except (SyntaxError, UnicodeError) as error:
            raise InputError(f"cannot read {path.name}: {error}") from None
    notebook = read_json(path)
    try:
        cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]  # type: ignore[index]
        texts = ["".join(cell["source"]) for cell in cells]
    except (KeyError, TypeError):
        raise InputError(f"{path.name} is not a Jupyter notebook of format 4") from None
    return [(f"cell {i}, ", t) for i, t in enumerate(texts, 1) if not NOT_PYTHON.match(t)]


def _parse(text: str) -> list[ast.stmt]:
    """Magics and shell lines are looked for only in a text that is not Python as it stands."""
    try:
        return ast.parse(text).body
    except SyntaxError:
        return ast.parse(MAGIC.sub(r"\1pass", text)).body


def _flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """One import to a statement, so that a missing package does not take the others with it."""
    for tree in body:
        if isinstance(tree, ast.Import | ast.ImportFrom):
            for name in tree.names:
                single = copy(tree)
                single.names = [name]
                yield single
        elif isinstance(tree, ast.If) and "__name__" in ast.unparse(tree.test):
            yield from _flattened(tree.body)
        else:
            yield tree


def _statement(tree: ast.stmt, filename: str) -> Statement:
    # Annotations stay text, so that they need no imports.
    flags = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code = compile(ast.Module([tree], []), filename, "exec", flags)
    defines = {i.argval for i in dis.get_instructions(code) if i.opname == "STORE_NAME"}
    for target in tree.targets if isinstance(tree, ast.Assign) else ():
        if isinstance(target, ast.Attribute | ast.Subscript):
            defines.add(_words(target)[0])
    if isinstance(tree, ast.ImportFrom) and tree.names[0].name == "*":
        defines.add("*")
    return Statement(tree, code, names_in(code, "LOAD_NAME", "LOAD_GLOBAL"), frozenset(defines))


def names_in(code: CodeType, *operations: str) -> frozenset[str]:
    """The names that these byte code operations take, in the code and in all that it defines."""
    own = frozenset(i.argval for i in dis.get_instructions(code) if i.opname in operations)
    return own.union(*(names_in(c, *operations) for c in code.co_consts if isinstance(c, CodeType)))


def _words(tree: ast.AST) -> list[str]:
    return re.findall(r"\w+", ast.unparse(tree)) or [""]


def calls(tree: ast.AST) -> Iterator[list[str]]:
    """The dotted name of each call that is made as this runs, and not later by its functions."""
    if isinstance(tree, ast.Call):
        yield _words(tree.func)
    for child in ast.iter_child_nodes(tree):
        if not isinstance(child, FUNCTIONS):
            yield from calls(child)


def has_gap(tree: ast.AST) -> bool:
    """Is there a place to fill in: `...` as a value or at a block's end, or an empty function?

    A class, or a private or decorated function such as an abstract method, may be empty on purpose.
    """
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            continue
        blocks = [getattr(node, name, None) for name in ("body", "orelse")]
        ends = [block[-1] for block in blocks if isinstance(block, list) and block]
        values = [end.value for end in ends if isinstance(end, ast.Expr)]
        if isinstance(node, ast.Assign | ast.Return) and node.value:
            values += node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
        if any(isinstance(value, ast.Constant) and value.value is ... for value in values):
            return True
        if isinstance(node, ast.FunctionDef) and not (node.name[0] == "_" or node.decorator_list):
            work = node.body[ast.get_docstring(node) is not None :]
            if all(ast.unparse(line) in ("pass", "return", "return None") for line in work):
                return True
    return False
