"""What earns points: no guess and no preparation, and a method or a case what the teacher gives it."""

import time

import pytest

from grader.exercise import pack
from grader.model.errors import ExerciseError
from grader.model.result import for_student
from grader.packs.students import without_hidden

PARITY = "print('oneven' if int(input()) % 2 else 'even')"


def program(shown, hidden=()):
    cases = [", ".join(f"{{stdin: '{number}'}}" for number in numbers) for numbers in (shown, hidden)]
    return f"program: {{cases: [{cases[0]}], hidden: [{cases[1]}]}}"


@pytest.mark.parametrize(("shown", "hidden"), [((1, 3, 5, 2), ()), ((3,), (5, 4)), ((), (1, 2)), ((2,), (5,))])
@pytest.mark.parametrize(
    "guess", ["print('oneven')", "n = int(input('Getal: '))\nprint('oneven' if n % 1 == 0 else n)"]
)
def test_one_answer_for_every_input_earns_nothing(suite_of, graded, shown, hidden, guess):
    [part] = for_student(graded(suite_of(program(shown, hidden), PARITY), guess)).parts
    assert (part.score, "one-answer" in [finding.code for finding in part.findings]) == (0, True)
    assert part.passed > 0


@pytest.mark.parametrize(
    ("shown", "hidden", "source", "score"),
    [
        ((1, 3, 5, 2), (), PARITY.replace("'even'", "'Even'"), 0.75),
        ((3,), (5, 4), PARITY.replace("'even'", "'Even'"), 0.75),
        ((3,), (5, 400, 2), "print('even' if input() == '400' else 'oneven')", 0.83),
        ((1, 3), (5,), "print('oneven' if input() < '5' else 1 / 0)", 0.5),
        ((2,), (5,), "print('oneven' if int(input()) else 'even')", 0.5),
        ((33,), (4,), "print({'33': 'oneven'}[input()])", 0.5),
    ],
)
def test_code_with_two_answers_keeps_its_share(suite_of, graded, shown, hidden, source, score):
    assert graded(suite_of(program(shown, hidden), PARITY), source).score == score


@pytest.mark.parametrize(
    ("session", "keys", "reference", "guess"),
    [
        (">>> f(2)\n>>> f(3)", "", "return x == 2", "print(x); return True"),
        (">>> print(f(2))\n>>> f(3)", "", "return x == 2", "return True"),
        (">>> f([1])\n>>> f([2, 1])", "arguments: compare", "x.sort()", "pass"),
        (">>> f(0)\n>>> f(1)", "raises: [ZeroDivisionError]", "return 1 / x", "raise ZeroDivisionError"),
        (">>> f(0)\n>>> f(1)", "", "return x or None", "pass"),
        (">>> f('aa')", "hidden: \">>> f('ab')\"", "return x == x[::-1]", "return True"),
    ],
)
def test_a_function_can_guess_in_many_ways(session_suite, graded, session, keys, reference, guess):
    [part] = graded(session_suite(session, f"def f(x): {reference}", keys=keys), f"def f(x): {guess}").parts
    assert (part.passed, part.score) == (1, 0)


def test_an_error_on_another_input_makes_no_second_answer(suite_of, graded):
    assert graded(suite_of(program((3,), (4,)), PARITY), "1 / int(input())\nprint('oneven')").score == 0


def test_an_exit_code_that_does_not_count_makes_no_second_answer(suite_of, graded):
    assert graded(suite_of(program((1, 2)), PARITY), "print('oneven')\nexit(int(input()))").score == 0


def test_a_changed_argument_is_an_answer(session_suite, graded):
    suite = session_suite(">>> f([2, 1])\n>>> f([3, 5, 4])", "def f(x): x.sort()", keys="arguments: compare")
    assert graded(suite, "def f(x): x.reverse()").score == 0.5


