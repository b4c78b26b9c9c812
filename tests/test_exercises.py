"""Ducci, polka and hanoi: what their statements promise, and the mistakes that they must catch."""

import runpy
from types import SimpleNamespace

import pytest
from harness import ROOT

from grader.exercise import catalogue
from grader.grading.grade import grade
from grader.model.submission import Submission
from grader.model.values import parse


def suite_and_reference(name, sandbox):
    folder = ROOT / "exercises" / name
    return catalogue.load(folder, sandbox), (folder / "reference.py").read_text(encoding="utf-8")


def arguments(part, kind):
    return [eval(case.trial.steps[0].source, {part.name: lambda x: x}) for case in part.cases if case.kind == kind]


def test_ducci_shows_its_edges_and_stays_short(sandbox):
    suite, _ = suite_and_reference("ducci", sandbox)
    for part in suite.parts:
        generated = arguments(part, "generated")
        assert {list, tuple} == set(map(type, generated))
        assert any(len(reeks) == 1 and reeks[0] for reeks in generated)
        assert any(len(reeks) > 1 and not any(reeks) for reeks in generated)
    assert max(len(parse(case.expected[0].value)) for case in suite.parts[1].cases) < 250
    assert len({case.expected[0].value for case in suite.parts[2].cases if case.kind == "generated"}) > 3


def test_polka_shows_its_edges(sandbox):
    for part in suite_and_reference("polka", sandbox)[0].parts:
        generated = arguments(part, "generated")
        assert all(empty in generated for empty in ([], (), ""))
        assert {0, 1, 2} <= set(map(len, generated))


DOTS = """
def polka(reeks):
    stippen, plaats = [LEEG] * len(reeks), -1
    for nummer, item in enumerate(reeks):
        for _ in range(2 if nummer else 1):
            plaats = (plaats + 1) % len(stippen)
            while stippen[plaats] != LEEG:
                plaats = (plaats + 1) % len(stippen)
        stippen[plaats] = item
    return stippen
"""


@pytest.mark.parametrize("placeholder", ["'.'", "None", "0", "''", "-1", "object()"])
def test_polka_shows_a_student_what_is_wrong_with_a_placeholder(sandbox, placeholder):
    suite, reference = suite_and_reference("polka", sandbox)
    result = grade(suite, Submission("p.py", f"{reference}LEEG = {placeholder}{DOTS}".encode()), sandbox, hints=False)
    passed, total = result.parts[1].groups["generated"]
    assert (passed == total) == (result.status == "passed") == (placeholder == "object()")


def test_the_shortest_two_colour_solutions(sandbox):
    [*_, part] = suite_and_reference("hanoi", sandbox)[0].parts
    assert [len(parse(case.expected[0].value)) - 1 for case in part.cases] == [3, 10, 67, 29]


@pytest.mark.parametrize(
    ("checker", "n", "shortest", "moves", "said"),
    [
        ("hanoi", 2, 3, "AC AC", "Zet 2, ('A', 'C'), kan niet: de schijf komt op pin C op een kleinere"),
        ("hanoi", 2, 3, "BC", "pin B is dan leeg"),
        ("hanoi", 2, 3, "AD", "een tuple van twee pinnen"),
        ("hanoi", 2, 3, "AC AB CB", "niet alle schijven op pin C"),
        ("hanoi", 1, 1, "AB BC", "in 2 zetten, maar het kan ook in 1"),
        ("tweekleuren", 1, 3, "AB BA", "niet al het zilver"),
        ("tweekleuren", 1, 3, "BC AB CA", None),
    ],
)
def test_hanoi_names_the_first_illegal_move(checker, n, shortest, moves, said):
    check = runpy.run_path(ROOT / "exercises/hanoi/checks.py")[checker]
    verdict = check(SimpleNamespace(args=(n,), actual=list(map(tuple, moves.split())), expected=[None] * shortest))
    assert verdict is True if said is None else said in verdict["nl"]
