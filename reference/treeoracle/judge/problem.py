"""The question that the judge is asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..exact.arrays import Ints
from ..model.conventions import Conventions, Grants
from ..model.dataset import Dataset, translate
from ..model.errors import InputError
from ..model.model import Model
from ..model.samples import Sample
from ..spec.boosting.bins import binned
from .misfits import refuse_misfit_conventions
from .renaming import in_the_datas_ranks, in_the_models_classes
from .samples import samples_of
from .search.columns import Columns
from .stated_samples import dataset_of

# These conventions change what a tree is grown on, and not how one node is judged.
OF_SAMPLES = ("duplicates_count", "weightless_rows_count", "any_constant_side")


@dataclass(frozen=True)
class Problem:
    model: Model  # with the data's classes, names and nominal values filled in
    dataset: Dataset
    samples: tuple[Sample, ...]  # one per tree
    class_order: Ints  # the sorted class at each place in the subject's own lists
    asked: Conventions  # by the subject; `model` has those that count
    strict: bool = False
    is_exhaustive: bool = False  # does `spec` score every candidate?
    can_state_grown: bool = True  # a library's model may have lost the branches that were cut
    false_alarm: float = 1e-9  # the most that its chance may be, for an honest subject's draws
    # Other row weights that would be worth a try if the subject fails, by description.
    other_weights: Mapping[str, Ints] = field(default_factory=dict)

    @cached_property
    def columns(self) -> Columns:
        """A booster's trees are grown on the numbers of its bins [boosting.bins]."""
        edges = getattr(self.model.options.ensemble, "bin_edges", None)
        return Columns(binned(self.dataset.data, edges) if edges else self.dataset.data)

    def of_tree(self, t: int) -> "Problem":
        """With the rows' weights and the features of tree t, where each tree has its own."""
        if not self.model.resampling.by_tree:
            return self
        problem = replace(self, dataset=dataset_of(self.model, self.dataset, t))
        if problem.dataset.data is self.dataset.data:
            vars(problem)["columns"] = self.columns
        return problem

    def under(self, changes: Grants) -> "Problem":
        """The same question under other conventions."""
        model = replace(self.model, conventions=self.model.conventions.changed(changes))
        return replace(self, model=model, samples=samples_of(model, self.dataset))


def prepare(
    model: Model, dataset: Dataset, *, strict: bool, exhaustive: bool, grants: Grants | None = None
) -> Problem:
    """Check that a model and a training set can belong together, and put them in the same terms."""
    asked = model.conventions
    conventions = asked.under(grants or {}).changed(dict.fromkeys(OF_SAMPLES * strict, False))
    model = replace(model, conventions=conventions)
    _check_features(model, dataset)
    if conventions.declared():
        refuse_misfit_conventions(model, dataset)
    own = model.schema
    if own.classes not in (None, dataset.schema.classes) and dataset.schema.classes is not None:
        dataset = in_the_models_classes(dataset, model)
    if dataset.schema.categories:
        model = in_the_datas_ranks(model, dataset)
    schema = replace(
        own,
        classes=dataset.schema.classes,
        categories=model.schema.categories if dataset.schema.categories else {},
        n_features=dataset.data.shape[1],
        feature_names=own.feature_names or dataset.schema.feature_names,
    )
    model = replace(
        model, options=replace(model.options, nominal=tuple(schema.categories)), schema=schema
    )
    classes = schema.classes or ()
    order = translate(own.classes or classes, classes)
    return Problem(model, dataset, samples_of(model, dataset), order, asked, strict, exhaustive)


def _check_features(model: Model, dataset: Dataset) -> None:
    D = dataset.data.shape[1]
    if model.schema.n_features not in (None, D):
        raise InputError(f"the tree has {model.schema.n_features} features, but the data has {D}")
    if model.features_used > D:
        raise InputError(
            f"the tree splits on feature {model.features_used - 1}, but the data has "
            f"features 0 to {D - 1}"
        )
