"""What a step gives, the same on every back end."""

import json

import pytest
from sandbox.trying import configured, observe, outcome, outcomes, program, run_all, trial

from grader.model.errors import ExerciseError
from grader.model.observation import Change, Frame
from grader.model.trial import Step


def test_steps_share_variables_and_trials_do_not(any_sandbox):
    source = "count = 0\ndef tick():\n    global count\n    count += 1"
    with any_sandbox.open(program(source)) as session:
        first, second = run_all(session, [trial("x = 2", "1 / 0", "tick()", "y = 1; x + y + count"), trial("x")])
    assert [outcome(seen) for seen in first] == ["None", "ZeroDivisionError", "None", "4"]
    assert outcome(second[0]) == "NameError"


def test_a_trial_ends_at_a_stop(any_sandbox):
    with any_sandbox.open(program("def f():\n    exit(3)")) as session:
        ((seen,),) = session.run([trial("f()", "1")], 1)
    assert (seen.stop, seen.exit_code, seen.line) == ("exit", 3, 2)


def test_shadowed_builtins_and_aliases(sandbox):
    source = """
        list = [1]
        def sorted(x): return 'mine'
        def next(x): return x + 1
        period = 3
        def cycle(): return 7
    """
    names = {"volgende": ("next",), "periode": ("period", "cycle"), "som": ("sum",), "sorted": ()}
    with sandbox.open(program(source, names=names)) as session:
        assert session.loaded.found == {"volgende": "next", "periode": "cycle", "sorted": "sorted"}
    calls = "list('a')", "volgende(1)", "next(iter([5]))", "sorted([])", "periode()", "som([1])"
    assert outcomes(sandbox, source, *calls, names=names) == ["['a']", "2", "5", "'mine'", "7", "NameError"]


def test_aliases_of_members(sandbox):
    source = """
        class Counter:
            def __init__(self): self.count = 0
            def up(self): self.count += 1
            @staticmethod
            def zero(): return 0
    """
    names = {"Teller": ("Counter",), "Teller.stand": ("count",), "Teller.op": ("up",), "Teller.nul": ("zero",)}
    steps = trial("t = Teller()", "t.stand = 4", "t.op()", "t.stand, t.nul(), isinstance(t, Teller)", watch="Teller")
    assert outcomes(sandbox, source, steps, names=names) == ["(5, 0, True)"]


def test_the_spy_sees_changed_and_returned_arguments(sandbox):
    source = """
        def f(a, b=None):
            if b: b[0].append(2)
            if isinstance(a, dict): a['x'] = a.pop('x')
            return a
    """
    calls = "f([1], b=([1],))", "f((1,))", "f({'x': 1, 'y': 2})"
    changed, plain, reordered = observe(sandbox, source, *(trial(call, watch="f") for call in calls))
    assert changed.changes == (Change("b", '["tuple",["list",1]]', '["tuple",["list",1,2]]'),)
    assert (changed.returned_argument, plain.returned_argument, plain.changes, reordered.changes) == (0, None, (), ())


def test_an_exception_has_only_the_students_frames(any_sandbox):
    source = "import json\ndef f():\n    g()\ndef g():\n    json.loads('x')\ndef deep():\n    deep()"
    error, deep = observe(any_sandbox, source, "f()", "deep()")
    assert error.raised.frames == (Frame(3, "f"), Frame(5, "g"))
    assert (error.line, error.raised.bases[0], error.stop) == (5, "ValueError", None)
    assert (deep.raised.type, len(deep.raised.frames)) == ("RecursionError", 20)


@pytest.mark.parametrize(
    "damage",
    [
        "import json, math; json.dumps = json.loads = math.isnan = None",
        "import builtins; builtins.len = builtins.type = builtins.isinstance = builtins.repr = None",
        "sys.stdout = None",
        "sys.stdout.close(); sys.stdin.close()",
        "sys.stdout = io.TextIOWrapper(sys.stdout.detach())",
        "os.close(1); os.close(0)",
        "os.write = os.read = os.lseek = None",
        "sys.setrecursionlimit(30)",
    ],
)
def test_breaking_python_does_not_break_the_runner(sandbox, damage):
    source = f"""
        import io, os, sys
        {damage}
        def f():
            print('hi')
            x = []
            for _ in range(40): x = [x]
            return x
    """
    (seen,) = observe(sandbox, source, "f()")
    assert (outcome(seen), seen.output) == ("[" * 41 + "]" * 41, "hi\n")


