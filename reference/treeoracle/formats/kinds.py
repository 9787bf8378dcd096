"""What a file is, by its first bytes, so that one of another kind is refused as that."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ..model.errors import InputError
from .files import FilePath

HEAD = 4096  # bytes
IN_PYTHON = "pass the model itself to treeoracle.check in Python"
OTHER_KINDS = [
    (
        rb"\s*<[\s\S]*<(\w+:)?PMML\b|<PMML\b",
        f"PMML, which is not read; export ONNX, or {IN_PYTHON}",
    ),
    (
        rb"\x80[\x02-\x05]|c(copy_reg|sklearn)\S*\n",
        "a pickle, which is never opened, since it can run code; if you trust it, load it yourself "
        f"and {IN_PYTHON}",
    ),
    (
        rb'\s*\{\s*"name"\s*:\s*"tree",\s*"version"',
        "a dump of a LightGBM model; pass what `save_model` writes",
    ),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF[\s\S]{4}WEBP|%PDF|\s*(<[?!][^>]*>\s*)*<svg",
        "a picture; pass the tree's own file, such as `treeoracle grow -o` writes",
    ),
    (
        rb"PK\x03\x04|\x1f\x8b|\x78[\x01\x5e\x9c\xda][ -~]{0,8}[^ -~\t\r\n]|BZh\d1AY|\xfd7zXZ",
        "an archive or a compressed file, such as joblib writes; unpack it, or load it yourself "
        f"and {IN_PYTHON}",
    ),
    (
        rb"(?!(?:\xef\xbb\xbf)?\s*[{\[<])(?=[^\n\0]*?([,;\t]))[^\n\0]*\n[^\n]*\1",
        "a table, and no model; the table goes first in `check`, and last in `predict`",
    ),
]
# The files that an adapter reads, by the package that it needs.
ADAPTED = {
    "onnx": (rb"\x08[\x01-\x7f][\x12\x1a\x22\x28\x32\x3a]", "an ONNX model"),  # its version field
    "xgboost": (rb'\s*\{\s*"learner"\s*:|\{L\x00{7}\x07learner|binf', "an XGBoost model"),
    "lightgbm": (rb"tree\r?\nversion=", "a LightGBM model"),
}


def _head(path: FilePath) -> bytes:
    """Nothing of a pipe, which can be read only once. Whoever reads the rest reports errors."""
    if os.path.isfile(path):
        with suppress(OSError), Path(path).open("rb") as file:
            return file.read(HEAD)
    return b""


def package_of_file(path: FilePath) -> str | None:
    """The package whose adapter reads it, if any."""
    head = _head(path)
    return next((name for name, (pattern, _) in ADAPTED.items() if re.match(pattern, head)), None)


def is_onnx(path: FilePath) -> bool:
    return package_of_file(path) == "onnx"


def refuse_other_kinds(path: FilePath) -> None:
    """Where a tree file is due."""
    if os.path.isfile(os.path.join(path, "data_spec.pb")):
        raise InputError(f"{path} is a YDF model; load it with ydf.load_model and {IN_PYTHON}")
    if package := package_of_file(path):
        raise InputError(f"{path} is {ADAPTED[package][1]}, which only `check` reads")
    head = _head(path)
    for pattern, kind in OTHER_KINDS:
        if re.match(pattern, head):
            raise InputError(f"{path} is {kind}")
