"""Cases: the golden ones, and those that the fuzzer saves."""

import json
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from ..fast.draws import bootstrap
from ..fast.grow import grow_model
from ..formats.files import FilePath, read_json
from ..formats.values import json_object, whole
from ..model.errors import InputError, brief, located
from ..model.samples import draw_sample
from ..spec.boosting.ensemble import Boosting
from .protocol import CASE_FORMAT, read_request

VECTOR_FORMAT = "treeoracle-vector/1"
MOST_REPEATS = 10_000_000

CaseJson = dict[str, Any]  # on its way out to a build, which may be anyone's


@dataclass(frozen=True, repr=False)
class Case:
    id: str
    rules: tuple[str, ...]
    catches: str  # the mistake that it is there to catch
    input: CaseJson
    expected: CaseJson
    file: str | None = None  # of a case from outside the suite

    def __repr__(self) -> str:
        return self.id

    @property
    def topic(self) -> str:
        return self.id.partition("/")[0]

    @property
    def is_invalid(self) -> bool:
        return "rejected" in self.expected

    @property
    def request(self) -> CaseJson:
        """The object that a build is sent. It is made afresh, so a build may change it."""
        request: CaseJson = json.loads(json.dumps(self.shared_request))
        return request

    @property
    def shared_request(self) -> CaseJson:
        """The same without the copying, for a reader that changes nothing."""
        request: CaseJson = {"format": CASE_FORMAT, "id": self.id, **self.input}
        if repeat := request.pop("repeat", None):
            for key in {"data", "labels", "targets"} & request.keys():
                rows = zip(request[key], repeat, strict=False)
                request[key] = [row for row, times in rows for _ in range(times)]
        return request


def golden_folder() -> Path:
    """Inside the package once it is installed, and at the top of a checkout."""
    package = Path(__file__).parent.parent
    return package / "golden" if (package / "golden").is_dir() else package.parents[1] / "golden"


@cache
def golden_ids() -> tuple[str, ...]:
    files = json.loads((golden_folder() / "manifest.json").read_bytes())["files"]
    paths = [file["path"] for file in files if file["path"].startswith("cases/")]
    return tuple(path.removeprefix("cases/").removesuffix(".json") for path in paths)


def golden_topics() -> str:
    return ", ".join(dict.fromkeys(i.partition("/")[0] for i in golden_ids()))


def matching_ids(pattern: str) -> list[str]:
    return [i for i in golden_ids() if fnmatchcase(i, pattern) or i.startswith(f"{pattern}/")]


def golden_cases(*patterns: str) -> list[Case]:
    """The cases with these topics or ids, in which * matches anything; by default, all."""
    ids = golden_ids()
    chosen = set() if patterns else set(ids)
    for pattern in patterns:
        if not (matches := matching_ids(pattern)):
            topics = golden_topics()
            raise InputError(f"no golden case matches {brief(pattern)}; the topics are {topics}")
        chosen.update(matches)
    folder = golden_folder() / "cases"
    return [_case(json.loads((folder / f"{i}.json").read_bytes())) for i in ids if i in chosen]


def _case(document: object, file: str | None = None) -> Case:
    vector = json_object("a case", document)
    if vector.get("format") == CASE_FORMAT:
        body = {key: value for key, value in vector.items() if key not in ("format", "id")}
        vector = {"id": vector.get("id"), "input": body}
    elif vector.get("format") != VECTOR_FORMAT:
        raise InputError(f"its format is neither {CASE_FORMAT} nor {VECTOR_FORMAT}")
    name = vector.get("id")
    rules = vector.get("rules", [])
    if not isinstance(name, str) or not isinstance(rules, list):
        raise InputError("id must be text, and rules a list")
    given, expected = (vector.get(key, {}) for key in ("input", "expected"))
    if not isinstance(given, dict) or not isinstance(expected, dict):
        raise InputError("input and expected must be objects")
    if (repeat := given.get("repeat")) is not None:
        repeated = given.get("data"), given.get("labels", []), given.get("targets", [])
        if not all(isinstance(x, list) for x in (repeat, *repeated)):
            raise InputError("repeat, data, labels and targets must be lists")
        whole("the sum of repeat", sum(whole("repeat", n, 1) for n in repeat), 1, MOST_REPEATS)
    return Case(name, tuple(rules), str(vector.get("catches", "")), given, expected, file)


def as_vector(case: Case) -> CaseJson:
    """The file from which `load_case` reads a valid case back."""
    about = {"id": case.id, "rules": list(case.rules), "catches": case.catches}
    return {"format": VECTOR_FORMAT, **about, "input": case.input}


def load_case(path: FilePath) -> Case:
    """A case from a user's file, which is checked so that its faults are not the build's."""
    document = read_json(path)
    with located(path):
        case = _case(document, str(path))
        if not case.is_invalid:
            check_valid(case)
    return case


def check_valid(case: Case) -> None:
    rows = case.input.get("data")
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        raise InputError("data must be a list of rows, each a list of numbers")
    request = read_request(case.shared_request)
    if isinstance(request.options.ensemble, Boosting):
        grow_model(request.dataset, request.options)  # only that shows whether it overflows
    for t in range(request.options.ensemble.size(request.dataset.schema.n_classes)):
        draw_sample(request.dataset, request.options, t, (), bootstrap)
