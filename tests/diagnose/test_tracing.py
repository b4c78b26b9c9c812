import ast
import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.code.source import Source
from grader.diagnose import tracing
from grader.model.observation import Observation
from grader.model.recording import TABLE_ROWS, Loop, Recording
from grader.model.suite import Case, Expected
from grader.model.trial import Program, Step, Trial
from grader.model.values import show


@pytest.fixture
def record(sandbox):
    def record(source, *steps, kind="shown", stdin=None):
        program = Program(textwrap.dedent(source).lstrip("\n"), load=steps != (None,))
        case = Case(kind, Trial(tuple(map(Step, steps)), stdin), (Expected(),) * len(steps))
        with sandbox.open(program) as session:
            return tracing.record(session, case, 1.0, Source.read(program.source))

    return record


SUM = """
    def f(reeks):
        som = 0
        for x in reeks:
            som += x
        return som
    """


def test_the_table_has_the_variables_after_each_line(record):
    recording = record(SUM, "f([4, 5])")
    table = recording.table()
    assert (table.call, table.complete) == ("f([4, 5])", True)
    assert [(row.line, row.variables.get("som"), row.returned) for row in table.rows] == [
        (1, None, None),
        (2, "0", None),
        (3, "0", None),
        (4, "4", None),
        (3, "4", None),
        (4, "9", None),
        (3, "9", None),
        (5, "9", "9"),
    ]
    (step,) = recording.steps
    assert step.loops == {3: Loop(3, rounds=2)}
    assert (step.returned.line, step.returned.fell_off, show(step.observation.value)) == (5, False, "9")


@pytest.mark.parametrize("count", [12, 30, 1000])
def test_a_long_table_keeps_its_start_and_end(record, count):
    rows = record(SUM, f"f(range({count}))").table().rows
    assert len(rows) <= TABLE_ROWS
    assert (rows[0].line, rows[-1].returned) == (1, str(sum(range(count))))
    assert len(rows) + sum(row.skipped for row in rows) == 2 * count + 4


CALLER = (
    SUM
    + """
    def g(reeks):
        som = f(reeks)
        aantal = len(reeks)
        return som / aantal
    """
)


@pytest.mark.parametrize(
    ("call", "passing", "functions"),
    [
        ("g([1])", (), {"f", "g"}),
        ("g([1])", ("f",), {"g"}),
        ("g(range(500))", (), {"g"}),
        ("g([])", ("f",), {"g"}),
        ("g(['a'])", ("f",), {"f", "g"}),
    ],
)
def test_the_table_steps_over_what_passes_or_crowds_it_unless_it_fails_there(record, call, passing, functions):
    rows = record(CALLER, call).table(passing=passing).rows
    assert {row.function for row in rows} == functions
    assert not any(row.skipped for row in rows)


def test_a_hidden_case_is_never_recorded(record):
    assert record(SUM, "f([4, 5])", kind="hidden") is None


def test_an_exception_comes_with_its_variables_and_expression(record):
    source = "GRENS = 1\ndef f(reeks):\n    return [reeks[i + GRENS] for i in range(len(reeks))]\n"
    failure = record(source, "f([7, 8])").steps[0].failure
    assert (failure.type, failure.function, failure.span) == ("IndexError", "f", (3, 12, 3, 28))
    assert {name: show(v.value) for name, v in failure.variables.items()} == {"reeks": "[7, 8]", "i": "1", "GRENS": "1"}
    assert failure.variables["reeks"].length == 2


def test_a_caught_exception_is_no_failure(record):
    (step,) = record("def f():\n    try:\n        1 / 0\n    except Exception:\n        x = 1\n", "f()").steps
    assert step.failure is None
    assert (step.returned.line, step.returned.fell_off) == (5, True)


