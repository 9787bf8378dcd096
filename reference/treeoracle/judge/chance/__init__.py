"""Do the draws that no seed gives look honest? An honest model fails with a chance below 1e-9.

    draw_tests     which of the tests below a model gets
    gamblers       the way in which these tests bound their false alarms
    bootstraps     the samples that the trees state [draw.bootstrap]
    features       the features that the nodes drew [draw.features], by way of the next four
    showing        what each node shows of its draw
    pools          the chances of a draw
    feature_ranks  how good the splits' features are
    feature_counts how often each feature is drawn, and how many leaves need bad luck

Trees whose thresholds are drawn at random [draw.thresholds] have no best split to be held to:

    ranges         what each feature offers a draw in a node
    chances        how likely each outcome is
    drawn_nodes    the ruling on every node, which takes the place of `rule.nodes`
    thresholds     whether all the draws together are plausible
"""
