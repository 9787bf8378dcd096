"""Reading and writing files, with errors that name the file and the cause."""

import json
import os
import tempfile
from pathlib import Path

from ..model.errors import InputError, brief, located
from .limits import check_size

FilePath = str | os.PathLike[str]


def read_text(path: FilePath, encoding: str = "utf-8", advice: str = "save it as UTF-8") -> str:
    try:
        check_size(path, Path(path).stat().st_size, "bytes")
        with Path(path).open(encoding=encoding) as file:
            parts, size = [], 0
            while part := file.read(2**24):  # a pipe has no size, and may have no end
                check_size(path, size := size + len(part), "bytes")
                parts.append(part)
        return "".join(parts).removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding} text ({error}); {advice}") from None
    except LookupError:
        raise InputError(f"unknown encoding {brief(encoding)}") from None


def read_bytes(path: FilePath) -> bytes:
    try:
        check_size(path, Path(path).stat().st_size, "bytes")
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def parse_json(text: str) -> object:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError(f"a key appears twice among {brief([key for key, _ in pairs])}")
    return mapping


def read_json(path: FilePath) -> object:
    text = read_text(path)
    with located(path):
        return parse_json(text)


def json_lines(value: object, indent: str = "") -> str:
    """JSON with a line for each key, node or row, so that it reads and diffs well."""
    inner = indent + " "
    if isinstance(value, dict) and (not indent or any(map(_is_list_of_items, value.values()))):
        lines = [f"{_encode(key)}: {json_lines(item, inner)}" for key, item in value.items()]
        return f"{{\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and _is_list_of_items(value):
        trees = isinstance(value[0], dict) and "nodes" in value[0]
        lines = [json_lines(item, inner) for item in value] if trees else list(map(_encode, value))
        return f"[\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}]"
    return _encode(value)


def _is_list_of_items(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict | list)


_encode = json.JSONEncoder(allow_nan=False).encode


def check_writable(path: FilePath) -> None:
    """Fail now, before long work, if `write_file` would fail after it."""
    if os.path.isdir(path) or not os.path.basename(path):
        raise InputError(f"cannot write {brief(os.fspath(path))}: it is a folder")
    try:
        if not _is_device(path):
            tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _is_device(path: FilePath) -> bool:
    """Such as a pipe or a terminal, which cannot be replaced."""
    return Path(path).exists() and not Path(path).is_file()


def write_file(path: FilePath, content: str | bytes) -> None:
    """Write beside the target and rename, so that a failed write leaves the old file whole."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if _is_device(path):
            Path(path).write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".treeoracle-{os.urandom(8).hex()}")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
