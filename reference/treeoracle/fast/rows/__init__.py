"""The training rows, in the forms that growth needs. In reading order:

arrays  runs, sorts, and blocks that fit the cache
table   what is prepared once for a dataset
ranks   each value's rank in its column
levels  the nodes of one depth, with their rows
halves  the next level, after splits in two
kinds   a row's class and weight as one small number
counts  class counts as a table
"""
