import os

import pytest
from harness import run, write

from grader.exercise import catalogue, pack
from grader.model.errors import ExerciseError, Refusal

GENERATED = """
functions:
  top:
    cases: |
      >>> top([1], 1)
    hidden: |
      >>> top([0], 0)
    generate:
      count: 40
      args:
        getallen: lists(integers(0, 1000), min_size=1, max_size=6)
        k: integers(0, len(getallen))
"""
TOP = "def top(getallen, k):\n    return sorted(getallen)[::-1][:k]\n"


def calls(suite, kind):
    return [case.trial.steps[0].source for case in suite.parts[0].cases if case.kind == kind]


def test_generated_cases_are_distinct_small_first_and_within_their_domain(suite_of):
    generated = calls(suite_of(GENERATED, TOP), "generated")
    arguments = [eval(call, {"top": lambda *given: given}) for call in generated]
    assert len(set(generated)) == 40
    assert all(0 <= k <= len(getallen) for getallen, k in arguments)
    assert (lengths := [len(getallen) for getallen, _ in arguments]) == sorted(lengths)
    assert (lengths[0], lengths[-1]) == (1, 6)
    assert not {"top([1], 1)", "top([0], 0)"} & set(generated)


def test_a_suite_is_the_same_from_any_folder_and_back_end(tmp_path):
    exercise = write(tmp_path / "top", {"exercise.yaml": "format: 1\nreference: r.py\n" + GENERATED, "r.py": TOP})
    elsewhere = write(tmp_path / "elsewhere", {"sitecustomize.py": "GETALLEN = [777, 778, 779, 780]"})
    packs = []
    for folder, env in [(exercise, {}), (elsewhere, {"GRADER_SANDBOX": "portable", "PYTHONPATH": str(elsewhere)})]:
        env |= {"GRADER_CACHE": str(folder / "cache"), "PYTHONHASHSEED": str(len(packs))}
        assert run("pack", exercise, "--for", "students", "-o", folder / "top.zip", cwd=folder, env=env).returncode == 0
        packs.append(pack.read(folder / "top.zip"))
    assert packs[0] == packs[1]


def test_inputs_follow_from_annotations(suite_of):
    reference = "def f(xs: list[int], naam: str, n: int | None, extra=1):\n    return len(xs)\n"
    suite = suite_of("functions:\n  f:\n    generate: {count: 30}\n", reference)
    arguments = [eval(call, {"f": lambda *given: given}) for call in calls(suite, "generated")]
    assert {tuple(map(type, each)) for each in arguments} == {(list, str, int), (list, str, type(None))}


@pytest.mark.parametrize(
    ("body", "reference", "line", "said"),
    [
        ("cases: |\n      >>> f(1)\n      [1]", "def f(x): return (x,)", 6, "states [1], but the reference gives (1,)"),
        ("cases: |\n      >>> f(0)", "def f(x): return 1 / x", 6, "raises ZeroDivisionError"),
        ("cases: |\n      >>> f(0)", "def g(x): pass", 4, "does not define `f`"),
        ("cases: |\n      >>> f(0)", "x = 1\ndef f(x) pass", 2, "not Python"),
        ("limits: {seconds: 0.05}\n    cases: '>>> f(0)'", "def f(x):\n  while 1: pass", 6, "raise `limits.seconds`"),
        ("arguments: unchanged\n    cases: '>>> f([1])'", "def f(x): return x.pop()", 6, "changes or returns"),
        ("cases: '>>> f([])'", "def f(x):\n  x.append(x)\n  return x", 5, "contains itself"),
        ("generate:\n      args:\n        x: integerz()", "def f(x): pass", 7, "NameError"),
        ("cases: '>>> f(2)'", "def f(x): return lambda: x", 5, "`function`, and any other"),
        ("cases: '>>> f(2)'", "def f(x): yield [object()]", 5, "`object`, and any other would pass"),
        ("generate:\n      args:\n        x: 5", "def f(x): pass", 7, "just(...)"),
        ("generate:\n      args:\n        x: integers(5, 1)", "def f(x): pass", 7, "the strategy for `x` fails"),
        ("generate:\n      args:\n        x: nothing()", "def f(x): pass", 6, "no input meets"),
        ("cases: '>>> f(0)'\n    check: checks.py:forgets", "def f(x): return 1", None, "must return True, False"),
    ],
)
def test_a_fault_that_running_brings_out(suite_of, body, reference, line, said):
    with pytest.raises(ExerciseError) as caught:
        suite_of(f"functions:\n  f:\n    {body}\n", reference, checks="def forgets(case): pass")
    [problem] = caught.value.problems
    assert (problem.line, said in problem.message) == (line, True), problem


def test_a_contradicted_hidden_case_is_not_quoted_to_a_student(tmp_path):
    text = "format: 1\nreference: r.py\nfunctions:\n  f:\n    hidden: |\n      >>> f(31415)\n      27182\n"
    write(tmp_path, {"e/exercise.yaml": text, "e/r.py": "def f(x): return x", "s.py": "def f(x): return 27182"})
    done = run("check", "s.py", "-e", "e", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "exercise.yaml:6" in done.stderr
    assert "31415" not in done.stderr
    assert "27182" not in done.stderr


def test_the_cache_follows_content_and_survives_damage(tmp_path, suite_of, monkeypatch, sandbox):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    text = "functions:\n  f:\n    cases: '>>> f()'\n"
    first = suite_of(text, "def f(): return 1")
    [entry] = (tmp_path / "cache").glob("suite-*")
    stored = entry.stat()
    assert catalogue.load(tmp_path / "oefening", sandbox) == first
    assert entry.stat().st_ino == stored.st_ino
    assert stored.st_mode & 0o077 == 0

    before = (tmp_path / "oefening/reference.py").stat()
    write(tmp_path / "oefening", {"reference.py": "def f(): return 2"})
    os.utime(tmp_path / "oefening/reference.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    second = catalogue.load(tmp_path / "oefening", sandbox)
    assert second.parts[0].cases[0].expected[0].value == "2"

    for damaged in (b"", entry.read_bytes()[:-9], entry.read_bytes().replace(b"\xa12", b"\xa13")):
        entry.write_bytes(damaged)
        assert catalogue.load(tmp_path / "oefening", sandbox) == second
    monkeypatch.setenv("GRADER_CACHE", str(entry / "not a folder"))
    assert catalogue.load(tmp_path / "oefening", sandbox) == second


def test_a_pack_gives_back_its_suite_or_is_refused(tmp_path, suite_of):
    suite = suite_of("files: {a.txt: hallo}\nfunctions:\n  f:\n    cases: '>>> f()'\n", "def f(): return 1")
    packed = pack.dump(suite)
    assert pack.read(write(tmp_path, {"p.zip": packed}) / "p.zip") == suite
    for damaged in (b"", packed[:-30], packed[:60] + b"xx" + packed[62:]):
        with pytest.raises(Refusal, match="not-a-pack"):
            pack.read(write(tmp_path, {"p.zip": damaged}) / "p.zip")
    with pytest.raises(Refusal, match="newer-pack"):
        pack.read(write(tmp_path / "unpacked", {"suite.json": '{"format": 3}'}))
