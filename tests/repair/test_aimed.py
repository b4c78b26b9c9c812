"""Edits that follow from how a program fails. The students here are invented."""

import pytest

from grader.model.result import places

TICKET = """
    program:
      cases:
        - {stdin: "3\\n10", stdout: "Per persoon: 3.33 euro\\nTot ziens!"}
        - {stdin: "7\\n20", stdout: "Per persoon: 2.86 euro\\nTot ziens!"}
        - {stdin: "9\\n1", stdout: "Per persoon: 0.11 euro\\nTot ziens!"}
"""
PROGRAM = """\
n = int(input())
prijs = input()
deel = int(prijs) / n
print(f"Per persoon: {deel:.2f} euro")
print("Tot ziens!")
"""
STOCK = """
    classes:
      Kast:
        cases: |
          >>> a = Kast()
          >>> a.zet('x', 2); a.zet('x'); a.zet('y', 4)
          >>> a.tel('x'), a.tel('y')
          (3, 4)
          >>> b = Kast()
          >>> b.zet('z', 5)
          >>> b.tel('z')
          5
          >>> b.tel('x')
          Traceback (most recent call last):
          ValueError
"""
CLASS = """\
class Kast:
    def __init__(self):
        self.stuks = {}
    def zet(self, wat, n=1):
        self.stuks[wat] = self.stuks.get(wat, 0) + n
    def tel(self, wat):
        if wat not in self.stuks:
            raise ValueError(wat)
        return self.stuks[wat]
"""


def hint_of(result):
    (hint,) = [finding for finding in result.parts[0].findings if finding.code == "line-hint"]
    return hint


@pytest.mark.parametrize(
    ("right", "wrong", "lines", "kind"),
    [
        ("Per persoon:", "Iedereen betaalt", (4,), "text"),
        (' euro")\nprint("Tot ziens!', ' EUR")\nprint("Dag', (4, 5), "text"),
        (":.2f", "", (4,), "rounding"),
        (":.2f", ":.4f", (4,), "rounding"),
        ("int(prijs)", "prijs", (2,), "conversion"),
    ],
)
def test_a_program(suite_of, graded, right, wrong, lines, kind):
    hint = hint_of(graded(suite_of(TICKET), PROGRAM.replace(right, wrong), hints=True))
    assert [(place.lines, place.kind) for place in places(hint)] == [(lines, kind)]
    assert kind == "conversion" or hint.repaired == PROGRAM


@pytest.mark.parametrize(
    ("right", "wrong", "line", "kind"),
    [
        ("raise ValueError", "return ValueError", 8, "raise"),
        ("raise ValueError", "raise KeyError", 8, "raise"),
        ("        if wat not in self.stuks:\n            raise ValueError(wat)\n", "", 7, "raise"),
        ("= self.stuks.get(wat, 0) + n", "+= n", 5, "missing-start"),
        ("n=1", "n", 4, "parameters"),
        ("tel(self, wat)", "tel(wat)", 6, "parameters"),
    ],
)
def test_a_class(suite_of, graded, right, wrong, line, kind):
    hint = hint_of(graded(suite_of(STOCK), CLASS.replace(right, wrong), hints=True))
    assert [(place.line, place.kind) for place in places(hint)] == [(line, kind)]


def test_the_answer_of_one_case_is_not_written_into_a_text(suite_of, graded):
    suite = suite_of("functions:\n  f:\n    cases: |\n      >>> f(4)\n      'kwadraat 16'\n")
    result = graded(suite, "def f(n):\n    return 'kwadraat'\n", hints=True)
    assert "line-hint" not in [finding.code for finding in result.parts[0].findings]
