"""What the rows give each node of a grown tree. In reading order:

measuring  real weights, and counts that were too many to keep
fits       the values and deviations of regression and boosting
errors     the errors in fixed point, for the importances
"""
