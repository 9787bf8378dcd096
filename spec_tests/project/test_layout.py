"""Imports point one way, towards `spec`, and nothing heavy loads unasked."""

import ast
import subprocess
import sys

import pytest

from helpers import ROOT

pytestmark = pytest.mark.slow
SOURCE = ROOT / "reference"
# A module may import from its own layer and from those before it.
LAYERS = [
    *(
        "exact",
        "core",
        "spec",
        "model",
        "fast",
        "judge",
        "diagnosis",
        "formats",
        "show",
        "conformance",
        "grading",
        "adapters",
        "api",
    ),
    *("plot", "__init__", "cli", "__main__"),
]


def imports(path):
    """The absolute name of everything that a file imports, wherever in it."""
    package = path.relative_to(SOURCE).parent.parts
    tree = ast.parse(path.read_text("utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*package[: len(package) + 1 - node.level]] if node.level else []
            base += node.module.split(".") if node.module else []
            yield from ([*base, alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_earlier_layers(layer):
    paths = [*SOURCE.glob(f"treeoracle/{layer}/**/*.py"), *SOURCE.glob(f"treeoracle/{layer}.py")]
    assert paths
    outside = {"numpy", *sys.stdlib_module_names}
    outside |= {
        "plot": {"matplotlib"},
        "conformance": {"hypothesis"},
    }.get(layer, set())
    for path in paths:
        for top, *rest in imports(path):
            if top == "treeoracle":
                assert rest[0] in [*LAYERS[: LAYERS.index(layer) + 1], "__version__"], (path, rest)
            else:
                assert top in outside, (path, top)


def test_nothing_is_built_on_the_core():
    """So no later need can add to it, and `spec` is held to it as to an independent witness.

    The grader only lends its functions to a solution that lacks them.
    """
    for path in SOURCE.rglob("*.py"):
        if path.parent.name not in ("core", "grading"):
            assert ["treeoracle", "core"] not in [name[:2] for name in imports(path)], path


def test_every_module_is_in_a_layer():
    names = {path.relative_to(SOURCE).parts[1].removesuffix(".py") for path in SOURCE.rglob("*.py")}
    assert names == set(LAYERS)


def test_the_command_line_loads_no_package_but_numpy():
    code = "import sys; before = {*sys.modules}; import treeoracle.cli.main"
    code += "; print(*{*sys.modules} - before)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    packages = {name.partition(".")[0] for name in loaded.stdout.split() if name[0] != "_"}
    assert packages - sys.stdlib_module_names - {"cython_runtime"} == {"numpy", "treeoracle"}
