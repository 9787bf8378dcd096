"""The one tree ensemble in an ONNX graph, if the rows reach it unchanged."""

import importlib
import os
from dataclasses import dataclass

from ...formats.files import read_bytes
from ...model.errors import InputError, brief
from ..export import Foreign, Unsupported, refuse

onnx = importlib.import_module("onnx")
protobuf = importlib.import_module("google.protobuf.message")

ENSEMBLES = ("TreeEnsembleClassifier", "TreeEnsembleRegressor", "TreeEnsemble")


@dataclass(frozen=True)
class Graph:
    operator: str
    attributes: dict[str, Foreign]  # one that is `_as_tensor` goes by its plain name
    casts_to_float32: bool
    maker: str  # the names that its converter left in it

    @property
    def classes(self) -> tuple[int | str, ...] | None:
        words = self.attributes.get("classlabels_strings", ())
        numbers = self.attributes.get("classlabels_int64s", ())
        return (*(word.decode(errors="replace") for word in words), *numbers) or None

    @property
    def is_transformed(self) -> bool:
        """The newer operator numbers its post-transforms."""
        return self.attributes.get("post_transform", 0) not in (0, b"NONE")


def load(model: Foreign) -> Foreign:
    """A ModelProto, or its path. No file of external data is ever opened."""
    if isinstance(model, str | os.PathLike):
        try:
            model = onnx.load_model_from_string(read_bytes(model))
        except protobuf.DecodeError:
            raise InputError(f"{model} is not a whole ONNX model") from None
    if not isinstance(model, onnx.ModelProto):
        raise InputError(f"cannot use ONNX's {type(model).__name__}: pass the whole ModelProto")
    helper = onnx.external_data_helper
    if any(map(helper.uses_external_data, helper._get_all_tensors(model))):
        raise InputError("the graph keeps a tensor in an external file; save it as one file")
    return model


def read_graph(model: Foreign) -> Graph:
    nodes = model.graph.node
    found = [node for node in nodes if node.op_type in ENSEMBLES]
    if len(found) != 1:
        kinds = brief(sorted({node.op_type for node in nodes}))
        raise Unsupported(f"cannot judge a graph with {len(found)} tree ensembles; it has {kinds}")
    [ensemble] = found
    makers = {name: node for node in nodes for name in node.output}
    node = ensemble
    casts = set()
    while node := makers.pop(node.input[0], None):
        casts |= {own.i for own in node.attribute if own.name == "to"}
        is_harmless = casts <= {onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE}
        reason = (
            f"a graph that transforms its input by {brief(node.op_type)}; export the trees alone"
        )
        refuse({reason: not is_harmless or node.op_type not in ("Identity", "Cast")})
    refuse({"a graph with several inputs": len(model.graph.input) > 1})
    attributes = {own.name.removesuffix("_as_tensor"): _value(own) for own in ensemble.attribute}
    maker = f"{model.producer_name} {model.graph.name} {ensemble.name}".lower()
    return Graph(ensemble.op_type, attributes, onnx.TensorProto.FLOAT in casts, maker)


def _value(attribute: Foreign) -> Foreign:
    value = onnx.helper.get_attribute_value(attribute)
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value).ravel().tolist()
    return value
