"""Reading and writing files, with errors that name the file and the cause."""

import io
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..model.errors import InputError, brief, located
from .limits import check_size

FilePath = str | os.PathLike[str]


@contextmanager
def _trying_to(verb: str, path: FilePath) -> Iterator[None]:
    """What the system refuses is the user's to mend, and no fault of ours."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {verb} {path}: {error.strerror}") from None


def read_bytes(path: FilePath) -> bytes:
    """It is read piece by piece, since a pipe has no size, and may have no end."""
    content = io.BytesIO()
    with _trying_to("read", path), Path(path).open("rb") as file:
        check_size(path, Path(path).stat().st_size, "bytes")
        while content.write(file.read(2**24)):
            check_size(path, content.tell(), "bytes")
    return content.getvalue()


def read_text(path: FilePath, encoding: str = "utf-8", advice: str = "save it as UTF-8") -> str:
    """Without a byte-order mark, and with every kind of line ending as a line feed."""
    try:
        text = io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding).read()
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding} text ({error}); {advice}") from None
    except LookupError:
        raise InputError(f"unknown encoding {brief(encoding)}") from None
    return text.removeprefix("\ufeff")


def parse_json(text: str) -> object:
    """As `json.loads`, but a key may not come twice."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Parsers differ on which of two values counts, so neither may."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError(f"a key appears twice among {brief([key for key, _ in pairs])}")
    return mapping


def read_json(path: FilePath) -> object:
    """The contents of a JSON file, of which nothing is known yet."""
    text = read_text(path)
    with located(path):
        return parse_json(text)


def json_lines(value: object, indent: str = "") -> str:
    """JSON with a line for each key, node or row, so that it reads and diffs well."""
    inner = indent + " "
    if isinstance(value, dict) and (not indent or any(map(_is_list_of_items, value.values()))):
        brackets = "{}"
        lines = [f"{_encode(key)}: {json_lines(item, inner)}" for key, item in value.items()]
    elif isinstance(value, list) and _is_list_of_items(value):
        brackets = "[]"
        are_trees = isinstance(value[0], dict) and "nodes" in value[0]
        lines = [json_lines(item, inner) if are_trees else _encode(item) for item in value]
    else:
        return _encode(value)
    body = f",\n{inner}".join(lines)
    return f"{brackets[0]}\n{inner}{body}\n{indent}{brackets[1]}"


def _is_list_of_items(value: object) -> bool:
    """Does it hold objects or lists, which get a line each?"""
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict | list)


_encode = json.JSONEncoder(allow_nan=False).encode


def check_writable(path: FilePath) -> None:
    """Fail now, before long work, if `write_file` would fail after it."""
    if os.path.isdir(path) or not os.path.basename(path):
        raise InputError(f"cannot write {brief(os.fspath(path))}: it is a folder")
    with _trying_to("write", path):
        if not _is_device(path):
            tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()


def _is_device(path: FilePath) -> bool:
    """Such as a pipe or a terminal, which cannot be replaced."""
    return Path(path).exists() and not Path(path).is_file()


def write_file(path: FilePath, content: str | bytes) -> None:
    """Write beside the target and rename, so that a failed write leaves the old file whole."""
    data = content.encode() if isinstance(content, str) else content
    with _trying_to("write", path):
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
