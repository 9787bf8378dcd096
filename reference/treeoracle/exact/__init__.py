"""Numbers that never round, and the one rounding that the rules allow.

In reading order:

    arrays      names for the arrays that are passed around
    thresholds  the midpoint of two floats, rounded once
    rationals   sums of many floats, as whole numbers times one unit
    rounded     the floats nearest to exact numbers
    bits        sums of logarithms to base 2, for entropy
    nats        the same to base e, for the Poisson criterion
    logarithm   as many digits of a logarithm as it takes to compare two such sums
"""
