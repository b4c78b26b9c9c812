"""Without `GRADER_DEBUG`, as users run it: a fault of the grader costs an explanation or a hint, and never a grade."""

import pytest
from msgspec.structs import replace

from grader.grading.verdict import verdict
from grader.model.errors import GraderError
from grader.model.submission import Submission
from grader.report.formats import FORMATS
from grader.report.render import render

EXERCISE = "functions:\n  f:\n    cases: |\n      >>> f(2)\n      4\n      >>> f(3)\n      6\n"
WRONG = "def f(x):\n    return x + 2\nprint(f(1)\n"
STEPS = ["_of_parts", "_of_file", "_with_own_tests", "_of_hint"]


def crash(*arguments, **keywords):
    raise RuntimeError("a fault of the grader")


@pytest.mark.parametrize(
    "target", [*(f"grader.grading.explanation.{step}" for step in STEPS), "grader.repair.hints.files.line_hints"]
)
def test_the_verdict_stands_without_its_explanation(suite_of, graded, monkeypatch, target):
    suite = suite_of(EXERCISE)
    monkeypatch.setattr(target, crash)
    monkeypatch.delenv("GRADER_DEBUG", raising=False)
    result = graded(suite, WRONG, hints=True)
    assert (result.status, result.score) == ("failed", 0.5)
    assert "f(3)" in render(result, "text")
    assert all(render(result, form) for form in FORMATS)
    monkeypatch.setenv("GRADER_DEBUG", "1")
    with pytest.raises(RuntimeError, match="a fault of the grader"):
        graded(suite, WRONG, hints=True)


def test_a_sandbox_that_fails_gives_no_grade(suite_of, sandbox, monkeypatch):
    def refuse(program):
        raise GraderError("no `process` could be started")

    suite = suite_of(EXERCISE)
    monkeypatch.setattr(sandbox, "open", refuse)
    result = verdict(suite, Submission("a.py", WRONG.encode()), sandbox).result
    assert (result.status, result.score, result.source) == ("not-graded", None, WRONG)
    assert [(part.status, part.score) for part in result.parts] == [("not-graded", None)]
    assert "no 'process' could be started" in render(replace(result, provenance=None), "text")
