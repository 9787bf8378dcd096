"""The one tree ensemble in an ONNX graph, if the nodes round it change no number."""

import importlib
from dataclasses import dataclass

from ...formats.files import FilePath, read_bytes
from ...model.errors import InputError, brief
from ..export import Foreign, Unsupported, refuse

onnx = importlib.import_module("onnx")
protobuf = importlib.import_module("google.protobuf.message")

ENSEMBLES = ("TreeEnsembleClassifier", "TreeEnsembleRegressor", "TreeEnsemble")
PASS_ON = ("Identity", "Cast")
REARRANGE = ("ZipMap", "Reshape", "Flatten", "Squeeze")
PICK_LABELS = ("ArgMax", "LabelEncoder", "GatherND", "Gather", "ArrayFeatureExtractor")
FLOATS = ("FLOAT", "DOUBLE")


@dataclass(frozen=True)
class Graph:
    operator: str
    attributes: dict[str, Foreign]  # one that is `_as_tensor` goes by its plain name
    compares_doubles: bool  # or else the rows are rounded to float32 on their way
    n_features: int | None
    maker: str  # the names that its converter left in it
    unchecked: tuple[str, ...]


def load(path: FilePath) -> Foreign:
    """From its bytes, so that no file of external data is ever opened."""
    try:
        return onnx.load_model_from_string(read_bytes(path))
    except protobuf.DecodeError:
        raise InputError(f"{path} is not a whole ONNX model") from None


def read_graph(model: Foreign) -> Graph:
    if not isinstance(model, onnx.ModelProto):
        raise InputError(f"cannot judge ONNX's {type(model).__name__}: pass the whole ModelProto")
    nodes = list(model.graph.node)
    found = [node for node in nodes if node.op_type in ENSEMBLES and node.domain == "ai.onnx.ml"]
    if len(found) != 1:
        kinds = brief(sorted({node.op_type for node in nodes}))
        raise Unsupported(f"cannot judge a graph with {len(found)} tree ensembles; it has {kinds}")
    types, n_features = _way_in(model.graph, ensemble := found[0])
    attributes = {own.name.removesuffix("_as_tensor"): _value(own) for own in ensemble.attribute}
    maker = f"{model.producer_name} {model.graph.name} {ensemble.name}".lower()
    gaps = tuple(f"the labels that its {kind} gives" for kind in _way_out(model.graph, ensemble))
    return Graph(ensemble.op_type, attributes, types == {"DOUBLE"}, n_features, maker, gaps)


def _value(attribute: Foreign) -> Foreign:
    value = onnx.helper.get_attribute_value(attribute)
    if not isinstance(value, onnx.TensorProto):
        return value
    if onnx.external_data_helper.uses_external_data(value):
        raise Unsupported(f"cannot judge {brief(attribute.name)}, which is in an external file")
    return onnx.numpy_helper.to_array(value).ravel()


def _cast_type(node: Foreign) -> str:
    return str(onnx.TensorProto.DataType.Name(onnx.helper.get_node_attr_value(node, "to")))


def _way_in(graph: Foreign, ensemble: Foreign) -> tuple[set[str], int | None]:
    """The types that the rows pass through, and their number of columns."""
    makers = {name: node for node in graph.node for name in node.output}
    name, types = ensemble.input[0], set()
    while node := makers.pop(name, None):
        if node.op_type not in PASS_ON:
            raise Unsupported(
                f"cannot judge a graph that transforms its input by {brief(node.op_type)}: export "
                "the trees alone, and pass the rows as they get them"
            )
        if node.op_type == "Cast":
            types.add(to := _cast_type(node))
            refuse({f"a graph that casts its input to {to}": to not in FLOATS})
        name = node.input[0]
    tensors = [own.type.tensor_type for own in graph.input if own.name == name]
    refuse({"trees that do not read an input of the graph": not tensors})
    given = onnx.TensorProto.DataType.Name(tensors[0].elem_type)
    refuse({f"an input of type {given}": given not in (*FLOATS, "INT64", "INT32", "BOOL")})
    sizes = [size.dim_value or None for size in tensors[0].shape.dim]
    return types | {given} if given in FLOATS else types, sizes[-1] if sizes else None


def _way_out(graph: Foreign, ensemble: Foreign) -> list[str]:
    """The operators that turn its scores into labels. A graph lists its nodes in running order."""
    scores, labels, pickers = {ensemble.output[-1]}, set(ensemble.output[:-1]), []
    for node in graph.node:
        kind, reads_scores = node.op_type, not scores.isdisjoint(node.input)
        if not reads_scores and labels.isdisjoint(node.input):
            continue
        if kind == "ArgMax" or (kind in PICK_LABELS and not reads_scores):
            pickers.append(kind)
        elif kind == "Cast" and reads_scores:
            refuse({f"scores that are cast to {_cast_type(node)}": _cast_type(node) not in FLOATS})
        elif kind == "ZipMap":
            refuse({"a ZipMap with other labels than the trees'": _relabels(node, ensemble)})
        elif kind not in (*PASS_ON, *REARRANGE) and not _multiplies_by_one(graph, node):
            raise Unsupported(f"cannot judge a graph that changes its scores by {brief(kind)}")
        (scores if reads_scores and kind != "ArgMax" else labels).update(node.output)
    return pickers


def _relabels(zip_map: Foreign, ensemble: Foreign) -> bool:
    own, theirs = (
        [_value(a) for a in node.attribute if a.name.startswith("classlabels")]
        for node in (zip_map, ensemble)
    )
    return bool(theirs) and own != theirs


def _multiplies_by_one(graph: Foreign, node: Foreign) -> bool:
    """As onnxmltools does where LightGBM's probabilities get no ZipMap."""
    factors = [own for own in graph.initializer if own.name in node.input and node.op_type == "Mul"]
    return any([*own.float_data, *own.double_data] == [1] for own in factors)
