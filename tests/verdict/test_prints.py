"""`print(f(x))` compares as `f(x)` would."""

import pytest

BOTH = pytest.mark.parametrize("with_reference", [True, False])


@BOTH
@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("0.3", ["return 0.3", "return 0.1 + 0.2", "print('x is', 1); return 0.3"], ["print(0.3)", "return 0.31"]),
        ("{8, 0}", ["return {8, 0}", "return {0, 8}"], ["return {8}", "return [8, 0]"]),
        ("{'a': 1, 'b': 2}", ["return {'a': 1, 'b': 2}", "return {'b': 2, 'a': 1}"], ["return {'a': 2, 'b': 1}"]),
        ("4", ["return 4", "print(4); return 4"], ["return 4.0", "print(4); return ''", "print(4)"]),
        ("a\nb", ["return 'a\\nb'", "return 'a \\nb\\n'"], ["return 'a b'", "print('a\\nb')"]),
        ("a b", ["return 'a b'"], ["print('a', end=' '); return 'b'"]),
        ("None", ["pass", "print('bezig')"], ["return 0"]),
    ],
)
def test_one_printed_result(session_suite, misjudged, with_reference, text, right, wrong):
    right, wrong = ([f"def f(): {body}" for body in bodies] for bodies in (right, wrong))
    suite = session_suite(f">>> print(f())\n{text}", right[0] if with_reference else None)
    assert misjudged(suite, right, wrong) == []


@pytest.mark.parametrize(
    "step",
    ["print('som:', f(1), f(2), sep=' | ')", "for x in (1, 2): print(f(x), end=' ')", "print(*map(f, (1, 2)))"],
)
def test_several_printed_results(session_suite, misjudged, step):
    suite = session_suite(f">>> {step}", "def f(x): return x * 0.3")
    right = ["def f(x): print(x); return x * (0.1 + 0.2)"]
    assert misjudged(suite, right, ["def f(x): return 0.3", "def f(x): return str(x * 0.3)"]) == []


def test_a_wrong_printed_result_is_reported_as_a_result(session_suite, graded):
    [part] = graded(session_suite(">>> print(f(2))", "def f(x): return x * x"), "def f(x): print(x * x)").parts
    case = part.cases[0]
    assert (case.channel, case.expected, case.actual, case.printed) == ("value", "4", "None", "4\n")
    assert part.findings[0].code == "prints-instead-of-returns"


def test_the_settings_for_text_apply_to_a_printed_string(session_suite, misjudged):
    suite = session_suite(
        ">>> print(f())", "def f(): return 'Pi is 3.14'", keys="compare: {capitals: ignore, decimals: 2}"
    )
    assert misjudged(suite, ["def f(): return 'pi is 3.1416'"], ["def f(): return 'pi is 3.2'"]) == []


def test_printed_lines_in_any_order(session_suite, misjudged):
    suite = session_suite(">>> for x in f(): print(x)", "def f(): return [1, 2]", keys="compare: {order: any}")
    assert misjudged(suite, ["def f(): return [2, 1]"], ["def f(): return [2, 2]"]) == []


@BOTH
def test_what_the_function_prints_counts_where_the_case_shows_it(session_suite, misjudged, with_reference):
    right = "def f(): print('bezig'); return 4"
    suite = session_suite(">>> print(f())\nbezig\n4", right if with_reference else None)
    assert misjudged(suite, [right], ["def f(): return 4", "def f(): print('bezig\\n4'); return ''"]) == []


ACCOUNT = """
class K:
    def __init__(self): self.saldo = 0.3
    def __str__(self): return f"saldo: {self.saldo}"
"""


