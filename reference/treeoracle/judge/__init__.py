"""Is this tree right, and if not, at which node and why? The answers are data; `show` words them.

`walk` follows the subject's own splits, a depth at a time. At each `level`, a search compares
every split with its rivals: `exhaustive` does so in `spec`'s arithmetic alone, and `audited` has
`fast` propose and checks it. A node that is not plainly right is `examine`d, against the bounds in
`rounding`. `claims` and `answers` check what else the subject states.
"""
