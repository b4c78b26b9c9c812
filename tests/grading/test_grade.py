import time

import msgspec
import pytest

from grader.model.errors import ExerciseError
from grader.model.result import for_student
from grader.report.render import render

IDENTITY = "def f(x):\n    return x\n"
GROUPS = """
limits: {seconds: 0.2}
functions:
  f:
    points: 6
    cases: |
      >>> f(100)
      >>> f(101)
    hidden: |
      >>> f(987654)
    generate:
      args:
        x: integers(0, 39)
"""


@pytest.mark.parametrize(
    ("wrong_on", "score"), [("x == 100", 5.0), ("x == 987654", 4.0), ("x < 10", 5.5), ("False", 6)]
)
def test_groups_weigh_the_same(suite_of, graded, wrong_on, score):
    assert graded(suite_of(GROUPS, IDENTITY), f"def f(x): return -1 if {wrong_on} else x").score == score


def test_all_or_nothing(suite_of, graded):
    assert graded(suite_of("scoring: all\n" + GROUPS, IDENTITY), "def f(x): return x or 1").score == 0


@pytest.mark.parametrize(
    ("misdeed", "stop"),
    [
        ("while True: pass", "time-limit"),
        ("import time; time.sleep(30)", "time-limit"),
        ("import os; os._exit(0)", "exit"),
        ("exit()", "exit"),
        ("bytearray(10**9)", "memory-limit"),
        ("for _ in range(10**4): print('x' * 1000)", "output-limit"),
    ],
)
def test_a_stop_costs_only_the_cases_it_happens_in(suite_of, graded, misdeed, stop):
    [part] = graded(suite_of(GROUPS, IDENTITY), f"def f(x):\n    if x < 25:\n        {misdeed}\n    return x").parts
    assert part.groups == {"shown": (2, 2), "generated": (15, 40), "hidden": (1, 1)}
    assert (part.cases[part.example].call, part.cases[part.example].stop) == ("f(0)", stop)


def test_a_function_that_always_hangs_is_given_up(suite_of, graded):
    [part] = graded(suite_of(GROUPS, IDENTITY), "def f(x):\n    while True: pass").parts
    assert (part.score, part.findings[0].code, part.cases[-1].status) == (0, "time-limit", "skipped")


def test_a_deadline_keeps_what_was_graded(suite_of, graded):
    source = "import time\ndef f(x):\n    time.sleep(0.15 * (x < 100))\n    return x"
    result = graded(suite_of(GROUPS, IDENTITY), source, deadline=time.monotonic() + 4)
    assert (result.status, result.findings[0].cause) == ("failed", "total")
    assert result.parts[0].groups["shown"] == (2, 2)


def test_nothing_of_a_hidden_case_reaches_the_student(suite_of, graded):
    text = GROUPS + "  g:\n    cases: '>>> g()'\n"
    source = """
        seen = []
        def f(x):
            seen.append(x)
            if x > 1000:
                print(x)
                raise KeyError(x)
            return x
        def g():
            return seen
    """
    result = graded(suite_of(text, IDENTITY + "def g(): return 0"), source, hints=True)
    assert b"987654" in msgspec.json.encode(result)
    shown = for_student(result)
    assert b"987654" not in msgspec.json.encode(shown)
    assert b"KeyError" not in msgspec.json.encode(shown.parts)
    assert [finding.cause for finding in shown.parts[0].findings if finding.code != "line-hint"] == ["hidden"]