def test_a_printed_object_is_its_own_text(session_suite, misjudged):
    suite = session_suite(">>> print(K())", ACCOUNT, name="K")
    right = [ACCOUNT.replace("0.3", "0.1 + 0.2; print('nieuw')"), ACCOUNT.replace("__str__", "__repr__")]
    right += [ACCOUNT + "    def __repr__(self): 1 / 0"]
    wrong = [ACCOUNT.replace('return f"saldo: {self.saldo}"', 'print("saldo: 0.3"); return ""')]
    wrong += [ACCOUNT.replace("__str__", "tekst"), ACCOUNT.replace("0.3", "0.4")]
    assert misjudged(suite, right, wrong) == []


def test_the_text_of_an_object_must_be_returned_unless_the_case_says_prints(session_suite, suite_of, misjudged):
    start = "class P:\n    def __repr__(self): return 'P(1)'\n"
    returns, prints = start + "def f(): return P()", start + "def f(): print(P())"
    assert misjudged(session_suite(">>> f()\nP(1)"), [returns], [prints, "def f(): return 'P(1)'"]) == []
    assert misjudged(suite_of("functions: {f: {cases: [{call: f(), returns: P(1)}]}}"), [returns], [prints]) == []
    assert misjudged(session_suite(">>> f()  # prints\nP(1)"), [prints], [returns]) == []


def test_a_printing_part_is_silent_where_a_case_states_only_its_result(suite_of, misjudged):
    suite = suite_of("functions: {f: {prints: true, cases: [{call: f(), returns: 1}]}}")
    assert misjudged(suite, ["def f(): return 1"], ["def f(): print('a'); return 1"]) == []


def test_a_float_after_a_label_has_its_tolerance_without_a_reference(session_suite, misjudged):
    right, wrong = ["def f(): return 0.1 + 0.2"], ["def f(): return 0.31"]
    assert misjudged(session_suite(">>> print('som', f())\nsom 0.3"), right, wrong) == []
    assert misjudged(session_suite(">>> print('som', f())\nsom 0.30"), ["def f(): return '0.30'"], right) == []


def test_text_with_brackets_that_is_no_python_may_be_printed(session_suite, misjudged):
    assert misjudged(session_suite(">>> f()\nStart(!)"), ["def f(): print('Start(!)')"]) == []


@pytest.mark.parametrize(
    ("stated", "printed", "status"),
    [
        ("0.15000000000000002 m", "0.15000000000000005 m", "passed"),
        ("0.30000000000000004", "0.3", "passed"),
        ("0.3", "0.30000000000000004", "failed"),
        ("0.30000000000000004", "0.30", "failed"),
        ("0.3333333333333333", "0.333333333333", "failed"),
        ("0.3333333333333333333333333333", "0.3333333333333333", "failed"),
        ("0.30000000000000004 1.0", "0.3 1", "failed"),
        ("12345678901234567", "12345678901234568", "failed"),
    ],
)
def test_the_last_digits_of_an_unrounded_float_are_noise_in_text_too(suite_of, graded, stated, printed, status):
    suite = suite_of(f"program:\n  cases: [{{stdout: '{stated}'}}]")
    assert graded(suite, f"print('{printed}')").status == status


@pytest.mark.parametrize(
    ("result", "status"),
    [
        ("{3 / 10}", "passed"),
        ("{1 * 0.3}", "passed"),
        ("{round(3 * 0.1, 2)}", "failed"),
        ("{3 * 0.1:.1f}", "failed"),
        ("{3 * 0.1:.3}", "failed"),
        ("{3 * 0.1:g}", "failed"),
        ("{'%.1f' % (3 * 0.1)}", "failed"),
        ("{3 * __import__('decimal').Decimal('0.1')}", "failed"),
    ],
)
def test_a_short_float_may_get_noise_unless_the_reference_rounds(suite_of, graded, result, status):
    suite = suite_of("program:\n  cases: [{stdout: 0.3 m}]", f'print(f"{result} m")')
    assert graded(suite, "print(3 * 0.1, 'm')").status == status
    assert graded(suite, "print(0.3000000001, 'm')").status == graded(suite, "print('0.30 m')").status == "failed"
