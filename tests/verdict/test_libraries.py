"""Arrays, tables and binary files, and an exercise that needs a library."""

import pytest
from msgspec.structs import replace

from grader.model.errors import ExerciseError
from grader.report.render import render

NUMPY = "import numpy as np\ndef f(): return "
PANDAS = "import pandas as pd\ndef f(): return "


@pytest.mark.parametrize("with_reference", [True, False])
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("array([-0.33333333,  0.        ,  0.33333333])", "np.arange(-1, 2) / 3"),
        ("array([[1, 2],\n       [3, 4]], dtype=int32)", "np.array([[1, 2], [3, 4]], 'int32')"),
        ("array([3.33333333e+09, 6.66666667e+09])", "np.array([1e10, 2e10]) / 3"),
        ("array([1., 2.])", "np.array([1.0, 2.0])"),
    ],
)
def test_a_pasted_array_is_read_to_the_digits_shown(session_suite, misjudged, with_reference, text, value):
    suite = session_suite(f">>> f()\n{text}", NUMPY + value if with_reference else None)
    wrong = [f"{NUMPY}({value}) * 1.0001", f"{NUMPY}({value}).tolist()"]
    assert misjudged(suite, [NUMPY + value], wrong) == []


def test_a_pasted_array_can_still_contradict_the_reference(session_suite):
    session_suite(">>> f()\narray([0.33])", NUMPY + "np.array([1 / 3])")
    with pytest.raises(ExerciseError, match="mend one of them"):
        session_suite(">>> f()\narray([0.34])", NUMPY + "np.array([1 / 3])")


def test_a_large_array_is_compared_whole(session_suite, graded):
    suite = session_suite(">>> f()\narray([   0,    1, ..., 1998, 1999], shape=(2000,))", NUMPY + "np.arange(2000)")
    [case] = graded(suite, NUMPY + "np.where(np.arange(2000) == 700, 0, np.arange(2000))").parts[0].cases
    assert (case.call, case.expected, case.actual) == ("f()[700]", "700", "0")


def test_a_table_is_compared_cell_by_cell(session_suite, graded):
    table = PANDAS + "pd.DataFrame({'x': range(100), 'y': [i * 0.3 for i in range(100)]})"
    suite = session_suite(">>> f()\n>>> print(f()['y'])", table, head="libraries: [pandas]")
    assert graded(suite, table.replace("0.3", "(0.1 + 0.2)")).status == "passed"
    result = graded(suite, table.replace("0.3", "0.3 * (i != 50)"))
    assert [(case.call, case.expected, case.actual) for case in result.parts[0].cases] == [
        ("f().loc[50, 'y']", "15.0", "0.0"),
        ("f()['y'].loc[50]", "15.0", "0.0"),
    ]
    assert "Het eerste verschil zit bij" in render(result, "text")
    assert graded(suite, table.replace("'x'", "'X'")).parts[0].cases[0].call == "f().columns.tolist()"
    assert graded(suite, table + ".iloc[1:]").parts[0].cases[0].call == "f().index.tolist()"


def test_a_table_can_be_a_changed_argument(session_suite, misjudged):
    source = "def f(t): return int(t['x'].sum())"
    head = "setup: import pandas as pd"
    suite = session_suite(">>> f(pd.DataFrame({'x': [1, 2]}))", source, head=head, keys="arguments: unchanged")
    assert misjudged(suite, [source], ["def f(t): t['y'] = 0; return 3"]) == []


WRITES = "functions: {f: {cases: [{call: f(), writes: [a.png]}]}}"


@pytest.mark.parametrize(("right", "wrong"), [(b"\x89PNG\0\xff", b"\x89PNG\0\xfe"), (b"\xff ", b"\xff")])
def test_a_binary_file_is_compared_as_bytes(suite_of, graded, right, wrong):
    source = "def f(): open('a.png', 'wb').write({!r})"
    suite = suite_of(WRITES, source.format(right))
    assert graded(suite, source.format(right)).status == "passed"
    result = graded(suite, source.format(wrong))
    [case] = result.parts[0].cases
    assert (f"{len(right)} bytes" in case.expected, f"{len(wrong)} bytes" in case.actual) == (True, True)
    assert result.parts[0].findings[0].cause == "binary"
    assert "\ufffd" not in render(result, "text")


def test_a_checker_gets_a_binary_file_as_bytes(suite_of, misjudged):
    source = "def f(): open('a.png', 'wb').write(b'\\x89PNG\\0a')"
    checks = "def ok(case): return case.files['a.png'][:4] == case.expected_files['a.png'][:4]"
    suite = suite_of(WRITES.replace("{cases", "{check: 'checks.py:ok', cases"), source, checks=checks)
    assert misjudged(suite, [source.replace("0a", "0b")], [source.replace("PNG", "GIF")]) == []


def test_a_missing_library_is_a_fault_of_the_exercise(session_suite, graded):
    with pytest.raises(ExerciseError, match="needs the library `bestaat_niet`"):
        session_suite(">>> f()\n1", head="libraries: [json, bestaat_niet]")
    with pytest.raises(ExerciseError, match="`scikit-learn` cannot be imported"):
        session_suite(">>> f()\n1", head="libraries: [scikit-learn]")
    suite = session_suite(">>> f()\n1", head="libraries: [numpy]")
    assert graded(suite, "def f(): return 1").status == "passed"
    # As with a pack, which was built on another machine.
    result = graded(replace(suite, libraries=("bestaat_niet",)), "import bestaat_niet\ndef f(): return 1")
    assert (result.status, result.score) == ("not-graded", None)
    assert "bestaat_niet" in result.findings[0].fields["reason"]
