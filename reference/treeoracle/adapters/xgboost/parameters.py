"""XGBoost's parameters, under the names that its scikit-learn wrapper has for them."""

from ...model.conventions import Conventions
from ..parameters import Parameters

PARAMETERS = Parameters(
    names={
        "n_rounds": "n_estimators",
        "learning_rate": "learning_rate",
        "l1": "reg_alpha",
        "l2": "reg_lambda",
        "min_gain": "gamma",
        "min_child_hessian": "min_child_weight",
        "max_depth": "max_depth",
        "max_leaf_nodes": "max_leaves",
    },
    plain={
        "other boosters, such as dart": {"booster": "gbtree"},
        "several trees in a round": {"num_parallel_tree": 1},
        "multi-output models": {"num_target": 1, "multi_strategy": "one_output_per_tree"},
        "clipped steps": {"max_delta_step": 0},
        "row sampling": {"subsample": 1},
        "column sampling": {f"colsample_by{unit}": 1 for unit in ("tree", "level", "node")},
        "monotonic constraints": {"monotone_constraints": 0},
        "interaction constraints": {"interaction_constraints": ""},
        "a fixed side for missing values": {"default_direction": "learn"},
    },
    aliases={
        "n_estimators": ["num_boost_round"],
        "learning_rate": ["eta"],
        "reg_alpha": ["alpha"],
        "reg_lambda": ["lambda"],
        "gamma": ["min_split_loss"],
    },
    wholes=[
        "n_estimators",
        "max_depth",
        "max_leaves",
        "max_bin",
        "max_cat_to_onehot",
        "max_cat_threshold",
    ],
    amounts=["scale_pos_weight"],
    words={
        "tree_method": ["auto", "hist", "exact", "approx"],
        "grow_policy": ["depthwise", "lossguide"],
    },
)
OBJECTIVES = {  # the first of each loss is the one that `conform` trains with
    "squared": ["reg:squarederror", "reg:linear"],
    "logistic": ["binary:logistic", "reg:logistic"],
    "softmax": ["multi:softprob", "multi:softmax"],
}
# The updaters of its two methods:
HIST = "grow_quantile_histmaker"
EXACT = "grow_colmaker,prune"
LEAST_LOSS_CHANGE = 1e-6  # kRtEps in the source: a node that gains no more is not split
CONVENTIONS = Conventions(
    less_than=True, float32_inputs=True, float32_thresholds=True, float32_scores=True
)
