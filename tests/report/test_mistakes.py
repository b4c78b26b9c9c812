"""What a result comes to in the class overview."""

import pytest

from grader.report.message import Message
from grader.report.mistakes import ChangedArgument, condense

TWO_PARTS = """
    limits: {seconds: 0.2}
    functions:
      a:
        cases: |
          >>> a(1)
          1
      b:
        cases: |
          >>> b(2)
          2
"""
CALLERS = "def a(n):\n    return hulp(n)\ndef b(n):\n    return hulp(n)\n"


@pytest.mark.parametrize("body", ["i = 0\n    while i < n:\n        j = 1\n        k = 2", "return [][n]"])
def test_one_fault_in_a_shared_helper_counts_once(suite_of, graded, body):
    [mistake] = condense(graded(suite_of(TWO_PARTS), f"def hulp(n):\n    {body}\n{CALLERS}"), "nl").mistakes
    assert mistake.part is None and Message(mistake.summary).plain().endswith("(in een hulpfunctie)")


def test_the_same_fault_in_two_places_counts_twice(suite_of, graded):
    result = graded(suite_of(TWO_PARTS), "def a(n):\n    return [][n]\ndef b(n):\n    return [][n]\n")
    assert [mistake.part for mistake in condense(result, "nl").mistakes] == ["a", "b"]


def test_a_changed_argument_is_shown_before_and_after(suite_of, graded):
    suite = suite_of(
        "functions:\n  f:\n    arguments: unchanged\n    cases: |\n      >>> f([2, 1])\n      [1, 2]\n",
    )
    [mistake] = condense(graded(suite, "def f(rij):\n    rij.sort()\n    return rij[:]\n"), "nl").mistakes
    assert mistake.example.argument == ChangedArgument("[2, 1]", "[1, 2]", None)
