"""Candidates and their children, as arrays. In reading order:

candidates  a node, a feature, a threshold and a merit for each
children    the rows that they give their children
partitions  the ways to part a nominal feature's values in two
medians     the medians of many children at once
"""
