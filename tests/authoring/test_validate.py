import os
import textwrap

import pytest
from harness import run, write

from grader.authoring.validate.run import validate
from grader.authoring.validate.statement import sessions
from grader.exercise import loader


@pytest.fixture
def examine(tmp_path, sandbox):
    """The problems and notes of an exercise with one function `f`, as `file:line: message`."""

    def examine(reference, part, top="", **files):
        head = "format: 1\n" + "reference: reference.py\n" * bool(reference) + top
        text = f"{head}functions:\n  f:\n{textwrap.indent(textwrap.dedent(part).strip(), '    ')}\n"
        others = {name.replace("_", "."): content for name, content in files.items()}
        found = validate(write(tmp_path, {"exercise.yaml": text, "reference.py": reference, **others}), sandbox)
        return [[str(problem).removeprefix(f"{tmp_path}/") for problem in each] for each in found[:2]]

    return examine


def places(problems):
    return [problem.partition(": ")[0] for problem in problems]


def test_lists_problems_of_every_stage_at_once(tmp_path):
    files = {
        "exercise.yaml": """
            format: 1
            titel: Dubbel
            statement: statement.md
            reference: reference.py
            starter: weg.py
            functions:
              dubbel:
                require: [loop]
                cases: |
                  >>> dubbel(1)
                  3
                  >>> dubbel(2)
                  4
                hidden: |
                  >>> dubbel(4321)
                  0
                generate:
                  args: {n: "integres(0, 9)"}
              worp:
                cases: |
                  >>> worp()
            """,
        "reference.py": "import random\ndef dubbel(n):\n    return 2 * n\ndef worp():\n    return random.random()\n",
        "statement.md": "Dubbel.\n\n```python\n>>> dubbel(3)\n6\n>>> dubbel(4)\n9\n```\n",
    }
    write(tmp_path / "x", files)
    done = run("validate", "x", cwd=tmp_path)
    assert done.returncode == 1
    lines = [f"x/exercise.yaml:{line}" for line in (2, 5, 10, 15, 18, 21)] + ["x/reference.py:2", "x/statement.md:6"]
    assert places(done.stdout.splitlines()) == [*lines, "x"]
    assert "dubbel(4321)" in done.stdout, "the author sees hidden cases"
    assert done.stdout.endswith("x: 8 problems\n")


def test_exit_codes(tmp_path):
    good = "format: 1\nfunctions:\n  f:\n    cases: |\n      >>> f(1)\n      2\n"
    write(tmp_path, {"good/exercise.yaml": good, "bad/exercise.yaml": "format: [", "README.md": "", "p.zip": ""})
    assert run("validate", "good", "README.md", cwd=tmp_path).stdout == "good: ok (1 part, 1 case)\n"
    both = run("validate", "bad", "good", cwd=tmp_path)
    assert (both.returncode, both.stdout.splitlines()[1:]) == (1, ["bad: 1 problem", "good: ok (1 part, 1 case)"])
    missing = run("validate", "good", "nergens", cwd=tmp_path)
    assert (missing.returncode, missing.stdout) == (2, "")
    assert "cannot find an exercise `nergens`" in missing.stderr
    pack = run("validate", "p.zip", cwd=tmp_path)
    assert pack.returncode == 2
    assert "is a pack" in pack.stderr


def test_text_of_the_exercise_does_not_steer_the_terminal(tmp_path):
    files = {
        "exercise.yaml": "format: 1\nreference: r.py\nfunctions:\n  f:\n    cases: '>>> f()'\n",
        "r.py": "def f():\n    raise ValueError('\\x1b[2J')\n",
    }
    output = run("validate", write(tmp_path, files)).stdout
    assert "\\x1b[2J" in output
    assert "\x1b" not in output


CALLS = "cases: |\n  >>> f('abcdefg')\n  >>> f('hijkl')"


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("import random\ndef f(s): return random.choice(s)", "depends on `random`"),
        ("from random import randint\nN = randint(1, 99)\ndef f(s): return N", "depends on `random`"),
        ("import os\ndef f(s): return os.urandom(8)", "on chance"),
        ("import time\ndef f(s): return time.time_ns()", "on the clock"),
        ("from datetime import date\ndef f(s): return date.today().year - len(s)", "on another day"),
        ("from datetime import datetime\ndef f(s): return datetime.now().year", "on another day"),
        ("def f(s): return list(set(s))", "order of a set"),
        ("def f(s): return [*dict.fromkeys(s).keys() - 'x']", "order of a set"),
        ("def f(s, seen=[]):\n    seen.append(s)\n    return len(seen)", "keeps state"),
    ],
)
def test_finds_a_reference_that_is_not_deterministic(examine, reference, cause):
    [problem], _ = examine(reference, CALLS)
    assert problem.startswith(("exercise.yaml:6: ", "exercise.yaml:7: "))
    assert "not deterministic" in problem
    assert cause in problem


