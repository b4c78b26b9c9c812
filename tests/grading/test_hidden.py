"""Two exercises that differ only in a hidden input, with the same passes, give a student the same bytes."""

import time

import harness
import msgspec
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from grader.exercise import catalogue
from grader.grading.grade import grade
from grader.model.result import for_student
from grader.model.submission import Submission
from grader.report.formats import FORMATS
from grader.report.render import render

SECRETS = (3, 8)
EXERCISE = """
    format: 1
    reference: reference.py
    limits: {seconds: 0.6}
    functions:
      totaal:
        forbid: [sum]
        cases: |
          >>> totaal([1, 2, 4])
          >>> totaal([5, 1])
          >>> totaal([])
        hidden: |
          >>> totaal([SECRET, 10])
          >>> totaal([20, 30])
      dubbel:
        cases: |
          >>> dubbel([1, 2])
          >>> dubbel([6])
        hidden: |
          >>> dubbel([SECRET, 10])
    """
REFERENCE = """\
def totaal(getallen):
    som = 0
    for getal in getallen:
        som += getal
    return som

def dubbel(getallen):
    return 2 * totaal(getallen)
"""
# What a student's code can do once it knows the hidden input.
HARMLESS = ["pass", "print(getallen)", "getallen.append(0)", "GEZIEN.append(getallen[0])", "eval('su' + 'm')([1])"]
FAILING = [
    "return getallen[0]",
    "return str(getallen[0] + 10)",
    "return getallen[0] + 11",
    "return None",
    "return print(getallen[0] + 10)",
    "return getallen[7]",
    "raise ValueError(getallen)",
    "return onbekend",
    "return totaal(getallen)",
    "while True: pass",
    "exit(getallen[0])",
    "input()",
    "__import__('os')._exit(0)",
]
# Mistakes that the visible cases show, so that there is an explanation and a hint to compare.
MISTAKES = [("", ""), ("som = 0", "som = 1"), ("    return som", "        return som"), ("2 * ", "3 * ")]


@pytest.fixture(scope="module")
def twins(tmp_path_factory, sandbox):
    def twins(exercise):
        folders = [tmp_path_factory.mktemp("twin") / "reeks" for _ in SECRETS]
        for folder, secret in zip(folders, SECRETS, strict=True):
            harness.write(folder, {"exercise.yaml": exercise.replace("SECRET", str(secret)), "reference.py": REFERENCE})
        return [catalogue.load(folder, sandbox) for folder in folders]

    return twins


@pytest.fixture(scope="module")
def suites(twins):
    return twins(EXERCISE)


def assert_alike(suites, source, sandbox):
    results = [grade(suite, Submission("a.py", source.encode()), sandbox, right=[REFERENCE]) for suite in suites]
    passes = [[case.status == "passed" for part in each.parts for case in part.cases] for each in results]
    hidden = [[case.kind == "hidden" for part in each.parts for case in part.cases] for each in results]
    first, second = (
        [ok for ok, secret in zip(*pair, strict=True) if secret] for pair in zip(passes, hidden, strict=True)
    )
    assert first == second, "the test means these to pass the same hidden cases"
    assert msgspec.to_builtins(for_student(results[0])) == msgspec.to_builtins(for_student(results[1]))
    for form in FORMATS:
        assert render(results[0], form, "nl") == render(results[1], form, "nl"), form
    return results[0]


def spying(actions, mistake=("", "")):
    branches = "".join(f"    if getallen[:1] == [{secret}]:\n        {action}\n" for secret, action in actions)
    return "GEZIEN = []\n" + REFERENCE.replace(*mistake).replace("    som = ", branches + "    som = ", 1)


@settings(max_examples=settings().max_examples // 5, phases=[Phase.explicit, Phase.generate])
@given(
    st.sampled_from([HARMLESS, FAILING, FAILING]).flatmap(lambda kind: st.permutations(kind)),
    st.sampled_from(MISTAKES),
)
@example(["getallen.append(0)", "pass"], MISTAKES[0])
@example(["getallen.append(0)", "pass"], MISTAKES[3])
@example(["while True: pass", "return None"], MISTAKES[0])
def test_how_a_hidden_case_goes_is_not_told(suites, sandbox, actions, mistake):
    assert_alike(suites, spying(zip(SECRETS, actions, strict=False), mistake), sandbox)


@pytest.mark.parametrize("mistake", MISTAKES[:2])
def test_ten_branches_do_not_read_a_digit(suites, sandbox, mistake):
    digits = [digit for digit in range(10) if digit not in (1, 5, 6)]
    result = assert_alike(suites, spying([(digit, "return -1") for digit in digits], mistake), sandbox)
    assert ("line-hint" in [finding.code for finding in result.parts[0].findings]) == (mistake != MISTAKES[0])


def test_time_that_hidden_cases_take_is_not_told(twins, sandbox):
    more = "".join(f"          >>> totaal([SECRET, {number}])\n" for number in range(12))
    exercise = EXERCISE.replace("0.6", "0.6, total_seconds: 1").replace("          >>> totaal([20, 30])\n", more)
    assert_alike(twins(exercise), spying([(3, "while True: pass"), (8, "return None")]), sandbox)


def test_a_report_does_not_depend_on_when_it_is_made(suites, sandbox):
    def reports():
        result = grade(suites[0], Submission("a.py", spying([], MISTAKES[1]).encode()), sandbox)
        return {form: render(result, form, "nl") for form in FORMATS}

    first = reports()
    time.sleep(1)
    assert reports() == first