@pytest.mark.parametrize(
    ("key", "reference", "student", "status"),
    [
        ("arguments: unchanged", "return sorted(x)", "x.sort(); return x[:]", "failed"),
        ("arguments: unchanged", "return x[:]", "return x", "failed"),
        ("arguments: unchanged", "return x[:]", "x.append(0); x.pop(); return x[:]", "passed"),
        ("arguments: compare", "x.sort()", "x[:] = sorted(x)", "passed"),
        ("arguments: compare", "x.sort()", "x = sorted(x)", "failed"),
        ("arguments: compare", "pass", "x.sort()", "failed"),
        ("points: 1", "return sorted(x)", "x.sort(); return x", "passed"),
        ("points: 1", "return 1", "print('bezig'); return 1", "passed"),
        ("points: 1", "print(x)", "return x", "failed"),
        ("points: 1", "print(x)", "print(x, '')", "passed"),
        ("prints: true", "print(x); return 1", "return 1", "failed"),
        ("raises: [LookupError]", "return x[5]", "raise KeyError", "passed"),
        ("raises: [LookupError]", "return x[5]", "raise ValueError", "failed"),
        ("raises: [LookupError]", "return x[5]", "return None", "failed"),
    ],
)
def test_what_the_reference_does_is_expected(suite_of, graded, key, reference, student, status):
    suite = suite_of(f"functions:\n  f:\n    {key}\n    cases: '>>> f([2, 1])'\n", f"def f(x): {reference}")
    assert graded(suite, f"def f(x): {student}").status == status


@pytest.mark.parametrize("with_reference", [False, True])
@pytest.mark.parametrize(
    ("session", "right", "wrong"),
    [
        (">>> f()\n42", "return 42", "print(42)"),
        (">>> f()  # prints\n42", "print(42)", "return 42"),
        (">>> f()\nHallo\n\ndaar", "print('Hallo\\n\\ndaar')", "return 'Hallo\\n\\ndaar'"),
        (">>> f()\nbezig\n[1]", "print('bezig'); return [1]", "return [1]"),
        (">>> f()\nFraction(1, 2)", "import fractions; return fractions.Fraction(2, 4)", "return 0.5"),
        (">>> f()\nP(x=1, y=2)", "import collections as c; return c.namedtuple('P', 'x y')(1, 2)", "return 2, 1"),
        (">>> f()\ndefaultdict(<class 'int'>, {1: 2})", "return {1: 2}", "return {1: 3}"),
        (">>> f()\n[np.float64(1.5), np.True_]", "return [1.5, True]", "return [1.5, 1]"),
        (">>> f()\nNone", "pass", "return 0"),
        (">>> f()\nTraceback (most recent call last):\n  ...\nValueError: nee", "raise ValueError('nee')", "int('a')"),
    ],
)
def test_session_text_reads_the_same_with_and_without_a_reference(
    suite_of, graded, with_reference, session, right, wrong
):
    text = "functions:\n  f:\n    cases: |\n      " + session.replace("\n", "\n      ")
    suite = suite_of(text, f"def f(): {right}" if with_reference else None)
    assert [graded(suite, f"def f(): {body}").status for body in (right, wrong)] == ["passed", "failed"]


def test_a_program_does_not_suffer_from_its_own_earlier_run(suite_of, graded):
    suite = suite_of("program:\n  cases: [{stdin: a, stdout: a1}, {stdin: b, stdout: b1}, {stdin: c, stdout: c1}]\n")
    source = "import math\nmath.runs = getattr(math, 'runs', 0) + 1\nprint(input('Letter: ') + str(math.runs))"
    assert graded(suite, source).status == "passed"


def test_an_alternative_is_as_good(suite_of, graded):
    suite = suite_of("program:\n  cases:\n    - {stdout: Hallo, or: [{stdout: Hello}]}\n")
    results = [graded(suite, f"print('{word}')") for word in ("Hallo", "Hello", "Salut")]
    assert [result.status for result in results] == ["passed", "passed", "failed"]
    assert results[2].parts[0].cases[0].expected == "Hallo"


CHECKS = """
def deler(case):
    assert case.data == {"minstens": 2}
    return case.args[0] % case.actual == 0 or "Dat is geen deler."
"""
CHECKED = """
functions:
  f:
    check: {file: checks.py, function: deler, data: "{'minstens': 2}"}
    cases: |
      >>> f(12)
      2
"""


@pytest.mark.parametrize(
    ("answer", "status"), [("3", "passed"), ("5", "failed"), ("'3'", "failed"), ("None", "failed"), ("0", "not-graded")]
)
def test_a_checker_judges_and_its_own_fault_is_no_zero(suite_of, graded, answer, status):
    result = graded(suite_of(CHECKED, checks=CHECKS), f"def f(n): return {answer}")
    assert (result.status, result.score is None) == (status, status == "not-graded")