@pytest.mark.parametrize(
    ("reference", "more"),
    [
        ("import random\ndef f(s):\n    random.seed(s)\n    return random.random()", ""),
        ("import datetime\ndef f(s): return datetime.datetime(2000, 1, len(s))", ""),
        ("def f(s): return list(set(s))", "\ncompare: {order: any}"),
        ("import functools\n@functools.cache\ndef f(s): return set(s)", ""),
        ("import random\ndef f(s): return random.choice(s)", "\ncheck: checks.py:ok"),
    ],
)
def test_accepts_chance_that_cannot_change_a_verdict(examine, reference, more):
    checker = "def ok(case): return len(case.actual) == 1 and case.actual in case.args[0]"
    assert examine(reference, CALLS + more, checks_py=checker) == [[], []]


def test_state_is_no_fault_where_each_case_gets_a_fresh_file(examine):
    assert examine("def f(s, seen=[]):\n    seen.append(s)\n    return len(seen)", CALLS, "fresh: true\n") == [[], []]


def test_finds_a_reference_that_is_close_to_the_time_limit(examine):
    reference = """
        import time
        def f(n):
            end = time.process_time() + n
            while time.process_time() < end:
                pass
            return n
        """
    [problem], _ = examine(reference, "limits: {seconds: 0.25}\ncases: |\n  >>> f(0)\n  >>> f(0.1)")
    assert problem.startswith("exercise.yaml:8: the reference is close to the time limit: `f(0.1)`")


def test_a_reference_must_do_what_is_required_but_may_use_what_is_forbidden(examine):
    problems, notes = examine("def f(s):\n    return sorted(s)", f"forbid: [sorted]\nrequire: [recursion]\n{CALLS}")
    assert (places(problems), places(notes)) == (["reference.py:1"], ["reference.py:2"])


def test_checks_the_examples_of_the_statement(examine):
    statement = """
        Goed, ook onder een alias en met een afgeronde float:

            >>> f(1)
            0.33
            >>> derde(3)
            1.0

        ```pycon
        >>> getal = 6
        ```
        Verder:
        ```
        >>> f(getal)
        3.0

        >>> f(-1)
        Traceback (most recent call last):
          ...
        ValueError: negatief
        >>> f(-2)
        0.0
        >>> f(uit_de_tekst)
        1.0
        >>> 7 % 2
        1
        >>> [f(n) for n in range(99)]
        [0.0, 0.33, ...]
        ```
        """
    reference = "def f(n):\n    if n < 0:\n        raise ValueError('negatief')\n    return n / 3"
    part = "aliases: [derde]\ncompare: {decimals: 2}\ncases: '>>> f(9)'"
    problems, notes = examine(reference, part, "statement: s.md\n", s_md=statement)
    assert problems == [
        "s.md:13: for `f(getal)` the statement shows 3.0, but the reference gives 2.0",
        "s.md:20: for `f(-2)` the statement shows 0.0, but the reference gives ValueError: negatief",
    ]
    assert places(notes) == ["s.md:22"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("a\n>>> f()\n1\n\nb", [(2, ">>> f()\n1")]),
        ("~~~\n>>> f()\n1\n\n2\n~~~\nb", [(2, ">>> f()\n1\n\n2")]),
        ("<pre><code>&gt;&gt;&gt; <b>f()</b>\n1\n</code></pre>\nb", [(1, ">>> f()\n1\n")]),
        ("```\n>>> f()\n1\n\n# en nu\n>>> g()", [(2, ">>> f()\n1\n\n\n>>> g()")]),
        ("> Zo:\n> ```\n> >>> f()\n> 1\n> ```\nb", [(3, ">>> f()\n1")]),
        ("```\n>>> f()\n> 1\n```", [(2, ">>> f()\n> 1")]),
        ("    >>> f()\n    1\nDat is alles.", [(1, "    >>> f()\n    1")]),
        ("> een citaat\n\n```\nf()\n```", []),
    ],
)
def test_finds_sessions_in_markdown(text, found):
    assert list(sessions(text)) == found


def test_without_a_reference_cases_and_statement_must_agree_with_each_other(examine):
    part = "cases: |\n  >>> f(1)\n  2\n  >>> f(2)\n  {1, 2}\nhidden: |\n  >>> f(1)\n  3\n  >>> f(2)\n  {2, 1}"
    problems, _ = examine("", part, "statement: s.md\n", s_md=">>> f(2)\n{2, 1}\n>>> f(1)\n5\n>>> f(7)\n8\n")
    assert problems == [
        "exercise.yaml:11: for `f(1)` this case states 3, but the one on line 6 states 2; mend one of them",
        "s.md:3: for `f(1)` the statement shows 5, but the case on line 6 states 2",
    ]


