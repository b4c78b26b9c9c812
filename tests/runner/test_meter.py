import pytest

from grader.model.trial import Candidate, Program, Step, Trial


def trial(source, call="f()", lines=500, **options):
    return Trial((Step(call),), fresh=True, candidate=Candidate(source, lines, **options))


@pytest.fixture
def session(sandbox):
    with sandbox.open(Program("\n" * 20, names={"f": ("g",)}, setup="K = 5")) as session:
        yield session


@pytest.mark.parametrize(
    "body",
    [
        "while True:\n  x = 1",
        "while True: pass",
        "while True:\n  try:\n   x = 1\n  except:\n   pass",
        "while True:\n  try:\n   while True:\n    x = 1\n  except BaseException as error:\n   continue",
        "try:\n  while True:\n   x = 1\n except:\n  return 1",
        "return f()",
        "x = [0]\n while True:\n  x = x + x",
        "while True:\n  __import__('time').sleep(0.01)",
        "return (x for x in iter(int, 1) if x)",
    ],
)
def test_a_candidate_that_does_not_end_is_stopped_and_the_process_lives(session, body):
    (endless,), (after,) = session.run([trial(f"def f():\n {body}\n"), trial("def f(): return 7")], 2)
    assert (endless.stop, endless.value, after.value) == ("time-limit", None, "7")
    assert endless.counted > 500


def test_candidates_load_as_a_file_does_and_leave_nothing_behind(session):
    sources = ["N = K + 1\ndef g(): return N\nprint(g())", "def f(): return N", "def f(:"]
    aliased, forgetful, broken = (seen for (seen,) in session.run([*map(trial, sources)], 2))
    assert (aliased.value, aliased.output) == ("6", "")
    assert forgetful.raised.type == broken.raised.type == "NameError"


def test_the_lines_that_ran_are_told_on_request(session):
    source = "def f():\n if K:\n  return 'except:'\n return 0\n"
    (told,), (untold,) = session.run([trial(source, cover=True), trial(source)], 2)
    assert (told.value, told.covered, untold.covered) == ('"except:"', (2, 3), ())
