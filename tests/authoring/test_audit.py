import ast
import re
import textwrap

import pytest
from harness import run, write
from hypothesis import given
from hypothesis import strategies as st

from grader.authoring.audit.run import audit
from grader.authoring.audit.text import describe
from grader.authoring.audit.variations import Boundaries, boundaries, variations
from grader.model.suite import Case, Expected, Part
from grader.model.trial import Step, Trial

HEAD = "format: 1\nreference: reference.py\n"
ADULT = "def volwassen(leeftijd):\n    return leeftijd >= 18\n"
TWO_EXAMPLES = """\
functions:
  volwassen:
    cases: |
      >>> volwassen(10)
      False
      >>> volwassen(30)
      True
"""


@pytest.fixture
def audited(tmp_path, sandbox):
    def audited(text, reference=None, **files):
        text = (HEAD if reference else "format: 1\n") + textwrap.dedent(text)
        others = {name.replace("_", "."): content for name, content in files.items()}
        write(tmp_path, {"exercise.yaml": text, "reference.py": reference or "", **others})
        return audit(tmp_path, sandbox, lambda *_: None)

    return audited


def to_paste(report):
    return textwrap.dedent("".join(re.findall(r"^ {6}.*\n", report, re.M)))


def test_a_weak_exercise_fails_until_the_reported_inputs_are_added(tmp_path):
    write(tmp_path, {"exercise.yaml": HEAD + TWO_EXAMPLES, "reference.py": ADULT})
    weak = run("audit", tmp_path)
    assert weak.returncode == 1
    assert "exercise.yaml:4: lazy answer: code that has the shown cases hard-coded" in weak.stdout
    assert "reference.py:2: hole" in weak.stdout
    assert "+     return leeftijd > 18" in weak.stdout
    assert ">>> volwassen(18)" in to_paste(weak.stdout)
    hidden = "    hidden: |\n" + textwrap.indent(to_paste(weak.stdout), " " * 6)
    mended = run("audit", write(tmp_path, {"exercise.yaml": HEAD + TWO_EXAMPLES + hidden}))
    assert mended.returncode == 0, mended.stdout


def test_a_faulty_exercise_is_1_and_a_missing_one_2(tmp_path):
    write(tmp_path, {"exercise.yaml": HEAD + TWO_EXAMPLES, "reference.py": "def volwassen(n): return True"})
    faulty = run("audit", tmp_path)
    assert faulty.returncode == 1
    assert "exercise.yaml:6: " in faulty.stdout
    assert run("audit", "nergens").returncode == 2


def test_finds_a_boundary_that_generate_allows_but_did_not_hit(audited):
    text = "functions: {f: {cases: '>>> f(9000)', generate: {count: 8, args: {n: 'integers(0, 9999)'}}}}"
    found = audited(text, "def f(n):\n    return n >= 4321\n")
    holes = {hole.edit.source.split("return ")[1].strip(): hole.attempt.case for hole in found.holes}
    assert holes["n > 4321"].trial.steps[0].source == "f(4321)"


def test_an_edit_that_differs_only_outside_the_domain_is_set_apart(audited):
    text = "functions: {f: {cases: '>>> f(1)', generate: {args: {n: 'integers(1, 9)'}}}}"
    found = audited(text, "def f(n):\n    return n * n if n >= 0 else 0\n")
    assert found.passed
    assert any("n > 0" in edit.source for edit in found.alike)
    assert "Set apart: " in describe(found, everything=False)


def test_edits_that_were_hardly_tried_leave_the_audit_inconclusive(audited):
    text = """\
        functions:
          f:
            cases: [{call: "f('a.txt')", files: {a.txt: "b\\na"}}]
            hidden: [{call: "f('a.txt')", files: {a.txt: "z\\ny\\nx"}}]
        """
    found = audited(text, "def f(pad):\n    return sorted(open(pad).read().split())\n")
    report = describe(found, everything=False)
    assert not (found.passed or found.holes or found.lazy)
    assert "exercise.yaml:4: inconclusive: `f` was tried on only 2 inputs" in report
    assert "add `generate`, with `args` and `files`" in report
    assert ": inconclusive (" in report.splitlines()[-1]