def test_odd_text_comes_back_valid(any_sandbox):
    source = """
        import sys
        class Bad(Exception):
            def __str__(self): raise SystemExit
        def f():
            print('\\ud800é', flush=True)
            sys.stdout.buffer.write(b'\\xff')
            raise ValueError('\\udc00')
    """
    seen, value, bad = observe(any_sandbox, source, "f()", "'\\ud800'", "raise Bad")
    assert (seen.output, seen.raised.message) == ("\\ud800é\n\ufffd", "\\udc00")
    assert (outcome(value), outcome(bad)) == ("'\\ud800'", "Bad")


@pytest.mark.parametrize("choices", ["", "no-landlock,no-tmpfs"])
def test_the_last_of_a_class_gets_the_same_process_as_the_first(choices):
    source = "import os, random, sys\nprint('top')\nline = None"
    calls = ["sorted(vars(sys.modules['student']))", "random.random()", "print(1)", "sorted(os.listdir())", "f"]
    trials = [trial(*calls, files={"a.txt": b"a"}), trial("input()", stdin="x\n"), trial("input()")]
    seen = []
    with configured(choices) as sandbox:
        for _ in range(20):
            with sandbox.open(program(source)) as session:
                steps = [(outcome(step), step.output) for each in run_all(session, trials) for step in each]
                seen.append((session.loaded.output, steps[1:], steps[0]))
    assert seen[0][1][1:] == [("None", "1\n"), ("['a.txt']", ""), ("NameError", ""), ("'x'", ""), ("input", "")]
    assert seen == seen[:1] * 20


@pytest.mark.parametrize("given_by", ["exercise", "case"])
def test_a_given_module_draws_the_same_in_every_case(sandbox, given_by):
    files = {"dice.py": b"import random\ndef throw():\n    return random.getrandbits(40)"}
    throw = trial("__import__('dice').throw()", files=files if given_by == "case" else {})
    first, second = outcomes(sandbox, "", throw, throw, files=files if given_by == "exercise" else {})
    assert first == second
    assert first.isdigit()


def test_chance_and_hashes_are_the_same_everywhere(sandbox, any_sandbox):
    call = "random.random(), hash('a')"
    assert len({*outcomes(sandbox, "import random", call, call), *outcomes(any_sandbox, "import random", call)}) == 1


def test_input_and_prompts(any_sandbox):
    source = "def f():\n    print('é')\n    return input('Naam? ')"
    first, end, none = observe(any_sandbox, source, trial("f()", stdin="An"), trial("f()", stdin=""), "f()")
    assert (outcome(first), first.output, first.prompts) == ("'An'", "é\n", ((2, "Naam? "),))
    assert (outcome(end), outcome(none), none.line) == ("EOFError", "input", 3)


def test_every_way_to_read_and_write(any_sandbox):
    reads = "sys.stdin.read()", "sys.stdin.buffer.read().decode()", "open(0).read()", "''.join(fileinput.input())"
    for read in reads:
        source = f"import fileinput, os, sys\nos.write(1, b'>')\nprint({read}, end='')"
        runs = [trial(Step(), stdin=text, keep_output=True) for text in ("a\nb\n", "c\n")]
        assert [seen.output for seen in observe(any_sandbox, source, *runs, load=False)] == [">a\nb\n", ">c\n"]


def test_a_file_can_hold_on_to_standard_input(any_sandbox):
    trials = [trial("read()", stdin=text) for text in ("a\nb\n", None, "c\nd\n", "e")]
    seen = outcomes(any_sandbox, "import sys\nread = sys.stdin.readline", *trials)
    assert seen == ["'a\\n'", "input", "'c\\n'", "'e'"]


def test_only_the_start_of_the_output_unless_asked(sandbox):
    short, whole = observe(sandbox, "", "print('x' * 9999)", trial("print('x' * 9999)", keep_output=True))
    assert (len(short.output), len(whole.output)) == (2048, 10000)


