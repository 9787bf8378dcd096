"""Cases: the golden ones, and those that the fuzzer saves."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ..errors import InputError, brief
from ..fast.forests import plots
from ..formats.files import FilePath, located, read_json
from ..inputs.dataset import read_dataset
from ..inputs.recipe import read_recipe, whole

CASE_FORMAT = "treeoracle-case/1"
VECTOR_FORMAT = "treeoracle-vector/1"
MOST_REPEATS = 10_000_000


@dataclass(frozen=True, repr=False)
class Case:
    id: str
    rules: tuple[str, ...]
    catches: str  # the mistake that it is there to catch
    input: Mapping[str, Any]
    expected: Mapping[str, Any]
    file: str | None = None  # of a case from outside the suite

    def __repr__(self) -> str:
        return self.id

    @property
    def topic(self) -> str:
        return self.id.partition("/")[0]

    @property
    def request(self) -> dict[str, Any]:
        """The object that a build is sent. It is made afresh, so a build may change it."""
        request = {"format": CASE_FORMAT, "id": self.id, **self.input}
        if repeat := request.pop("repeat", None):
            for key in {"data", "labels"} & request.keys():
                rows = zip(request[key], repeat, strict=False)
                request[key] = [row for row, times in rows for _ in range(times)]
        return {key: _copy(value) for key, value in request.items()}


def _copy(value: Any) -> Any:
    if isinstance(value, list):
        return [list(item) if isinstance(item, list) else item for item in value]
    return {key: _copy(item) for key, item in value.items()} if isinstance(value, dict) else value


def options_of(request: Mapping[str, Any]) -> dict[str, Any]:
    """The options of a case as a tree file states them, `nominal` among them."""
    options = request.get("options") or {}
    if not isinstance(options, dict):
        raise InputError(f"options must be an object, not {brief(options)}")
    return options | ({"nominal": request["nominal"]} if "nominal" in request else {})


def golden_folder() -> Path:
    """Inside the package once it is installed, and at the top of a checkout."""
    package = Path(__file__).parent.parent
    return package / "golden" if (package / "golden").is_dir() else package.parents[1] / "golden"


def golden_ids() -> list[str]:
    files = read_json(golden_folder() / "manifest.json")["files"]
    paths = [file["path"] for file in files if file["path"].startswith("cases/")]
    return [path.removeprefix("cases/").removesuffix(".json") for path in paths]


def golden_cases(*patterns: str) -> list[Case]:
    """The cases with these topics or ids, in which * matches anything; by default, all."""
    ids = golden_ids()
    chosen = set() if patterns else set(ids)
    for pattern in patterns:
        matches = {i for i in ids if fnmatchcase(i, pattern) or i.startswith(f"{pattern}/")}
        if not matches:
            topics = ", ".join(dict.fromkeys(i.partition("/")[0] for i in ids))
            raise InputError(f"no golden case matches {brief(pattern)}; the topics are {topics}")
        chosen |= matches
    return [_case(read_json(golden_folder() / "cases" / f"{i}.json")) for i in ids if i in chosen]


def _case(vector: Mapping[str, Any], file: str | None = None) -> Case:
    about = tuple(vector.get("rules") or ()), str(vector.get("catches", ""))
    return Case(vector["id"], *about, vector["input"], vector.get("expected") or {}, file)


def load_case(path: FilePath) -> Case:
    """A case from a user's file, which is checked so that its faults are not the build's."""
    vector = read_json(path)
    with located(path):
        if isinstance(vector, dict) and vector.get("format") == CASE_FORMAT:
            body = {key: value for key, value in vector.items() if key not in ("format", "id")}
            vector = {"format": VECTOR_FORMAT, "id": vector.get("id"), "input": body}
        if not isinstance(vector, dict) or vector.get("format") != VECTOR_FORMAT:
            raise InputError(f"its format is neither {CASE_FORMAT} nor {VECTOR_FORMAT}")
        defaults: dict[str, Any] = {"rules": [], "expected": {}} | vector
        for key, kind in ("id", str), ("input", dict), ("rules", list), ("expected", dict):
            if not isinstance(defaults.get(key), kind):
                raise InputError(f"{key} is missing, or is not a {kind.__name__}")
        if (repeat := vector["input"].get("repeat")) is not None:
            lists = [repeat, vector["input"].get("data"), vector["input"].get("labels", [])]
            if not all(isinstance(items, list) for items in lists):
                raise InputError("repeat, data and labels must be lists")
            whole("the sum of repeat", sum(whole("repeat", n, 1) for n in repeat), 1, MOST_REPEATS)
        case = _case(vector, str(path))
        if "rejected" not in case.expected:
            request = case.request
            data, labels, weights = map(request.get, ("data", "labels", "weights"))
            recipe = read_recipe(options_of(request))
            deque(plots(read_dataset(data, labels, weights, recipe), recipe), maxlen=0)
    return case