def test_notes_a_line_that_no_case_reaches(audited):
    text = "functions: {f: {cases: '>>> f(1)', generate: {args: {n: 'integers(1, 9)'}}}}"
    found = audited(text, "def f(n):\n    if n >= 100:\n        return n - 10\n    return n + 1\n")
    assert re.findall(r"reference.py:(\d+): note", describe(found, everything=False)) == ["3"]


def test_lists_that_are_sorted_by_accident_get_another_order(audited):
    text = "functions: {f: {cases: '>>> f([1, 2, 3])', hidden: '>>> f([4, 6])'}}"
    found = audited(text, "def f(a):\n    return sorted(a)[-1]\n")
    assert any("sorted" not in hole.edit.source for hole in found.holes)


def test_lists_whose_order_matters_stay_sorted(audited):
    text = "functions: {f: {cases: '>>> f([1, 2, 3], 2)', hidden: '>>> f([4, 6], 5)'}}"
    found = audited(text, "from bisect import bisect\ndef f(a, x):\n    return bisect(a, x)\n")
    calls = [ast.parse(case.trial.steps[0].source).body[0].value for case in found.further["f"].cases]
    lists = [ast.literal_eval(call.args[0]) for call in calls]
    assert len(lists) > 20 and all(items == sorted(items) for items in lists)


def test_an_edit_that_hangs_is_caught(audited):
    text = "functions: {f: {cases: '>>> f(3)', hidden: \">>> f(0)\\n>>> f(1)\\n>>> f(2)\"}}"
    found = audited(text, "def f(n):\n    while n > 0:\n        n -= 2\n    return n\n")
    assert not any("-=" not in edit.source for edit in [*found.alike, *(hole.edit for hole in found.holes)])


def test_the_input_for_a_program_can_be_pasted(audited):
    text = "program:\n  cases:\n    - stdin: '3'\n    - stdin: '30'\n"
    reference = "print('ja' if int(input()) >= 10 else 'nee')\n"
    pasted = to_paste(describe(audited(text, reference), everything=False))
    assert '- stdin: "10\\n"' in pasted
    assert audited(text + "  hidden:\n" + textwrap.indent(pasted, "    "), reference).passed


def test_an_input_with_files_can_be_pasted(audited):
    text = """\
        functions:
          f:
            generate: {count: 1, args: {n: "integers(0, 3)"}, files: {in.txt: "{n}"}, writes: [uit.txt]}
            cases:
              - {call: f(), files: {in.txt: 3}, writes: [uit.txt]}
        """
    reference = "def f():\n    n = int(open('in.txt').read())\n    with open('uit.txt', 'w') as uit:\n"
    reference += "        uit.write(str(n > 1))\n"
    pasted = to_paste(describe(audited(text, reference), everything=False))
    assert '- call: "f()"\n  files: {"in.txt": ' in pasted
    assert audited(textwrap.dedent(text) + "    hidden:\n" + textwrap.indent(pasted, " " * 6), reference).passed


def test_annotations_give_inputs_where_the_cases_do_not(audited):
    found = audited("functions: {f: {cases: '>>> f(2 * 9)'}}", "def f(n: int):\n    return n > 5\n")
    assert found.holes
    assert "follows from the annotations" in describe(found, everything=False)


@pytest.mark.parametrize(
    ("text", "lazy"),
    [
        (r'functions: {f: {cases: ">>> f(2)\nTrue", hidden: ">>> f(4)\nTrue"}}', "the same result"),
        (r'functions: {f: {cases: ">>> f(0, [1])\n[1]", hidden: ">>> f(0, [2])\n[2]"}}', "argument number 2"),
        (r'functions: {f: {cases: ">>> f(1)\n2\n>>> f(2)\n3", hidden: ">>> f(9)\n3"}}', "hard-coded"),
        (r'functions: {f: {cases: ">>> f(1)\n2\n>>> f(2)\n3", hidden: ">>> f(9)\n10"}}', None),
        (r'functions: {f: {cases: ">>> f(1)\n2", hidden: ">>> f(9)\n10", check: "c.py:ok"}}', "the same result"),
        (r'functions: {f: {cases: ">>> f(1) == 2\nTrue", hidden: ">>> f(9) == 10\nTrue"}}', None),
        (r'functions: {f: {cases: ">>> f()\nHallo"}}', None),
        ("program: {cases: [{stdin: 1, stdout: a}], hidden: [{stdin: 2, stdout: a}]}", "the same result"),
        ("program: {cases: [{stdin: 1, stdout: 1}], hidden: [{stdin: 2, stdout: 2}]}", "its input back"),
        ("program: {cases: [{stdin: 1, stdout: a}, {stdin: 2, stdout: b}]}", "hard-coded"),
        ("program: {cases: [{stdout: Hallo}]}", None),
        (r'classes: {C: {cases: ">>> c = C(1)\n>>> c.n\n1", hidden: ">>> c = C(-1)\n>>> c.n\n1"}}', "the same result"),
        (r'classes: {C: {cases: ">>> c = C(1)\n>>> c.n\n1\n>>> c.op()\n>>> c.n\n2"}}', "hard-coded"),
        (r'classes: {C: {cases: ">>> c = C(1)\n>>> c.n\n1", hidden: ">>> c = C(5)\n>>> c.n\n5"}}', None),
    ],
)
def test_lazy_answers_need_no_reference(audited, text, lazy):
    found = audited(text, c_py="def ok(case): return case.actual > 0")
    assert [lazy in answer.description for answer in found.lazy] == [True] * bool(lazy)
    assert "no `reference` to edit" in describe(found, everything=False)


