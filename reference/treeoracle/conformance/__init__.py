"""Validating a whole build: the golden cases, the protocol, the runner and the fuzzer.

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
