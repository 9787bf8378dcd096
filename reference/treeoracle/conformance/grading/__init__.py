"""Grading a solution of the tree exercise, as a Python file or a notebook.

source, solution        which of its statements run, and the names that they define
cases                   the node-level golden vectors
splits, leaves, trees   how each part of the exercise is called, and what is right
mistakes                what a solution would do if it made a known mistake
child                   the process that runs a solution and grades each part
grades, runner, report  what comes back, the parent that waits for it, and its words
"""