DIVISOR = "def f(n): return 2"
CHECKED = "check: checks.py:ok\ncases: |\n  >>> f(12)\n  3"


@pytest.mark.parametrize("reference", [DIVISOR, ""])
def test_finds_a_checker_that_fails(examine, reference):
    [problem], _ = examine(reference, CHECKED, checks_py="def ok(case):\n    return case.antwoord")
    assert problem.startswith("checks.py:2: `ok` fails: AttributeError")


def test_finds_a_checker_that_fails_on_a_wrong_answer(examine):
    [problem], _ = examine(DIVISOR, CHECKED, checks_py="def ok(case):\n    return case.args[0] % case.actual == 0")
    assert problem.startswith("checks.py:2: `ok` fails: ZeroDivisionError")
    assert "when `f(12)` gives 0" in problem


def test_a_checker_judges_the_stated_answers_too(examine):
    checker = "def ok(case): return case.actual > 1 and case.args[0] % case.actual == 0"
    statement = ">>> f(12)\n6\n>>> f(10)\n3\n"
    problems, _ = examine(
        DIVISOR, CHECKED + "\n  >>> f(8)\n  5", "statement: s.md\n", checks_py=checker, s_md=statement
    )
    assert places(problems) == ["exercise.yaml:10", "s.md:3"]


@pytest.mark.parametrize(
    ("reference", "cases", "top", "problem"),
    [
        ("", r">>> f(math.pi)\n3", "", "exercise.yaml:4: this case uses `math`"),
        ("import math\ndef f(x): return 3", ">>> f(math.pi)", "", "exercise.yaml:5: this case uses `math`"),
        ("", r">>> f(math.pi)\n3", "setup: import math\n", None),
        ("", r">>> import math\n>>> f(math.pi)\n3", "", None),
        ("", r">>> ff(1)\n3", "", "exercise.yaml:4: this case of `f` never uses it; is `ff` misspelled?"),
        ("", r">>> f(1)\n3", "setup: K = 1 / 0\n", "exercise.yaml:2: `setup` does not run to its end"),
        ("def f(n): n + 1", ">>> f(1)", "", "exercise.yaml:4: no case of `f` expects anything but None; does"),
        ("def f(n): return n", ">>> x = f(1)", "", "exercise.yaml:4: no case of `f` expects anything but None"),
        ("def f(a): a.sort()", ">>> f([2, 1])", "", "exercise.yaml:4: no case of `f` expects anything but None; the"),
        ("def f(a): a.sort()", r">>> a = [2, 1]\n>>> f(a)\n>>> a", "", None),
    ],
)
def test_finds_cases_that_would_blame_a_student_or_test_nothing(examine, reference, cases, top, problem):
    problems, _ = examine(reference, f'cases: "{cases}"', top)
    assert [found.startswith(problem) for found in problems] == [True] * bool(problem)


@pytest.mark.parametrize(("more", "noted"), [("", ["exercise.yaml:5"]), ("\nprints: true", [])])
def test_notes_text_that_was_taken_as_printed(examine, more, noted):
    problems, notes = examine("", "cases: |\n  >>> f(2)\n  true" + more)
    assert (problems, places(notes)) == ([], noted)


def test_without_landlock_inputs_are_drawn_as_the_user_who_can_read_hypothesis(examine, monkeypatch):
    monkeypatch.setenv("GRADER_SANDBOX", "no-landlock,no-tmpfs")
    part = "generate:\n  count: 1\n  args: {n: 'just(os.geteuid())'}"
    assert examine(f"def f(n): return {{{os.geteuid()}: 1}}[n]", part, "setup: import os\n") == [[], []]


def test_notes_a_generator_that_yields_little(examine):
    problems, [note] = examine("def f(n): return n", "cases: '>>> f(1)'\ngenerate:\n  args: {n: just(1)}")
    assert not problems
    assert "`generate` yields no input for `f`" in note


@pytest.mark.parametrize(("body", "found"), [("return len(s)", ["exercise.yaml:3"]), ("pass", [])])
def test_finds_a_starter_that_passes(examine, body, found):
    problems, _ = examine("def f(s): return len(s)", CALLS, "starter: start.py\n", start_py=f"def f(s): {body}")
    assert places(problems) == found