def test_programs(any_sandbox):
    source = """
        import os, sys, teller
        teller.n += 1
        print(__name__, teller.n, 'old' in globals())
        old = 5
        exec(sys.argv[1])
    """
    endings = "pass", "exit()", "sys.exit(3)", "sys.exit('fout')", "os._exit(4)", "1 / 0"
    runs = [trial(Step(argv=(ending,))) for ending in endings]
    *seen, variable = observe(
        any_sandbox, source, *runs, trial(Step(argv=("pass",)), "old"), load=False, modules={"teller": "n = 0"}
    )
    assert {each.output for each in seen} == {"__main__ 1 False\n"}
    assert [each.exit_code for each in seen] == [0, 0, 3, 1, 4, 1]
    assert [outcome(each) for each in seen] == ["None"] * 5 + ["ZeroDivisionError"]
    assert (seen[3].errors, outcome(variable)) == ("fout\n", "5")


def test_a_program_with_a_syntax_fault_does_not_run(sandbox):
    (seen,) = observe(sandbox, "print(1)\nif x\n    pass", trial(Step()), load=False)
    assert (outcome(seen), seen.line, seen.output) == ("SyntaxError", 2, "")


def test_files_are_fresh_for_each_trial(any_sandbox):
    source = """
        import os, shutil
        def work():
            global left_open
            shutil.copy('data/in.txt', 'copy.txt')
            os.remove('data/in.txt')
            left_open = open('out.txt', 'w')
            left_open.write('é')
            os.makedirs('a/' * 30)
            os.chdir('a')
    """
    files = {"data/in.txt": b"1\n", "given.py": b"x = 9"}
    first = trial("work()", files={"own.txt": b""}, collect=("out.txt", "copy.txt", "none.txt", "a"))
    calls = first, "sorted(os.listdir()), open('data/in.txt').read()", "open('none.txt')", "__import__('given').x"
    worked, *rest = observe(any_sandbox, source, *calls, files=files)
    assert worked.files == {"out.txt": "é", "copy.txt": "1\n", "none.txt": None, "a": None}
    assert [outcome(seen) for seen in rest] == ["(['data', 'given.py'], '1\\n')", "FileNotFoundError", "9"]
    assert outcomes(any_sandbox, "import os", "os.listdir()") == ["[]"]


@pytest.mark.parametrize("files", [{"../x": b""}, {"/x": b""}, {"a": b"", "a/b": b""}, {"big": bytes(9 << 20)}])
def test_files_that_cannot_be_given_are_the_exercises_fault(sandbox, files):
    with pytest.raises(ExerciseError):
        observe(sandbox, "", trial("1", files=files))


def test_a_steps_change_of_the_builtins_lasts_for_its_trial(sandbox):
    patched = trial("import builtins; builtins.input = lambda: 'x'", "f()")
    assert outcomes(sandbox, "def f(): return input()", patched, "f()") == ["'x'", "input"]


def test_libraries_work(any_sandbox):
    pytest.importorskip("numpy")
    source = """
        import asyncio, datetime, decimal, tempfile, threading, numpy
        def threaded():
            found = []
            thread = threading.Thread(target=found.append, args=[1])
            thread.start()
            thread.join()
            return found
    """
    calls = (
        "int((numpy.ones((300, 300)) @ numpy.ones((300, 300))).sum()), len(bytearray(150 << 20))",
        "threaded()",
        "asyncio.run(asyncio.sleep(0, 5))",
        "tempfile.TemporaryFile().write(b'ab')",
        "import sqlite3; c = sqlite3.connect('x.db'); c.execute('create table t(a)').rowcount",
    )
    assert outcomes(any_sandbox, source, *calls) == ["(27000000, 157286400)", "[1]", "5", "2", "-1"]


def test_a_trace_can_be_asked_for_later(any_sandbox):
    with any_sandbox.open(program("def f(x):\n    while x: pass\n    return 1")) as session:
        ((plain,),) = session.run([trial("f(0)")], 5)
        (ends,), (hangs,) = session.run([trial("f(0)", trace=True), trial("f(1)", trace=True)], 5)
    assert (plain.trace, outcome(ends), outcome(hangs)) == (None, "1", "time-limit")
    assert json.loads(ends.trace) and json.loads(hangs.trace)
