"""The ways in which a build may declare that it departs from the rules on purpose."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

# By name. For a convention that is a number, True grants whatever the subject asks.
Grants = Mapping[str, bool | float]

# Each of these could excuse a useless tree, so it counts only if the caller grants it.
NEED_A_GRANT = (
    "pruned",
    "least_gain",
    "min_gap",
    "unlucky_draws",
    "merged_leaves",
    "cancellation",
    "least_impurity",
    "random_thresholds",
    "class_weight_by_index",
    "extra_feature",
)

BINARY64 = Fraction(1, 2**53)  # u: the largest relative error of one rounding
BINARY32 = Fraction(1, 2**24)
SMALLEST = {BINARY64: 2.0**-1074, BINARY32: 2.0**-149}  # the step between subnormal numbers


@dataclass(frozen=True)
class Conventions:
    """docs/validate/specification.md says exactly what each one excuses."""

    less_than: bool = False
    float32_inputs: bool = False
    float32_thresholds: bool = False
    float32_scores: bool = False
    min_gap: float = 0.0
    threshold_anywhere: bool = False
    zero_gain_optional: bool = False
    least_gain: float = 0.0
    min_gain_inclusive: bool = False
    features_unknown: bool = False
    pruned: bool = False
    any_tied_vote: bool = False
    unlucky_draws: bool = False
    duplicates_count: bool = False
    weightless_rows_count: bool = False
    merged_leaves: bool = False
    any_constant_side: bool = False
    needs_two_classes: bool = False
    any_missing_side: bool = False
    ordered_subsets: bool = False
    cancellation: float = 0.0
    least_impurity: float = 0.0
    float32_gradients: bool = False
    random_thresholds: bool = False
    # Bugs of one library each, which only its adapter can follow:
    class_weight_by_index: bool = False
    extra_feature: bool = False

    def declared(self) -> dict[str, bool | float]:
        """Those that are in force, by name."""
        return {name: value for name, value in vars(self).items() if value}

    def changed(self, changes: Grants) -> "Conventions":
        """The same, but for those that are named."""
        return replace(self, **changes)  # type: ignore[arg-type]

    def under(self, grants: Grants) -> "Conventions":
        """What counts, if the subject asks for these and the caller grants those."""
        plain = vars(Conventions())
        counted = {name: plain[name] for name in NEED_A_GRANT}
        for name, grant in grants.items():
            is_any_amount = grant is True and plain[name] is not False
            counted[name] = getattr(self, name) if is_any_amount else grant
        return self.changed(counted)

    @property
    def move_thresholds(self) -> bool:
        """May the build send a row elsewhere than x <= t does? `comparisons` says where."""
        return self.less_than or self.float32_inputs or self.float32_thresholds

    @property
    def u(self) -> Fraction:
        """The roundoff of its scores, gains and values."""
        return BINARY32 if self.float32_scores else BINARY64

    @property
    def own_draws(self) -> bool:
        """Does the build draw features in its own way, among all of them?"""
        return self.features_unknown or self.unlucky_draws
