"""What the adapters of boosters share.

In reading order:

    categories   a library's codes for nominal values
    subsets      the subsets of those that it tries
    reading      the rows as a library holds them, and its options, rounds and answers
    assumptions  what a booster does not record, and which findings each of those could explain
    build        a protocol case as a booster's question
"""