def test_endless_recursion(record):
    (step,) = record("def f(n):\n    return f(n + 1)\n", "f(0)").steps
    assert step.failure.type == step.observation.raised.type == "RecursionError"
    assert [call.variables["n"].text for call in step.calls[:3]] == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("body", "unchanged", "repeats", "growing", "shrinking"),
    [
        ("pass", {"i": "0", "n": "3"}, True, (), ()),
        ("r.append(i)", {"i": "0", "n": "3"}, False, ("r",), ()),
        ("i -= 1", {"n": "3"}, False, (), ("i",)),
        ("i = 1 - i", {"n": "3"}, True, (), ()),
        ("n = n * n", {"i": "0"}, False, ("n",), ()),
        ("r = r + r + [1]", {"i": "0", "n": "3"}, False, ("r",), ()),
        ("for k in (1, 2): pass", {"i": "0", "n": "3"}, True, (), ()),
        ("try: i = 0\n        except: pass", {"i": "0", "n": "3"}, True, (), ()),
    ],
)
def test_an_endless_loop(record, body, unchanged, repeats, growing, shrinking):
    recording = record(f"def f(n):\n    i, r = 0, []\n    while i < n:\n        {body}\n", "f(3)")
    endless = recording.steps[0].endless
    assert (endless.line, endless.condition) == (3, ("i", "n"))
    assert (endless.unchanged, endless.repeats, endless.growing, endless.shrinking) == (
        unchanged,
        repeats,
        growing,
        shrinking,
    )
    assert not recording.table().complete


def test_the_inner_loop_is_named_where_that_one_never_ends(record):
    source = "def f():\n    for i in range(9):\n        while i == 5:\n            pass\n"
    assert record(source, "f()").steps[0].endless.line == 3


def test_a_program(record):
    rows = record("import math\nn = int(input())\nprint(n * 2)\n", None, stdin="21\n").table().rows
    assert [(row.line, row.variables) for row in rows] == [(1, {}), (2, {"n": "21"}), (3, {"n": "21"})]


def test_methods_show_their_attributes_and_looking_runs_no_code_of_the_student(record):
    source = """
        class Teller:
            def __init__(self):
                self.stand = 0
            def verhoog(self, ander):
                self.stand += 1
            def __repr__(self):
                self.stand = 99
        """
    recording = record(source, "t = Teller()", "t.verhoog(t)", "t.stand")
    assert recording.table().rows[-1].variables == {"ander": "Teller(stand=1)", "self.stand": "1"}
    assert recording.observations[-1].value == "1"
    assert recording.table(0).call == "t = Teller()"


def test_large_and_circular_values_stay_short(record):
    source = "def f():\n    a = [0] * 10**5\n    b = [10**5000, '\\ud800']\n    b.append(b)\n    return 1 / 0\n"
    variables = record(source, "f()").steps[0].failure.variables
    assert (variables["a"].length, variables["a"].value, variables["b"].value) == (10**5, None, None)
    assert max(len(variable.text) for variable in variables.values()) <= 81


NUMBERS = st.integers(-1, 4) | st.integers()
STATES = st.tuples(st.text(max_size=3), st.none() | NUMBERS, NUMBERS, st.none() | NUMBERS | st.floats(-9, 9))
WRITTEN = st.fixed_dictionaries(
    {
        "arcs": st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), max_size=2),
        "path": st.just([]),
        "rows": st.lists(
            st.fixed_dictionaries(
                {
                    "index": NUMBERS,
                    "line": NUMBERS,
                    "function": st.just("f"),
                    "variables": st.just({}),
                    "returned": st.none(),
                }
            ),
            max_size=2,
        ),
        "calls": st.just([]),
        "returns": st.just([]),
        "failure": st.none(),
        "running": st.lists(st.dictionaries(st.sampled_from("ab"), STATES), max_size=4).map(
            lambda turns: [{"function": "f", "line": 2, "turns": {"1": turns}}]
        ),
    }
)


@given(st.text() | WRITTEN.map(json.dumps))
def test_whatever_the_process_writes_gives_lines_of_the_file(text):
    step = tracing.read("f()", Observation(trace=text), ast.parse("while a:\n    b = 1"), 2)
    assert all(row.line in (1, 2) for row in Recording(None, (step,)).table().rows)
    assert set(step.lines) <= {1, 2}
