"""What a build can do, as told by the small, ordinary cases that it answers."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache
from itertools import chain

from ..formats.options import BEYOND
from ..model.errors import InputError, brief
from ..spec.criteria import CRITERIA
from .cases import Case, CaseJson, golden_cases, golden_ids, golden_topics, matching_ids
from .protocol import MARKERS
from .replies import Outcome, Status

MOST_ROWS = 30
MOST_FEATURES = 4
MOST_CLASSES = 5
LARGEST_VALUE = 1000
LARGEST_SCORE = 4
BASIC = ("-numeric", "-nominal")  # how the names end of which a build needs one
# What suite 1.0 lacks, by the option that shows it. For boosting that is `loss`.
FEATURES = (*MARKERS, *BEYOND, "boosting")
LEAST = {"max_leaf_nodes": 1}  # of an option's values, where that is not 0
IMPLIED = {
    "real_weights": {"weights"},
    "generative": {"n_trees", "max_features", "bootstrap", "min_samples_split"},
    "n_trees": {"max_features", "bootstrap"},
}


def capability(case: Case) -> str | None:
    """The one thing that the case asks for, such as `gini-numeric` or `entropy-max_depth`.

    It is None for a case that is invalid, large or awkward, or that asks for several things.
    """
    table = case.input
    if case.is_invalid or not is_small(table) or not is_ordinary(table):
        return None
    asked = extras(table)
    name = plain_name(table)
    if not asked:
        return name
    if len(asked) > 1 or _columns(table) != ("nominal" if "nominal_splits" in asked else "numeric"):
        return None
    # The plus keeps `--require gini-*` to what a build for suite 1.0 can have.
    return _criterion(table) + ("+" if asked <= {*FEATURES} else "-") + asked.pop()


def plain_name(table: CaseJson) -> str | None:
    """The capability that the table would need without its options and weights."""
    y = table.get("labels") or table.get("targets") or (0, 1)
    weights = table.get("weights") if "labels" in table or "targets" in table else None
    n_labels = len({own for i, own in enumerate(y) if not weights or weights[i]})
    if n_labels < 2 or ("labels" in table and n_labels > MOST_CLASSES):
        return None
    is_multiclass = "labels" in table and n_labels > 2
    if _criterion(table) == "softmax":  # for two classes, many builds have only the logistic loss
        return f"softmax-{_columns(table)}" if is_multiclass else None
    return f"{_criterion(table)}-{_columns(table)}" + "-multiclass" * is_multiclass


def _criterion(table: CaseJson) -> str:
    """A booster goes by its loss."""
    options = table.get("options") or {}
    return options.get("loss") or options.get("criterion") or "gini"


def is_booster(table: CaseJson) -> bool:
    return "loss" in (table.get("options") or {})


def _columns(table: CaseJson) -> str:
    nominal = len(table.get("nominal") or ())
    return "numeric" if not nominal else "nominal" if nominal == len(table["data"][0]) else "mixed"


def features_of(table: CaseJson) -> list[str]:
    stated = {*(table.get("options") or {}), *["boosting"] * is_booster(table)}
    return [name for name in FEATURES if name in stated]


def demands(case: Case) -> str | None:
    """Words for all that a small, ordinary case needs, if it is plain or needs one of FEATURES."""
    table = case.input
    if case.is_invalid or not is_small(table) or not is_ordinary(table):
        return None
    if case.id.startswith("fuzz/") and _may_strain_a_booster(table):
        return None
    name = plain_name(table)
    asked = extras(table)
    options = table.get("options") or {}
    if name is None or not asked:
        return name
    if not features_of(table):
        return None
    # A learner may well lack an option's least value, rows without weight, or unsampled forests.
    least = {key for key in asked & {*options} if options[key] == LEAST.get(key, 0)}
    words = [f"{key} {options[key]}" if key in least else key for key in sorted(asked)]
    words += ["no bootstrap"] * (options.get("bootstrap") is False)
    words += ["weights of 0"] * (0 in (table.get("weights") or ()))
    return f"{name} with {', '.join(words)}"


def _may_strain_a_booster(table: CaseJson) -> bool:
    """Without l2, hessians can sink below a library's own limit. An empty column has no bins."""
    if not is_booster(table):
        return False
    is_empty = (all(x is None for x in column) for column in zip(*table["data"], strict=True))
    return ("labels" in table and table["options"].get("l2") == 0) or any(is_empty)


