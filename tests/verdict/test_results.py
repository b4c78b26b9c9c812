"""Exceptions, tiny floats and results that are far too large."""

import pytest

from grader.model.result import for_student
from grader.model.values import show
from grader.verdict.program import program_for

RAISES = ">>> f(-1)\nTraceback (most recent call last):\n"
ON_PURPOSE = ["raise Exception", "raise ValueError('negatief')", "assert x > 0", "raise TypeError(x)"]
SLIPS = ["print('negatief: ' + x)", "raise Exeption()", "raise 'negatief'", "return [][x]", "raise ValueError('' + x)"]


@pytest.mark.parametrize("reference", ["def f(x): raise Exception", None])
def test_a_slip_is_not_the_expected_exception(session_suite, misjudged, reference):
    right, wrong = ([f"def f(x): {body}" for body in bodies] for bodies in (ON_PURPOSE, SLIPS))
    assert misjudged(session_suite(RAISES + "Exception", reference), right, [*wrong, "def f(): raise Exception"]) == []


def test_an_error_that_the_reference_runs_into_is_no_slip(session_suite, misjudged):
    source = "import math\ndef f(x): return math.sqrt(x)"
    assert misjudged(session_suite(RAISES + "Exception", source), [source], ["def f(x): return sqrt(x)"]) == []
    assert misjudged(session_suite(RAISES + "ValueError"), [source]) == []
    assert (
        misjudged(
            session_suite(RAISES + "Exception: invalid literal for int() with base 10: 'a'"), ["f = lambda x: int('a')"]
        )
        == []
    )


@pytest.mark.parametrize(
    ("calls", "reference", "right", "wrong"),
    [
        (["180", "360"], "math.sin(math.radians(x))", ["0.0", "math.cos(math.radians(90 - x))"], ["1e-6"]),
        (["1"], "math.sin(math.pi) ** 2", ["0.0"], ["0.1"]),
        (["1000.1"], "x * 3 / 7 * 7 - x - x - x", ["0.0"], ["0.1"]),
        (["2", "1e25"], "6.674e-11 * x", ["x * 6.674 / 1e11"], ["6.674e-11 * x if x > 2 else 0.0"]),
        (["9.109e-31"], "x * 2.998e8**2", ["x * 2.998e8 * 2.998e8"], ["0.0", "x * 3e8**2"]),
        (["18"], "1 / math.factorial(x)", ["math.exp(-math.lgamma(x + 1))"], ["1 / math.factorial(x + 1)"]),
        (["1"], "(0.0, 1.6e-19)", ["(math.sin(math.pi), 1.6e-19)"], ["(0.0, 0.0)"]),
    ],
)
def test_tiny_results_count_and_rounding_noise_does_not(session_suite, misjudged, calls, reference, right, wrong):
    source = "import math\ndef f(x): return {}".format
    suite = session_suite("\n".join(f">>> f({call})" for call in calls), source(reference))
    assert misjudged(suite, map(source, right), map(source, wrong)) == []


def test_without_a_reference_the_size_of_a_float_tells_noise(session_suite, misjudged):
    zero = ["def f(): return 0.0"]
    assert misjudged(session_suite(">>> f()\n1.2246467991473532e-16"), right=zero) == []
    assert misjudged(session_suite(">>> f()\n1.6e-19"), wrong=zero) == []
    assert misjudged(session_suite(">>> f()\n4e-12"), wrong=zero) == []


@pytest.mark.parametrize(
    ("body", "start"),
    [
        ("return tuple(range(400_000))", "(0, 1, 2, 3"),
        ("return 'ab' * 10**6", "'abab"),
        ("x = []\n    for _ in range(60): x = [x, x]\n    return x", "[[[["),
        ("return {n: n for n in range(10**5)}", "{0: 0, 1: 1"),
    ],
)
def test_no_more_is_sent_than_could_match(session_suite, graded, sandbox, body, start):
    suite, source = session_suite(">>> f()\n(1, 2)"), f"def f():\n    {body}"
    with sandbox.open(program_for(suite, source, {})) as session:
        [(seen,)] = session.run([suite.parts[0].cases[0].trial], 5)
    assert len(seen.value) < 3000
    assert show(seen.value).startswith(start)
    [part] = graded(suite, source).parts
    assert (part.status, part.cases[0].stop, part.findings[0].code) == ("failed", None, "wrong-value")


def test_a_large_right_answer_has_its_room(session_suite, misjudged):
    suite = session_suite(">>> f()", "def f(): return [1.0] * 20_000")
    assert misjudged(suite, ["def f(): return [0.9999999999999999] * 20_000"]) == []


def test_a_checker_gets_an_answer_of_any_size(suite_of, misjudged):
    text = "functions: {f: {check: 'checks.py:ok', cases: [{call: f(), returns: '[0]'}]}}"
    suite = suite_of(text, checks="def ok(case): return not any(case.actual)")
    assert misjudged(suite, ["def f(): return [0] * 50_000"]) == []


def test_no_hint_is_sought_where_every_result_is_far_too_large(session_suite, graded, monkeypatch):
    monkeypatch.setenv("GRADER_DEBUG", "1")
    suite, source = session_suite(">>> f(2)\n[0, 1]\n>>> f(3)\n[0, 1, 2]"), "def f(n): return list(range(n + {}))"
    codes = [{f.code for f in graded(suite, source.format(n), hints=True).parts[0].findings} for n in (1, 10**5)]
    assert ["line-hint" in each for each in codes] == [True, False]


def test_a_student_does_not_learn_how_a_checker_fails_in_a_hidden_case(suite_of, graded):
    checker = "def check(case):\n    return 6 % [0, 1, 2][case.actual] == 0"
    part = "functions:\n  f:\n    check: c.py:check\n    cases: [{call: f(1), returns: '1'}]\n"
    suite = suite_of(part + "    hidden: [{call: f(2), returns: '2'}]", c=checker)
    results = [graded(suite, f"def f(n): return n if n == 1 else {answer}") for answer in (0, 3)]
    assert [each.status for each in results] == ["not-graded"] * 2
    assert "ZeroDivisionError" in results[0].findings[0].fields["reason"]
    assert for_student(results[0]).findings == for_student(results[1]).findings != ()


def test_an_iterator_is_drained_no_further_than_could_match(session_suite, graded):
    source = "def f():\n    for _ in range(500):\n        yield 'x' * 10_000\n    raise KeyError"
    [part] = graded(session_suite(">>> f()", "def f(): yield 'x'"), source).parts
    assert part.status == "failed"
    assert "KeyError" not in repr(part)
