"""Hints that need right programs. The students here are invented."""

import random
import textwrap

import harness
import pytest

import grader
from grader.code.patch import patched
from grader.code.source import Source
from grader.exercise import catalogue
from grader.grading.grade import grade
from grader.model.result import HINTS, for_student
from grader.model.submission import Submission
from grader.model.trial import Program
from grader.repair.borrowing.donors import donors_in
from grader.repair.borrowing.routine import Routine
from grader.repair.borrowing.transplants import Borrower
from grader.repair.hints.budget import Budget
from grader.repair.hints.proposals import Proposer
from grader.repair.hints.version import Version
from grader.repair.right import MAX_PROGRAMS, RightPrograms
from grader.report.formats import FORMATS
from grader.report.render import render

EXERCISE = """
    format: 1
    reference: reference.py
    limits: {seconds: 0.2}
    functions:
      langste:
        aliases: [longest]
        cases: |
          >>> langste('aabccc')
          >>> langste('')
          >>> langste('a')
          >>> langste('abab')
          >>> langste('aaab')
          >>> langste('aabbaa')
          >>> langste('abbbbcc')
          >>> langste('aaaaabaa')
    """
REFERENCE = """\
from itertools import groupby
def langste(tekst):
    return max((len(list(groep)) for _, groep in groupby(tekst)), default=0)
"""
CLASSMATE = """\
def longest(geheim_woord):
    geheim_record = 0
    geheim_lengte = 0
    geheim_vorige = None
    for geheim_teken in geheim_woord:
        if geheim_teken != geheim_vorige:
            geheim_lengte = 0
        geheim_lengte += 1
        geheim_vorige = geheim_teken
        geheim_record = max(geheim_record, geheim_lengte)
    return geheim_record
"""
OWN = """\
def langste(s):
    beste = 0
    n = 0
    v = None
    for c in s:
        if c != v:
            n = 0
        n += 1
        v = c  # onthouden
        beste = max(beste, n)
    return beste
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return harness.write(tmp_path_factory.mktemp("borrow"), {"exercise.yaml": EXERCISE, "reference.py": REFERENCE})


@pytest.fixture(scope="module")
def hinted(folder, sandbox):
    suite = catalogue.load(folder, sandbox)

    def hinted(source, right=(REFERENCE, CLASSMATE)):
        result = grade(suite, Submission("a.py", textwrap.dedent(source).encode()), sandbox, right=right)
        return result, next((finding for finding in result.parts[0].findings if finding.code in HINTS), None)

    return hinted


def places(hint):
    return [(place["line"], place["kind"]) for place in hint.fields.get("places", ())] or [(hint.line, hint.cause)]


NO_UPDATE = ("        v = c  # onthouden\n", "")
NO_RESET = ("        if c != v:\n            n = 0\n", "")


@pytest.mark.parametrize(
    ("mistakes", "expected"),
    [
        ([NO_UPDATE], [(9, "missing-step")]),
        ([NO_RESET], [(6, "missing-case")]),
        ([("        if c != v:\n    ", "")], [(6, "missing-case")]),
        ([("max(beste, n)", "n")], [(10, "expression")]),
        ([NO_UPDATE, ("max(beste, n)", "n")], [(9, "missing-step")]),
        ([NO_RESET, ("return beste", "print(beste)")], [(6, "missing-case"), (9, "print-or-return")]),
    ],
)
def test_a_classmate_shows_the_place(hinted, mistakes, expected):
    source = OWN
    for mistake in mistakes:
        source = source.replace(*mistake)
    result, hint = hinted(source)
    assert (hint.code, places(hint)) == ("line-hint", expected)
    assert hint.repaired.replace("  # onthouden", "") == OWN.replace("  # onthouden", "")
    assert "geheim" not in repr(for_student(result)) + "".join(render(result, form, "nl") for form in FORMATS)


def test_a_classmates_own_variable_stays_with_staff(hinted):
    source = OWN.replace("    v = None\n", "").replace(*NO_UPDATE).replace("c != v", "c != s[0]")
    result, hint = hinted(source)
    assert "geheim_vorige" in hint.repaired
    assert "geheim" not in repr(for_student(result)) + "".join(render(result, form, "nl") for form in FORMATS)


@pytest.mark.parametrize(
    "source",
    [
        "def langste(tekst):\n    return\n",
        "def langste(tekst):\n    return 3\n",
        # To swap the last line for the reference's would pass, and leave the student's own work unused.
        "def langste(t):\n    n = {}\n    for c in t:\n        n[c] = t.count(c)\n    return max(n.values())\n",
    ],
)
def test_another_solution_in_the_students_place_is_no_hint(hinted, source):
    _, hint = hinted(source, [REFERENCE])
    assert hint is None or hint.code == "first-step"


def test_an_edit_that_only_makes_up_for_the_mistake_loses(hinted):
    _, hint = hinted(OWN.replace("n += 1", "n += 2"))
    assert (hint.line, hint.repaired) == (8, OWN)


def test_the_first_of_two_mistakes_is_told_where_the_second_is_out_of_reach(hinted):
    source = "def langste(s):\n    print(max([s.count(c) for c in s] + [0]))\n"
    _, hint = hinted(source, ())
    assert (hint.code, hint.line, hint.cause) == ("first-step", 2, "print-or-return")
    assert (hint.fields["passes"], hint.fields["cases"]) == (5, 8)


def test_programs_that_are_not_right_or_not_python_do_no_harm(hinted, tmp_path):
    mark = tmp_path / "ran"
    hostile = CLASSMATE.replace("geheim_vorige = geheim_teken", f"open({str(mark)!r}, 'w').close()")
    junk = ["def langste(:", "x = " + "1+" * 5000 + "1", "def langste(s): return 0x" + "f" * 5000, hostile]
    _, hint = hinted(OWN.replace(*NO_UPDATE), [*junk, CLASSMATE])
    assert places(hint) == [(9, "missing-step")]
    assert not mark.exists()


def test_the_api_takes_right_programs_and_check_has_the_reference(folder, tmp_path):
    with grader.Grader() as session:
        source = OWN.replace(*NO_RESET)
        for right, hints in (((), False), ([CLASSMATE.encode()], True)):
            result = session.grade(folder, source, right=right)
            assert ("line-hint" in [finding.code for finding in result.parts[0].findings]) == hints
        with pytest.raises(grader.UsageError, match="list of programs"):
            session.grade(folder, source, right=CLASSMATE)
    checked = harness.check(tmp_path, REFERENCE.replace(", default=0", ""), folder)
    assert "line-hint" in harness.codes(checked)
    checked = harness.check(tmp_path, REFERENCE.replace("groupby(tekst)", "groupby(sorted(set(tekst)))"), folder)
    assert "line-hint" in harness.codes(checked)


def test_a_default_that_calls_share_and_a_second_mistake(suite_of, graded):
    suite = suite_of(
        "functions:\n  af:\n    cases: |\n"
        + "".join(f"      >>> af({n})\n      {[*range(n, 0, -1)]}\n" for n in (2, 1, 3))
    )
    source = (
        "def af(n, gezien=[]):\n    if n > 0:\n        gezien.append(n + 1)\n        af(n - 1)\n    return gezien\n"
    )
    (hint,) = [finding for finding in graded(suite, source, hints=True).parts[0].findings if finding.code in HINTS]
    assert places(hint) == [(1, "shared-default"), (3, "off-by-one")]


STYLES = [
    "def f(a):\n    t = 0\n    for x in a:\n        if x > 0:\n            t += x\n    return t\n",
    "def f(r):\n\ts = 0\n\ti = 0\n\twhile i < len(r):\n\t\ts = s + max(r[i], 0)\n\t\ti += 1\n\treturn s\n",
    "def f(r):\n    if not r:\n        return 0\n"
    "    elif r[0] > 0:\n        return r[0] + f(r[1:])\n    else:\n        return f(r[1:])\n",
    "def f(x):\n    'Doc.'\n    a = 0\n    for t in x:\n"
    "        if t < 0:\n            a += 0\n        else:\n            a += t\n    return (a)\n",
    "from math import fsum\ndef f(é):\n    return int(fsum([x for x in é if x > 0]))\n",
]


@pytest.mark.parametrize("right", STYLES)
@pytest.mark.parametrize("own", [STYLES[0], STYLES[1], STYLES[3]])
def test_all_differences_together_give_the_right_program(own, right):
    source = Source.read(own.replace("= 0", "= 7").replace("return", "return 1 +"))
    borrower = Borrower(source, Routine("f", source.definitions["f"]), {"f": "f"}, {"f"})
    (donor,) = donors_in(right)
    (transplant, *_) = borrower.transplants(donor)
    names = {}
    exec(patched(source.text, [patch for edit in transplant.edits for patch in edit.patches]), names)
    assert [names["f"](items) for items in ([], [3, -1, 4], [-2])] == [0, 7, 0]


def test_the_choice_of_right_programs_is_bounded_and_free_of_order():
    sources = [f"def f({name}):\n    return {name}{' + 1' * size}\n" for size in range(90) for name in "xy"]
    chosen = RightPrograms(sources).chosen()
    assert len(chosen) == len({source.count("+") for source in chosen}) == MAX_PROGRAMS
    assert RightPrograms(random.Random(0).sample(sources, len(sources))).chosen() == chosen


def test_a_branch_that_returns_the_reference_is_no_hint(hinted):
    source = "def langste(tekst):\n    if tekst == '':\n        return 0\n"
    source += "    elif len(tekst) == 1:\n        return 1\n"
    source += "    else:\n        return max(len(list(groep)) for groep in tekst)\n"
    _, hint = hinted(source, [REFERENCE])
    assert hint is None or hint.code == "first-step"


ODD = [
    "def f(a):\n try: b = a()\n except OSError as e: b = e\n match b:\n  case [x, *y]: return x\n return b",
    "def f(a):\n if a: b=1; a=2\n else: pass\n while b: b-=1\n else: a=f'{a!r:>{b}}'\n with a as q, b: del q",
    "def f(a):\n global z\n z=[lambda k=a:k for a in a]\n if(\n a\n ): # x:\n  return \\\n 1\n elif z:\n  yield",
    "import os.path as p\nN = 3\nasync def f(a, *r):\n def g(): return N\n async for x in a: await g()\n return p",
]


@pytest.mark.parametrize("own", STYLES + ODD)
def test_any_two_functions_can_be_compared(own):
    start = Version.of(own)
    donors = [donor for source in STYLES + ODD for donor in donors_in(source)]
    proposer = Proposer(Program(own, names={"f": ()}), {"f": "f"}, {"f", ""}, donors, Budget(1e9))
    borrowed = [edit for edit in proposer.proposals(start.text, len(donors)).edits if edit.borrowed]
    assert borrowed
    assert all(start.edited([edit]).text == edit.source for edit in borrowed)


def test_attributes_are_paired_like_variables():
    own = "class K:\n    def m(self):\n        for x in self.rij:\n            self.som += self.prijs[x]\n"
    right = "class K:\n    def m(self):\n        for i in self.a:\n            self.b += self.a[i] * self.c[i]\n"
    proposer = Proposer(Program(own, names={"K": ()}), {"K": "K"}, {"K"}, donors_in(right), Budget(1e9))
    assert own.replace("+= ", "+= self.rij[x] * ") in [edit.source for edit in proposer.proposals(own, 1).edits]
