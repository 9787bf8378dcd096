"""scikit-learn's two kinds of gradient boosting.

In reading order: `shared`, `gradient_boosting`, `histograms` with its `categories`, and `build`.
"""
