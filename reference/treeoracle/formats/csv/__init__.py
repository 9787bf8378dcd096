"""CSV files as people save them. A file is read as it was meant, or refused with the reason.

In reading order:

    cells     one cell as a number, a name or a gap
    grid      the text cut into rows and columns
    layout    the separator, the decimal mark, titles and the header
    table     named columns, read as numbers or as names
    roles     which columns are the features, the label and the weights
    output    answers, written as CSV
"""