WHOLE = """\
format: 1
statement: s.md
reference: r.py
starter: start.py
setup: import math
files: [s.md]
functions:
  f:
    aliases: [g]
    require: [loop]
    check: c.py:ok
    cases: |
      >>> f(2)
      4
    hidden:
      - call: f(3)
        returns: 6
        writes: {}
program:
  cases:
    - stdin: 1
      stdout: 1
"""
BESIDES = {
    "s.md": ">>> g(1)\n2",
    "r.py": "def f(n):\n    return sum(n for _ in 'ab')\nif __name__ == '__main__':\n    print(input())",
    "start.py": "def f(n): pass",
    "c.py": "def ok(case): return case.actual == case.expected",
}


ENDINGS = ["", ": x", ": [x]", ": (", "x: 1", ": 0"]
# By line, the damage after which it is still a sound exercise: an optional key is gone, or has another good value.
HARMLESS = {
    **{line: [""] for line in (2, 3, 4, 6, 10, 11, 14, 17, 18, 22)},
    5: ["", ": 0"],
    9: ["", ": [x]"],
}


@pytest.mark.parametrize("line", range(1, WHOLE.count("\n") + 1))
def test_a_damaged_line_gets_a_problem_that_points_at_it(tmp_path, sandbox, line):
    for ending in ENDINGS:
        lines = WHOLE.replace("    check: c.py:ok", "    points: 2").splitlines()
        lines[line - 1] = ending and lines[line - 1].partition(":")[0] + ending
        if ending in HARMLESS.get(line, ()) or (line, ending) == (11, ": 0"):
            assert loader.load(write(tmp_path, {"exercise.yaml": "\n".join(lines), **BESIDES})).parts
            continue
        problems = validate(write(tmp_path, {"exercise.yaml": "\n".join(lines), **BESIDES}), sandbox).problems
        # YAML notices some damage a line later, and a fault in a case is told at its first line.
        near = [p for p in problems if p.file == str(tmp_path / "exercise.yaml") and abs((p.line or -9) - line) <= 2]
        assert near or "`f` requires `x`" in str(problems), (lines[line - 1], problems)


@pytest.mark.parametrize("name", ["r.py", "c.py"])
@pytest.mark.parametrize("text", ["", "(", "raise OSError"])
def test_a_damaged_file_of_the_exercise_is_a_problem(tmp_path, sandbox, name, text):
    problems = validate(write(tmp_path, {"exercise.yaml": WHOLE, **BESIDES, name: text}), sandbox).problems
    assert any(name in str(problem) or "the reference" in problem.message for problem in problems)


@pytest.mark.parametrize(
    ("top", "place"),
    [
        ('files: {hulp.py: "def f(n): return 2 * n"}\n', "the given file `hulp.py`"),
        ('setup: "def f(n): return 2 * n"\n', "`setup`"),
        ('files: {hulp.py: "def f(n): return n"}\n', None),
    ],
)
def test_what_students_are_given_may_not_solve_a_part(examine, top, place):
    problems, _ = examine("", "cases: [{call: f(2), returns: 4}]", top)
    assert [problem.split(": ")[1].partition(" already solves `f`")[0] for problem in problems] == [place] * bool(place)


def test_a_seed_belongs_to_the_call_after_it_in_a_statement_too(examine):
    session = ">>> random.seed(1)\n>>> f()\n17\n"
    reference = "import random\ndef f(): return random.randrange(100)\n"
    part, top = "cases: |\n" + textwrap.indent(session, "  "), "setup: import random\nstatement: s.md\n"
    assert examine(reference, part, top, s_md=session) == [[], []]
    assert places(examine(reference, part, top, s_md=session.replace("17", "18"))[0]) == ["s.md:2"]


def test_notes_a_binary_file_that_must_match_exactly(examine):
    reference = "def f():\n    with open('a.png', 'wb') as file:\n        file.write(b'\\x89PNG\\0')\n"
    problems, [note] = examine(reference, "cases: [{call: f(), writes: [a.png]}]")
    assert not problems and "`a.png` is no text, so it must match byte for byte" in note


@pytest.mark.parametrize(("more", "notes"), [("", 1), ("\\n>>> u = Tas()\\n>>> t.log, u.log", 0)])
def test_notes_a_class_whose_objects_could_share_a_list(tmp_path, sandbox, more, notes):
    cases = f">>> t = Tas()\\n>>> t.log.append(Tas.n)\\n>>> t.log{more}"
    files = {
        "exercise.yaml": f'format: 1\nreference: reference.py\nclasses: {{Tas: {{cases: "{cases}"}}}}\n',
        "reference.py": "class Tas:\n    n = 0\n    def __init__(self):\n        self.log = []\n        Tas.n += 1\n",
    }
    found = validate(write(tmp_path, files), sandbox)
    assert not found.problems
    assert ["share one `log`" in note.message for note in found.notes] == [True] * notes
