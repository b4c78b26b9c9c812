"""`for_student`, field by field."""

import pytest
from msgspec.structs import replace

from grader.model.result import CaseResult, Finding, PartResult, Result, for_student

SHOWN = CaseResult("shown", "passed", "f(1)", "1", "1")
SECRET = CaseResult("hidden", "failed", "f(77)", "77", "7", "output", True, "exit", "7", "7", "7", {"7": ""}, True)
GENERAL = Finding("wrong-value", None, "hidden")


def seen(findings=(), cases=(SHOWN,), **groups):
    part = PartResult("f", "failed", 0.5, 1, 1, 2, tuple(findings), tuple(cases), groups=groups)
    result = Result(exercise="e", submission="s", status="failed", score=0.5, max_score=1, isolation="full")
    return for_student(replace(result, parts=(part,))).parts[0]


@pytest.mark.parametrize(("status", "told"), [("passed", "passed"), ("failed", "failed"), ("skipped", "failed")])
def test_of_a_hidden_case_only_passing_or_failing_is_left(status, told):
    secret = replace(SECRET, status=status, hint={"nl": "77"})
    assert seen(cases=[SHOWN, secret]).cases == (SHOWN, CaseResult("hidden", told, None, None, None))


def test_a_repair_and_what_a_hidden_case_taught_are_for_staff():
    hint = Finding("line-hint", 3, repaired="def f(x): return x")
    findings = [Finding("exception", 2, hidden=True), hint, Finding("encoding", None, remark=True, hidden=True)]
    assert seen(findings, shown=(0, 1), hidden=(0, 1)).findings == (replace(hint, repaired=None),)


@pytest.mark.parametrize("learnt", [[], [Finding("exception", 2, hidden=True)]])
def test_where_only_hidden_cases_fail_the_student_is_told_that_much(learnt):
    remark, rule = Finding("encoding", None, remark=True), Finding("forbidden", 1)
    assert seen([*learnt, remark], shown=(1, 1), hidden=(1, 2)).findings == (GENERAL, remark)
    assert seen([*learnt, rule], shown=(1, 1), hidden=(1, 2)).findings == (rule,)
    assert seen(learnt, shown=(0, 1), hidden=(1, 2)).findings == ()
    assert seen(learnt, shown=(1, 1), hidden=(2, 2)).findings == ()