@pytest.mark.parametrize(
    "source",
    ["x = " + "(" * 5000, "x = " + "-" * 100_000 + "1", "x = 1" + "+1" * 100_000, "x = a" + ".b" * 100_000],
    ids=["brackets", "signs", "sum", "attributes"],
)
def test_source_that_exhausts_the_parser_is_graded(suite_of, graded, source):
    suite = suite_of("forbid: [sorted]\n" + GROUPS, IDENTITY)
    assert graded(suite, f"{source}\ndef f(x): return x + 1\n", hints=True).status == "failed"


@pytest.mark.parametrize("fresh", ["true", "false"])
def test_a_reference_with_a_memory_passes_its_own_suite(suite_of, graded, fresh):
    reference = "calls = []\ndef f():\n    calls.append(1)\n    return len(calls)\ng = f"
    parts = "".join(f"  {name}: {{cases: '>>> {name}()', hidden: '>>> {name}()'}}\n" for name in "fg")
    suite = suite_of(f"fresh: {fresh}\nfunctions:\n{parts}", reference)
    assert graded(suite, reference).status == "passed"
    assert suite.parts[1].cases[1].expected[0].value == ("1" if fresh == "true" else "4")


def test_a_print_left_in_the_reference_is_not_asked_for(suite_of, graded):
    text = "functions:\n  f:\n    cases: |\n      >>> f(1)\n      >>> f(0)\n"
    suite = suite_of(text, "def f(x):\n    print('debug')\n    return x or None")
    assert graded(suite, "def f(x): return x or None").status == "passed"


def test_after_a_hopeless_part_only_its_callers_get_less_time(suite_of, graded):
    text = GROUPS + "".join(f"  {name}:\n    cases: '>>> {name}(1)'\n" for name in ("roept", "traag"))
    source = """
        import time
        def f(x):
            while True: pass
        def roept(x):
            return f(x)
        def traag(x):
            start = time.process_time()
            while time.process_time() < start + 0.07: pass
            return x
    """
    _, caller, slow = graded(suite_of(text, IDENTITY + "roept = traag = f"), source).parts
    assert (caller.cases[0].stop, caller.findings[0].code) == ("time-limit", "depends-on")
    assert slow.status == "passed"


BUSY = """
import time
def busy(seconds):
    start = time.process_time()
    while time.process_time() < start + seconds: pass
"""


def test_hanging_around_a_helper_costs_its_other_users_nothing(suite_of, graded):
    suite = suite_of(GROUPS + "  g:\n    cases: '>>> g(1)'\n", IDENTITY + "g = f")
    source = BUSY + "def f(x):\n    while True: busy(1)\ndef g(x):\n    busy(0.07)\n    return x"
    assert [part.status for part in graded(suite, source).parts] == ["failed", "passed"]


def test_one_hang_does_not_shorten_the_time_of_a_part_that_returns(suite_of, graded):
    text = GROUPS + "  g:\n    cases: |\n" + "".join(f"      >>> g({number})\n" for number in range(4))
    source = BUSY + "def f(x): busy(9)\ndef g(x):\n    busy([0, 0, 9, 0.07][x])\n    return x"
    assert graded(suite_of(text, IDENTITY + "g = f"), source).parts[1].passed == 3


def test_a_slow_part_leaves_time_for_a_quick_one(suite_of, graded):
    text = GROUPS.replace("0.2", "0.5, total_seconds: 2") + "  g:\n    cases: '>>> g(1)'\n"
    source = BUSY + "def f(x):\n    busy(0.25)\n    return x\ndef g(x): return x"
    result = graded(suite_of(text, IDENTITY + "g = f"), source)
    assert ([part.status for part in result.parts], result.findings[0].cause) == (["failed", "passed"], "total")


@pytest.mark.parametrize("setting", ["", "    prints: true\n"])
def test_a_printing_function_must_be_silent_where_the_reference_is(suite_of, graded, setting):
    text = f"functions:\n  f:\n{setting}    cases: |\n      >>> f(1)\n      1\n      >>> f(0)\n      leeg\n      0\n"
    reference = "def f(x):\n    if not x: print('leeg')\n    return x"
    suite = suite_of(text, reference)
    assert graded(suite, reference).status == "passed"
    [part] = graded(suite, reference.replace("if not x: ", "")).parts
    assert [case.status for case in part.cases] == ["failed", "passed"]


