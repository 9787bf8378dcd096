"""Validating a whole build: the golden cases, the protocol, the runner and the fuzzer.

Read in this order:

- `cases` and `protocol` say what a build is sent and what it may reply. `serve` is a right build.
- `replies` judges one reply, and `process` gets it from a program that may do anything.
- `runner` runs many cases. `capabilities` and `expected` say which may be refused, or may fail.
- `fuzz` runs drawn cases, with `tables`, `drawing` and `shrinking`; `faults` counts the bugs.
- `causes` and `contrast` say why cases failed, and `caveats` what a verdict leaves open.
- `summary` and `junit` write it down.

For a build written in Python, these names are all that a test needs:

>>> case = golden_cases("ties/gini-*")[0]
>>> judge_reply(case, reference_reply(case.request)).status
'passed'
"""

from .cases import Case, golden_cases
from .expected import expected_failure
from .replies import Outcome, judge_reply
from .serve import reference_reply

__all__ = ["Case", "Outcome", "expected_failure", "golden_cases", "judge_reply", "reference_reply"]
