"""Input that a build must refuse. The first rule of each case is the one that it breaks."""

from dataclasses import replace

from .drafts import case

OTHER_CRITERION = {"gini": "entropy", "loo": "loo-uncorrected"}
ALSO_WITHOUT_LABELS = {
    *("nan-in-a-later-feature", "no-features", "short-row", "long-row", "too-few-weights"),
    *("negative-weight", "fractional-weight", "all-weights-zero", "negative-depth"),
    *("leaf-limit-zero", "split-limit-zero", "no-features-to-try"),
}


def cases():
    drafts = list(first_forms())
    yield from drafts
    for draft in drafts:
        criterion = draft.input["options"]["criterion"]
        if criterion in OTHER_CRITERION:
            yield draft.under(OTHER_CRITERION[criterion])
        if draft.id.removeprefix("invalid/") in ALSO_WITHOUT_LABELS:
            table = {key: value for key, value in draft.input.items() if key != "labels"}
            yield replace(draft, input=table).under("loo")


def first_forms():
    def bad(name, rule, what, data=(0, 1), labels="01", **keywords):
        return case(
            f"invalid/{name}", f"input.{rule}", f"Accepting {what}.", data, labels, **keywords
        )

    yield bad("nan", "finite", "NaN", [0, "NaN"])
    yield bad("infinity", "finite", "an infinite value", [0, "Infinity"])
    yield bad("negative-infinity", "finite", "an infinite value", ["-Infinity", 0])
    yield bad(
        "nan-in-a-later-feature", "finite", "NaN outside the first feature", [[0, "NaN"], [1, 1]]
    )
    yield bad("nan-in-a-pure-node", "finite", "NaN where no split is sought", [0, "NaN"], "00")
    yield bad("nan-in-a-density", "finite", "NaN in a density tree", [0, 1, "NaN"], None)
    yield bad("infinity-in-a-density", "finite", "a box without end", [0, 1, "Infinity"], None)
    yield bad("no-rows", "shape", "an empty table", [], "")
    yield bad("no-rows-in-a-density", "shape", "an empty table", [], None)
    yield bad("no-features", "shape", "rows without values", [[], []])
    yield bad("short-row", "shape", "ragged rows", [[0, 1], [1]])
    yield bad("long-row", "shape", "ragged rows", [[0], [1, 1]])
    yield bad("too-few-labels", "shape", "a row without a label", [0, 1, 2])
    yield bad("too-many-labels", "shape", "a label without a row", labels="011")
    yield bad("too-few-weights", "shape", "a row without a weight", weights=[1])
    yield bad(
        "no-labels",
        "labels",
        "a decision tree without labels",
        labels=None,
        criterion="gini",
        min_samples_split=None,
    )
    yield bad("negative-weight", "weights", "a negative weight", weights=[2, -1])
    yield bad("fractional-weight", "weights", "a weight that is not whole", weights=[1, 0.5])
    yield bad("all-weights-zero", "weights", "a table without weight", weights=[0, 0])
    yield bad("unknown-criterion", "options", "a misspelt criterion", criterion="ginny")
    yield bad("negative-depth", "options", "a negative max_depth", max_depth=-1)
    yield bad("leaf-limit-zero", "options", "min_samples_leaf 0", min_samples_leaf=0)
    yield bad("split-limit-zero", "options", "min_samples_split 0", min_samples_split=0)
    yield bad("no-features-to-try", "options", "max_features 0", max_features=0)
    yield bad(
        "nominal-feature-missing", "options", "a nominal feature that the data lacks", nominal=[1]
    )
    yield bad(
        "box-misses-a-row-above", "box", "a row outside the box", labels=None, box=[[0], [0.5]]
    )
    yield bad(
        "box-misses-a-row-below", "box", "a row outside the box", labels=None, box=[[0.5], [1]]
    )
    yield bad("box-without-width", "box", "a box without volume", [1, 1], None, box=[[1], [1]])
    yield bad("box-upside-down", "box", "corners in the wrong order", labels=None, box=[[1], [0]])
    yield bad(
        "box-of-other-features",
        "box",
        "a box with too many sides",
        labels=None,
        box=[[0, 0], [1, 1]],
    )
