"""Reading and writing files, with errors that name the file and the cause."""

import json
import os
from pathlib import Path

from ..model.errors import InputError, brief, located

FilePath = str | os.PathLike[str]


def read_text(path: FilePath, encoding: str = "utf-8", advice: str = "save it as UTF-8") -> str:
    try:
        return Path(path).read_text(encoding).removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding} text ({error}); {advice}") from None
    except LookupError:
        raise InputError(f"unknown encoding {brief(encoding)}") from None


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


def write_file(path: FilePath, content: str | bytes) -> None:
    """Write beside the target and rename, so that a failed write leaves the old file whole."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe, a terminal
            Path(path).write_bytes(data)
            return
        target = Path(path).resolve()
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
