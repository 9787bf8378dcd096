"""The thresholds of a level, with the sums on either side of each. In reading order:

listing     all of them, a block at a time
cuts        one block, as a screen sees it
missing     the same with missing values
lanes       the cuts that a sort finds
groups      the nodes that are sorted together
packing     several classes in one sum
histograms  what spares the sort in large nodes
summands    what a row adds to a histogram
runs        the cuts that a histogram gives
"""
