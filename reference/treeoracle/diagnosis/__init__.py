"""Hints after a failure: change the question, and judge again.

A subject that ignores `max_depth` fails the question that it was asked, but passes the same
question without the limit. So a mistake is nothing but a change of the question, and the judge does
all the work. Nothing here can change a verdict. docs/validate/diagnosis.md is the user's account.

Read in this order:

    question     what is judged again, and what a mistake is
    trial        one question under one mistake, within a counted effort
    stumps       the nodes of a large tree as small questions, for the slow mistakes
    inquiry      which of the mistakes that fit are worth naming
    catalogue    every mistake, from the six files that follow
    of_options, of_data, of_formulas, of_cuts, of_boosters, of_answers
"""