def test_a_written_file_is_an_answer(suite_of, graded):
    cases = ", ".join(f"{{call: f({n}), writes: [a.txt]}}" for n in (1, -2))
    source = "def f(n):\n  with open('a.txt', 'w') as file: file.write(str({}))".format
    assert graded(suite_of(f"functions: {{f: {{cases: [{cases}]}}}}", source("abs(n)")), source("n")).score == 0.5


def test_a_class_can_guess(session_suite, graded):
    reference = "class K:\n    def __init__(s, n): s.n = n\n    def leeg(s): return not s.n"
    suite = session_suite(">>> k = K(0)\n>>> k.leeg()\n>>> k = K(1)\n>>> k.leeg()", reference, name="K")
    assert graded(suite, reference.replace("not s.n", "True")).score == 0
    assert graded(suite, reference.replace("not s.n", "not s.n or None")).score == 0.5


def test_the_answer_to_a_failed_hidden_case_does_not_move_the_score(suite_of, graded):
    source = "print('gezien' if input() == '4712' else 'oneven')"
    one, other = (for_student(graded(suite_of(program((3,), (n,)), PARITY), source)) for n in (4712, 5712))
    assert one == other


DICE = "import random\ndef f(n): return [random.randint(1, 6) for _ in range(n)]"


@pytest.mark.parametrize(
    ("head", "session", "cases"),
    [
        ("setup: import random", "random.seed(1) | f(5) | random.seed(2) | f(9)", [2, 2]),
        ("", "from random import seed | seed(1) | f(5) | f(1)", [3, 3]),
        ("setup: 'def begin(): pass'", "begin() | begin() | f(1) | begin()", [4]),
        ("setup: 'def probeer(n): return f(n)'", "probeer(1) | probeer(2)", [1, 1]),
        ("setup: gezien = []", "f(1) | len(gezien) | f(2)", [1, 1, 1]),
    ],
)
def test_a_step_that_only_prepares_is_no_case(session_suite, head, session, cases):
    suite = session_suite("\n".join(f">>> {step}" for step in session.split(" | ")), DICE, head=head)
    assert [len(case.trial.steps) for case in suite.parts[0].cases] == cases


def test_a_seed_earns_nothing_and_reaches_its_case(suite_of, graded):
    suite = suite_of("setup: import random\nfunctions: {f: {cases: [{call: random.seed(1)}, {call: f(5)}]}}", DICE)
    assert graded(suite, "def f(n): return [2, 5, 1, 3, 1]").status == "passed"
    assert graded(suite, "def f(n): return n").score == 0


def test_results_that_were_pasted_after_one_seed_hold(session_suite, graded):
    suite = session_suite(">>> import random\n>>> random.seed(3)\n>>> f(1)\n[2]\n>>> f(1)\n[5]", DICE)
    assert graded(suite, DICE).parts[0].passed == 2


WEIGHTED = """
functions:
  f:
    KEYS
    cases:
      - |
        >>> f(1)  # points: 3  # hint: Denk na.
        >>> f(2)
        >>> f(3)
      - {call: f(4), points: 0.5}
    hidden: |
      >>> f(5)
"""


@pytest.mark.parametrize(
    ("keys", "wrong_on", "scores"),
    [("", 1, (1.5, 4.5)), ("", 2, (4.25, 4.5)), ("", 4, (4, 4.5)), ("", 5, (4, 4.5)), ("points: 7.5", 5, (5.5, 7.5))],
)
def test_a_case_can_have_points(suite_of, graded, keys, wrong_on, scores):
    suite = suite_of(WEIGHTED.replace("KEYS", keys), "def f(x): return x")
    result = graded(suite, f"def f(x): return -1 if x == {wrong_on} else x")
    assert (result.score, result.max_score) == scores
    assert suite.parts[0].cases[0].hint == {"nl": "Denk na."}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [("KEYS", "points: 3", "adds up to 3.5"), ("points: 3 ", "points: drie ", "must be a number")],
)
def test_points_that_cannot_be_are_refused(suite_of, old, new, said):
    with pytest.raises(ExerciseError, match=said):
        suite_of(WEIGHTED.replace(old, new).replace("KEYS", ""), "def f(x): return x")


