"""Trees whose thresholds are drawn at random [draw.thresholds].

`ranges` says what each feature offers a draw in a node, and `chances` how likely each outcome is.
`level` rules on every node, and `evidence` asks whether all the draws together are plausible.
"""