def is_small(table: CaseJson) -> bool:
    data = table["data"]
    return "repeat" not in table and len(data) <= MOST_ROWS and len(data[0]) <= MOST_FEATURES


def is_large(case: Case) -> bool:
    """Is it there to pass the sizes at which real code overflows or changes its path?"""
    return not is_small(case.input) if case.topic == "fuzz" else "large" in case.topic


def is_ordinary(table: CaseJson) -> bool:
    """Are all values, targets and weights quarters of modest size, which any format holds?

    A booster's probabilities must also keep clear of 0 and 1.
    """
    options = table.get("options") or {}
    base = options.get("base_scores") or [0]
    if max(map(abs, base)) > LARGEST_SCORE or (options.get("learning_rate") or 0) > 1:
        return False
    lists = *table["data"], table.get("targets") or (), table.get("weights") or ()
    return all(
        x is None or (isinstance(x, int | float) and abs(x) <= LARGEST_VALUE and x % 0.25 == 0)
        for x in chain(*lists)
    )


def extras(table: CaseJson) -> set[str]:
    """The options and weights that a table needs, without those that another one implies."""
    options = table.get("options") or {}
    asked = {*options, *({"weights"} & table.keys())} - {"criterion", "regression", "seed"}
    if options.get("min_samples_split") == 2:  # which is no limit
        asked.remove("min_samples_split")
    if is_booster(table):  # every one has rounds, a rate and a depth, but not every one has l2
        asked -= {"loss", "n_rounds", "learning_rate", "l2"}
        asked -= {"max_depth"} if options.get("max_depth") else set()
        asked |= set() if options.get("l2") == 0 else {"l2"}
    return asked.difference(*(IMPLIED[name] for name in asked & IMPLIED.keys()))


@cache
def golden_capabilities() -> dict[str, list[Case]]:
    """The golden cases of each capability."""
    cases: dict[str, list[Case]] = {}
    for case in golden_cases():
        if name := capability(case):
            cases.setdefault(name, []).append(case)
    return dict(sorted(cases.items()))


def required_ids(names: Iterable[str], selected: Iterable[Case]) -> set[str]:
    """The selected cases of these capabilities, topics or ids, in which * matches anything."""
    ids = {case.id for case in selected}
    required = set[str]()
    for name in names:
        groups = [own for key, own in golden_capabilities().items() if fnmatchcase(key, name)]
        matches = {case.id for case in chain(*groups)} | (ids & {name})
        matches |= {i for i in matching_ids(name) if fnmatchcase(i, name) or not _is_restated(i)}
        if not matches:
            raise InputError(
                f"{brief(name)} is no capability, topic or id; the topics are {golden_topics()}; "
                f"the capabilities are {', '.join(golden_capabilities())}"
            )
        required |= matches
    if required and not required & ids:
        raise InputError("none of the required cases is among those selected")
    return required & ids


def _is_restated(case_id: str) -> bool:
    """Is it another case under a further criterion? To require a topic is not to require that."""
    originals = (case_id.removesuffix(f"-{criterion}") for criterion in CRITERIA)
    return any(other != case_id and other in golden_ids() for other in originals)


def basic_capabilities() -> dict[str, list[Case]]:
    return {name: cases for name, cases in golden_capabilities().items() if name.endswith(BASIC)}


def has_basic_capability(ask: Callable[[Case], Outcome]) -> bool:
    """Does the build give a tree, right or wrong, for each case of some basic capability?"""
    groups = basic_capabilities().values()
    return any(all(ask(case).problem is not None for case in cases) for cases in groups)


def statuses_by_capability(outcomes: Iterable[Outcome]) -> dict[str, list[Status]]:
    """For the capabilities of which every golden case is among the outcomes."""
    status = {outcome.case.id: outcome.status for outcome in outcomes if not outcome.case.file}
    return {
        name: [status[case.id] for case in cases]
        for name, cases in golden_capabilities().items()
        if all(case.id in status for case in cases)
    }


class PlainCases:
    """A build that answers one case may refuse no other with the same `demands`.

    Otherwise it could pass by refusing just those that it gets wrong.
    """

    def __init__(self) -> None:
        self.answered: set[str] = set()

    def note(self, outcome: Outcome) -> None:
        if outcome.problem is not None and (name := demands(outcome.case)):
            self.answered.add(name)

    def enforce(self, outcome: Outcome) -> Outcome:
        if outcome.status == "unsupported" and (name := demands(outcome.case)) in self.answered:
            return outcome.as_required(f"it answers other plain cases of {name}")
        return outcome