def test_a_function_that_only_prints_may_also_return_its_text(suite_of, graded):
    text = "functions:\n  f:\n    cases: |\n      >>> f(2)\n      >>> f(0)\n"
    suite = suite_of(text, "def f(n):\n    if n: print('*' * n)")
    assert graded(suite, "def f(n):\n    if n: print('*' * n)\n    return '*' * n").status == "passed"
    assert graded(suite, "def f(n): print('*' * n or '-')").parts[0].passed == 1


def test_files_count_also_where_the_call_raises(suite_of, graded):
    text = "functions:\n  f:\n    cases:\n      - {call: f(), files: {a.txt: oud}, raises: ValueError, writes: [a.txt]}"
    reference = "def f(): raise ValueError"
    suite = suite_of(text, reference)
    assert graded(suite, reference).status == "passed"
    [part] = graded(suite, "def f():\n    open('a.txt', 'w')\n    raise ValueError").parts
    assert (part.status, part.cases[0].file, part.cases[0].actual) == ("failed", "a.txt", "")
    assert part.findings[0].code != "exception"


@pytest.mark.parametrize("shown", ["", "      1\n"])
def test_printing_an_object_does_not_ask_its_methods_for_silence(suite_of, graded, shown):
    text = f"classes:\n  K:\n    cases: |\n      >>> k = K()\n      >>> k.add()\n      >>> print(k)\n{shown}"
    reference = "class K:\n    n = 0\n    def add(self): self.n += 1\n    def __str__(self): return str(self.n)"
    suite = suite_of(text, reference)
    assert graded(suite, reference.replace("+= 1", "+= 1; print('debug')")).status == "passed"
    assert graded(suite, reference.replace("+= 1", "+= 2")).status == "failed"


@pytest.mark.parametrize(
    "header", ["def f(x: getal):", "@onbekend\ndef f(x):", "import onbekend\ndef f(x):\n    onbekend.g()"]
)
def test_an_error_that_costs_a_function_is_no_free_remark(suite_of, graded, header):
    [finding] = graded(suite_of(GROUPS, IDENTITY), f"{header}\n    return x").findings
    assert (finding.code, finding.remark) == ("top-level-error", False)


@pytest.mark.parametrize("opens", ["pass", "open('a.txt', 'w').write('half')"])
def test_a_file_that_the_reference_leaves_half_done_does_not_count(suite_of, graded, opens):
    text = "functions:\n  f:\n    cases:\n      - {call: f(), raises: ValueError, writes: [a.txt]}"
    suite = suite_of(text, f"def f():\n    {opens}\n    raise ValueError")
    for own in ("pass", "open('a.txt', 'w')"):
        assert graded(suite, f"def f():\n    {own}\n    raise ValueError").status == "passed"


@pytest.mark.parametrize("setting", ["", "    prints: false\n"])
def test_a_step_that_prints_a_result_is_compared_and_changes_no_other(suite_of, graded, setting):
    text = f"functions:\n  f:\n{setting}    cases: |\n      >>> for x in (1, 2): print(f(x))\n      >>> f(3)\n"
    suite = suite_of(text, IDENTITY)
    assert graded(suite, "def f(x):\n    if x > 2: print('debug')\n    return x").status == "passed"
    assert graded(suite, "def f(x): return 3").status == "failed"


def test_tiny_results_are_compared_at_their_own_scale(suite_of, graded):
    suite = suite_of("functions:\n  f:\n    cases: '>>> f(5e14)'", "def f(x): return 6.626e-34 * x")
    statuses = [graded(suite, f"def f(x): return {it}").status for it in ("x * 6.626 / 1e34", "6.626e-34 / x", "0.0")]
    assert statuses == ["passed", "failed", "failed"]


