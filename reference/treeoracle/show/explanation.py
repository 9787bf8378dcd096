"""`explain`: a tree's growth, step by step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ..formats.values import whole
from ..model.dataset import Dataset
from ..model.errors import InputError
from ..model.model import Model
from ..model.shape import Shape
from ..model.wording import count_of
from .notebook import preformatted
from .numbers import amount
from .pruning import Pruned
from .steps import Faults, StepWriter
from .text import Wording, title
from .trace import Step, root_of, trace

MAX_STEPS = 200
ERROR = "A child's error is its n times its impurity"
ERRORS = {
    "entropy": "A child's error is its share of the node's rows times its entropy",
    "squared_error": "A child's error is the sum of (y - mean)^2 over its rows",
    "absolute_error": "A child's error is the sum of |y - median| over its rows",
    "poisson": "A child's error is -n mean ln(mean): half its deviance, less a constant",
    "second_order": "A child's error is -(sum g)^2 / (sum h + l2); l1 shrinks the sum of g",
    "loo": "The left error is el = nl / (N vl) * (nl / N - 2 (nl - 1) / (N - 1))",
    "loo-uncorrected": "The left error is el = nl / (N vl) * (nl / N - 2 (nl - 1) / (n - 1))",
}


def check_node(shape: Shape, node: object) -> int:
    number = whole("node", node, 0)
    if number >= len(shape):
        raise InputError(f"there is no node {number}; the tree has nodes 0 to {len(shape) - 1}")
    return number


@dataclass(frozen=True, repr=False)
class Explanation:
    """Print it for the trace, or iterate over it for the steps. Each is worked out on demand."""

    model: Model
    dataset: Dataset
    node: int | None = None
    top: int | None = None
    max_steps: int | None = None
    faults: Faults | None = None  # if the tree was given, not grown
    member: int = 0  # the tree's number in its ensemble
    origin: str = ""  # which tree of what, if it has an ensemble

    @cached_property
    def _pruned(self) -> Pruned | None:
        is_ours = self.faults is None
        return Pruned(self.model, self.dataset) if is_ours and self.model.options.prunes else None

    def __iter__(self) -> Iterator[Step]:
        given = self.faults is not None
        root = root_of(self.model, self.dataset, self.member)
        steps = trace(self.model, root, self.node or 0, self.top, self._pruned, given)
        return islice(steps, self.max_steps if self.node is None else 1)

    def lines(self) -> Iterator[str]:
        [tree] = self.model.trees
        words = Wording(self.model, tree)
        writer = StepWriter(words, self.faults, self._pruned, whole_path=bool(self.node))
        name = self.model.options.criterion.name
        yield self.origin or title(self.model)
        rule = "A score is the sum of the children's errors, and the lowest wins"
        yield f"N = {amount(tree.N)}. {rule}."
        yield f"{ERRORS.get(name, ERROR)} [score.{name.replace('-', '_')}]."
        for step in self:
            yield ""
            yield from writer.lines(step)
        if self.node is None:
            rest = len(tree.shape) - (self.max_steps or len(tree.shape))
            advice = "not shown; see --node and --all (in Python, node and max_steps)"
            yield ""
            yield f"{count_of(rest, 'more step')} {advice}" if rest > 0 else "the stack is empty"

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        return preformatted(list(self.lines()))