def varied(calls, bounds=None):
    cases = tuple(Case("shown", Trial((Step(call),)), (Expected(),)) for call in calls)
    drafts = variations(Part("f", "function", cases), bounds or Boundaries(), 60)
    calls = [ast.parse(draft.case.trial.steps[0].source).body[0].value for draft in drafts]
    return [[ast.literal_eval(argument) for argument in call.args] for call in calls]


@given(st.lists(st.integers(), min_size=2, max_size=4, unique=True))
def test_varied_numbers_stay_between_the_given_ones(numbers):
    assert all(min(numbers) <= n <= max(numbers) for [n] in varied([f"f({n})" for n in numbers]))


LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
VALUES = st.recursive(LEAVES, lambda v: st.lists(v) | st.tuples(v, v) | st.dictionaries(st.text(), v), max_leaves=8)


@given(st.lists(VALUES, min_size=1, max_size=3))
def test_variations_keep_the_types(values):
    bounds = Boundaries(frozenset([0, 2.5]))
    assert {type(value) for [value] in varied([f"f({value!r})" for value in values], bounds)} <= set(map(type, values))


def test_variations_keep_what_the_cases_share():
    bounds = boundaries("def f(a, b, c, d):\n    return d == 'steen' and len(a) > 0")
    found = varied(["f([1, 4, 9], [3, 1, 2], '08:30', 'steen')", "f([2, 5], [7, 7], '23:05', 'schaar')"], bounds)
    assert len(found) > 20
    for ordered, as_long, time, word in found:
        assert ordered == sorted(ordered)
        assert len(ordered) == len(as_long) > 0
        assert min(ordered + as_long) >= 0
        assert (time in ("08:30", "23:05"), word in ("steen", "schaar")) == (True, True)


def test_a_count_stays_within_its_list_and_a_list_is_empty_only_where_the_reference_expects_it():
    calls = ["f([4, 9, 1], 2)"]
    assert all(0 < count <= len(items) for items, count in varied(calls))
    assert [[]] not in varied(["f([4, 9])"], boundaries("def f(items): return items[0]"))
    assert [[]] in varied(["f([4, 9])"], boundaries("def f(items): return 0 if not items else items[0]"))


def test_a_test_of_divisibility_asks_for_nearby_multiples_and_not_for_zero():
    bounds = boundaries("def f(jaar): return jaar % 4 == 0 and (jaar % 100 != 0 or jaar % 400 == 0)")
    years = {year for [year] in varied(["f(2024)", "f(2019)"], bounds)}
    assert {2000, 2100, 2400} <= years and min(years) == 2000


def test_two_arguments_can_tie():
    assert any(first == second for first, second in varied(["f(3, 5)", "f(2, 9)"]))


def test_a_class_is_varied_too(audited):
    reference = """
        class Kast:
            def __init__(self, vakken):
                self.vakken = vakken
            def past(self, dozen):
                return dozen <= self.vakken
        """
    found = audited('classes: {Kast: {cases: ">>> k = Kast(4)\\n>>> k.past(2)\\n>>> k.past(7)"}}', reference)
    assert any("dozen < self.vakken" in hole.edit.source for hole in found.holes)
    assert to_paste(describe(found, everything=False)).startswith(">>> k = Kast(")
