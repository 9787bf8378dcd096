"""Running a graph in onnxruntime. What its outputs mean is left to the runtime alone."""

import importlib
from dataclasses import replace

import numpy as np

from ...formats.columns import Cells
from ...model.conventions import Conventions
from ...model.errors import InputError
from ..comparing.sides import Outputs, Side
from ..export import Foreign, Unsupported
from .graph import Graph, load, read_graph
from .trees import Trees

TYPES = {"float": np.float32, "double": np.float64, "int64": np.int64, "int32": np.int32}
TYPES = {f"tensor({name})": dtype for name, dtype in TYPES.items()}


def graph_side(model: Foreign) -> Side:
    """With its trees, if they can be read."""
    side = running(model := load(model))
    try:
        graph = read_graph(model)
        return with_trees(side, graph, Trees(graph))
    except Unsupported:
        return side


def with_trees(side: Side, graph: Graph, trees: Trees) -> Side:
    categories = {j: (*sorted(own), None) for j, own in trees.members.items()}
    is_single = side.conventions.float32_inputs or graph.casts_to_float32
    return replace(
        side,
        members=trees.read({j: (*own, "any other") for j, own in categories.items()}),
        conventions=replace(side.conventions, less_than=trees.less_than, float32_inputs=is_single),
        categories=categories,
        classes=graph.classes,
        link="logistic" if graph.is_transformed else "identity",
    )


def running(model: Foreign) -> Side:
    """A side without trees. Several inputs take the columns in turn."""
    try:
        runtime = importlib.import_module("onnxruntime")
    except ImportError:
        raise InputError("onnxruntime is not installed; install treeoracle[onnx]") from None
    settings = runtime.SessionOptions()
    settings.log_severity_level = 4  # its errors are raised, and its warnings are of no use here
    try:
        session = runtime.InferenceSession(
            model.SerializeToString(), settings, ["CPUExecutionProvider"]
        )
    except Exception as error:  # its errors have no common class
        raise InputError(f"onnxruntime cannot load the graph: {error}") from None
    inputs = session.get_inputs()
    for own in inputs:
        if own.type not in TYPES or len(own.shape) != 2:
            raise InputError(
                f"the graph takes a {own.type} of shape {own.shape}, not rows of numbers"
            )
    widths = [own.shape[1] for own in inputs]

    def run(rows: Cells) -> list[Foreign]:
        parts = np.split(rows, np.cumsum(widths[:-1], dtype=int), axis=1)
        pairs = zip(inputs, parts, strict=True)
        return list(session.run(None, {own.name: x.astype(TYPES[own.type]) for own, x in pairs}))

    def predict(rows: Cells) -> Outputs:
        parts = np.split(rows, len(rows) if inputs[0].shape[0] == 1 else 1)
        return _outputs([np.concatenate(own) for own in zip(*map(run, parts), strict=True)])

    types = {TYPES[own.type] for own in inputs}
    is_whole = not types <= {np.float32, np.float64}
    return Side(
        predict,
        conventions=Conventions(float32_inputs=types != {np.float64}, float32_scores=True),
        takes_missing=not is_whole,
        takes_fractions=not is_whole,
        n_features=sum(widths) if all(isinstance(own, int) for own in widths) else None,
    )


def _outputs(results: list[Cells]) -> Outputs:
    """Told apart by their types: floats are numbers, and so are maps from the classes to floats."""
    numbers: list[Cells] = []
    labels: list[Cells] = []
    classes = None
    for result in results:
        if isinstance(first := result.flat[0], dict):
            classes = [*first]
            numbers.append(np.array([[own[label] for label in classes] for own in result]))
        else:
            (numbers if result.dtype.kind == "f" else labels).append(result)
    if not numbers or len(labels) > 1 or (labels and labels[0].size != len(numbers[0])):
        raise InputError("the graph must give numbers for each row, and at most one label")
    return Outputs(np.column_stack(numbers), labels[0].ravel() if labels else None, classes)
