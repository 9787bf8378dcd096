"""The door: all that users pass is checked here, so the code behind it can trust its types.

In reading order:

    values, limits              single values, and the most that is taken
    files, kinds                reading and writing safely, and telling what a file is
    options, boosting           the options of a tree, a forest or a booster
    columns, frames, training   from arrays and data frames to a `Dataset`
    tree_writer                 from a `Model` to its file
    tree_reader, node_reader    and back, whoever wrote the file
    linked/                     from a root `Node` to a `Model`
    csv/                        from a CSV file to columns
"""