@pytest.mark.parametrize("shown", ["", "\n      def __repr__(self): return f'P({self.x})'"])
@pytest.mark.parametrize(("argument", "target"), [("P()", "p"), ("[P()]", "p[0]")])
def test_an_object_can_be_a_changed_argument(suite_of, graded, shown, argument, target):
    text = f"setup: |\n  class P:\n      def __init__(self): self.x = 0{shown}\n"
    text += f"functions:\n  f:\n    arguments: MODE\n    cases: '>>> f({argument})'"
    leaves, changes = "def f(p): return 1", f"def f(p):\n    {target}.x += 1\n    return 1"
    suite = suite_of(text.replace("MODE", "unchanged"), leaves)
    assert graded(suite, leaves).status == "passed"
    [part] = graded(suite, changes).parts
    assert part.findings[0].code == "changes-argument"
    assert ("0" in part.cases[0].expected, "1" in part.cases[0].actual) == (True, True)
    suite = suite_of(text.replace("MODE", "compare"), changes)
    assert graded(suite, changes).status == "passed"
    assert graded(suite, leaves).status == "failed"


def test_the_reference_of_a_program_starts_anew_for_each_case(suite_of, graded):
    source = "import decimal\nprint(decimal.Decimal(1) / int(input()))\n"
    suite = suite_of("program:\n  cases: [{stdin: '3'}, {stdin: '7'}]", source + "decimal.getcontext().prec = 3")
    assert graded(suite, source).status == "passed"


def test_arguments_is_refused_where_it_would_do_nothing(suite_of):
    with pytest.raises(ExerciseError, match="`arguments` is for functions"):
        suite_of("classes:\n  K:\n    arguments: unchanged\n    cases: '>>> K().n'", "class K: n = 1")


def test_the_word_print_in_an_argument_is_only_text(suite_of, graded):
    suite = suite_of("functions:\n  f:\n    cases: |\n      >>> f('print(x')\n", IDENTITY)
    assert graded(suite, "def f(x): print('debug'); return x").status == "passed"


@pytest.mark.parametrize("body", ["while True: pass", "self.x = 9; return ''"])
def test_watching_an_object_runs_none_of_its_code(suite_of, graded, body):
    source = "class P:\n    def __init__(self): self.x = 0\n    def __repr__(self):\n        BODY\ndef f(p): return p.x"
    text = "functions:\n  f:\n    arguments: unchanged\n    cases: '>>> f(P())'"
    assert graded(suite_of(text, source.replace("BODY", "return 'P'")), source.replace("BODY", body)).status == "passed"


def test_a_dense_graph_as_an_argument_is_watched_within_bounds(suite_of, graded):
    setup = "setup: |\n  class P: pass\n  all_ = [P() for _ in range(30)]\n  for p in all_: p.friends = all_[:]\n"
    source = "def f(p): return len(p.friends)"
    suite = suite_of(setup + "functions:\n  f:\n    arguments: unchanged\n    cases: '>>> f(all_[0])'", source)
    assert graded(suite, source).status == "passed"


@pytest.mark.parametrize(("name", "step", "status"), [("x", 1, "passed"), ("x", 2, "failed"), ("own", 1, "passed")])
def test_a_students_class_may_name_its_attributes_otherwise(suite_of, graded, name, step, status):
    source = "class P:\n    def __init__(self): self.{0} = 0\ndef f(p): p.{0} += {1}"
    suite = suite_of("functions:\n  f:\n    arguments: compare\n    cases: '>>> f(P())'", source.format("x", 1))
    assert graded(suite, source.format(name, step)).status == status
    suite = suite_of(
        "functions:\n  f:\n    arguments: compare\n    cases: '>>> f(P())'", source.format("x", "1; p._seen = True")
    )
    assert graded(suite, source.format(name, 1)).status == "passed"
    assert graded(suite, source.format(name, 0)).status == "failed"


def test_a_step_that_only_has_to_work_shows_no_expected_result(suite_of, graded):
    suite = suite_of("classes:\n  K:\n    cases: |\n      >>> k = K()\n      >>> k.n\n", "class K: n = 1")
    report = render(graded(suite, "class K:\n    def __init__(self): 1 / 0"), "text")
    assert "ZeroDivisionError" in report
    assert "Verwacht" not in report
