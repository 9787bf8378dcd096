"""What the adapters of boosters share.

In reading order:

    categories  a library's codes for nominal values, and the subsets that it tries
    reading     the rows as a library holds them, and its options and answers
    build       a protocol case as a booster's question
"""
