"""`explain`: a tree's growth, step by step."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from itertools import islice
from typing import Any

from ..errors import InputError
from ..fast.forests import grow_record
from ..inputs.dataset import read_dataset
from ..inputs.recipe import read_recipe, whole
from .replay import Replay, Step, check_node, stacks
from .steps import step_lines
from .text import Wording, count_of, title

MAX_STEPS = 200


@dataclass(frozen=True, repr=False)
class Explanation:
    """Print it for the trace, or iterate over it for the steps. Each is worked out on demand."""

    replay: Replay
    node: int | None
    top: int | None
    max_steps: int | None

    def __iter__(self) -> Iterator[Step]:
        turns = (s for s in stacks(self.replay.tree.shape) if self.node in (None, s[-1]))
        for stack in islice(turns, self.max_steps if self.node is None else 1):
            yield self.replay.step(stack, self.top)

    def lines(self) -> Iterator[str]:
        record, tree = self.replay.record, self.replay.tree
        words = Wording(record, tree)
        rule = "score." + self.replay.options.criterion.replace("-", "_")
        yield title(record)
        yield f"N = {self.replay.N}. A score is the sum of the children's errors e [{rule}]."
        for step in self:
            yield ""
            yield from step_lines(step, words, whole_path=self.node is not None)
        if self.node is None:
            rest = len(tree.shape) - (self.max_steps or len(tree.shape))
            yield ""
            if rest > 0:
                advice = "see --node and --all (in Python, node and max_steps)"
                yield f"{count_of(rest, 'more step')} not shown; {advice}"
            else:
                yield "the stack is empty"

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre; overflow: auto">{escape(repr(self))}</pre>'


def explain(
    X: Any,
    y: Any = None,
    *,
    node: int | None = None,
    top: int | None = None,
    max_steps: int | None = MAX_STEPS,
    weights: Any = None,
    **options: Any,
) -> Explanation:
    """Grow a tree, and show each node's candidates, its winner or the rule that ends it.

    `options` are those of `grow_decision_tree` or, without y, of `grow_density_tree`. `node`
    picks one node, `top` is the most candidates shown at each, and `max_steps=None` shows
    every node.

    >>> [str(split.score) for split in next(iter(explain([[1], [2], [4]], [0, 0, 1]))).candidates]
    ['1', '0']
    """
    if options.get("criterion") is None and y is None:
        options["criterion"] = "loo"
    recipe = read_recipe(options)
    if recipe.kind != "tree":
        raise InputError("explain follows a single tree; leave out n_trees and generative")
    top = None if top is None else whole("top", top, 1)
    max_steps = None if max_steps is None else whole("max_steps", max_steps, 1)
    dataset = read_dataset(X, y, weights, recipe)
    record = grow_record(dataset, recipe)
    node = None if node is None else check_node(record.trees[0].shape, node)
    # The steps are worked out later, and by then the caller may have changed X.
    dataset = replace(dataset, data=dataset.data.copy())
    return Explanation(Replay(record, dataset), node, top, max_steps)
