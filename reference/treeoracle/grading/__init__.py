"""Grading a solution of the tree exercise: a Python file, a notebook or a folder of them.

Each part of the exercise is tried on its cases, and its answers meet several checks.
`spec/` says what is right for one node, the judge rules on whole trees, and the catalogue in
`diagnosis/` says what a known mistake would do. docs/learn/grade.md is the user's account.

Read in this order:

    grades             what comes out
    source, solution   which statements of a submission run, and the names that they define
    cases, mistakes    what a part is tried on, and the mistakes that can be named
    parts              what a part is, and how its answers are read
    splits, steps      the functions that split a node, and the smaller ones
    training, trees    the classes: how one is trained, and what must then hold
    exercise           the list of the parts, with the checks and mistakes of each
    grader             from trials to grades
    child, runner      the process that runs a solution, and the one that waits for it
    report             the words
"""
