"""Is this tree right, and if not, at which node and why?

`walk` follows the subject's own splits and passes, many at a time, the nodes that are plainly
right. Every other node is `examine`d exactly, against the bounds in `rounding`. What the file
says about its nodes is checked in `statements`, and `diagnosis` looks for one cause behind
all the findings.
"""