METHODS = """
classes:
  K:
    methods:
      dubbel:
        points: 4
        cases: |
          >>> K().dubbel(2)
          >>> K().dubbel(3)
        hidden: '>>> K().dubbel(4)'
      half:
        cases: '>>> K().half(2)'
"""
CLASS = "class K:\n    def dubbel(s, n): return n + n\n    def half(s, n): return n // 2"


def test_a_method_can_have_points(suite_of, graded, tmp_path):
    suite = suite_of(METHODS, CLASS)
    sources = [CLASS, CLASS.replace("half", "helft"), CLASS.replace("n + n", "n * n"), CLASS.replace("+ n", "+ n % 4")]
    assert [graded(suite, source).score for source in sources] == [5, 4, 2, 3]
    (tmp_path / "pack.zip").write_bytes(pack.dump(without_hidden(suite)))
    assert graded(pack.read(tmp_path / "pack.zip"), sources[1]).score == 3.33
    with pytest.raises(ExerciseError, match="adds up to 5"):
        suite_of(METHODS.replace("    methods", "    points: 6\n    methods"), CLASS)


def test_a_total_is_rounded_once(suite_of, graded):
    parts = "".join(
        f"  {name}:\n    cases: |\n" + "".join(f"      >>> {name}({n})\n" for n in range(3)) for name in "fgh"
    )
    result = graded(suite_of("functions:\n" + parts, "f = g = h = abs"), "def f(x): return -x\ng = h = f")
    assert ([part.score for part in result.parts], result.score) == ([0.33] * 3, 1)


def test_a_deadline_that_the_machine_missed_is_no_grade(session_suite, graded):
    result = graded(session_suite(">>> f()\n1"), "def f(): return 1", deadline=time.monotonic())
    assert (result.status, result.score) == ("not-graded", None)


def test_a_pause_of_the_machine_costs_no_time(suite_of, graded, monkeypatch):
    suite = suite_of("limits: {total_seconds: 1}\n" + program(range(5)), PARITY)
    hours = iter(range(0, 10**9, 3600))
    monkeypatch.setattr("grader.verdict.timing.time", type("Paused", (), {"monotonic": hours.__next__}))
    assert graded(suite, PARITY).status == "passed"


def test_the_report_says_that_a_given_module_replaced_the_students(session_suite, graded):
    given = "def f(): return 1\n"
    suite = session_suite(">>> f()\n1", head=f"files: {{hulp.py: '{given.strip()}'}}")
    [finding] = graded(suite, "from hulp import f", {"hulp": b"def f(): return 0"}).findings
    assert (finding.code, finding.fields, finding.remark) == ("given-module", {"file": "hulp.py"}, True)
    assert graded(suite, "from hulp import f", {"hulp": given.encode(), "ander": b"x = 1"}).findings == ()


@pytest.mark.parametrize(
    ("reference", "source", "earns"),
    [
        ("print(n, 'is', 'oneven' if n % 2 else 'even')", "print(n, 'is oneven')", False),
        ("print(n, 'is', 'oneven' if n % 2 else 'even')", "print(n, 'is', 'oneven' if n % 2 else 'Even')", True),
        ("print('Afstand:', abs(n))", "print('Afstand:', n)", True),
    ],
)
@pytest.mark.parametrize(("shown", "hidden"), [((3, 5, -4), ()), ((3,), (5, -4))])
def test_repeating_the_input_makes_no_second_answer(suite_of, graded, shown, hidden, reference, source, earns):
    suite = suite_of(program(shown, hidden), f"n = int(input())\n{reference}")
    assert bool(graded(suite, f"n = int(input())\n{source}").score) == earns


def test_spaces_that_are_not_compared_make_no_second_answer(suite_of, graded):
    suite = suite_of("program:\n  cases: [{stdin: '3', stdout: oneven}, {stdin: '4', stdout: even}]")
    assert graded(suite, "print('oneven' + ' ' * int(input()))").score == 0
