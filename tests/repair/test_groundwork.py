"""Hints for a part that builds on others, breaks a rule, or lives in another file. The students are invented."""

import harness
import pytest

from grader.exercise import catalogue
from grader.grading.grade import grade
from grader.model.result import for_student, places
from grader.model.submission import Submission
from grader.report.formats import FORMATS
from grader.report.render import render

EXERCISE = """
    format: 1
    reference: reference.py
    limits: {seconds: 0.2}
    functions:
      klinkers:
        file: letters.py
        cases: |
          >>> klinkers('aap')
          >>> klinkers('psst')
          >>> klinkers('koeien')
          >>> klinkers('kat')
      zangerig:
        forbid: [while]
        cases: |
          >>> zangerig(['aap', 'kat', 'koeien'], 2)
          >>> zangerig([], 1)
          >>> zangerig(['psst', 'ui', 'nu'], 1)
          >>> zangerig(['eeuw', 'oog'], 3)
    """
REFERENCE = """\
def geheim(teken):
    return teken in 'aeiou'
def klinkers(woord):
    return sum(map(geheim, woord))
def zangerig(woorden, grens):
    return [woord for woord in woorden if klinkers(woord) >= grens]
"""
CLASSMATE = REFERENCE.replace("geheim", "is_klinker")
VOWELS = "def klinkers(w):\n    return len([c for c in w if c in 'aeiou'])\n"
PICK = """\
def zangerig(lijst, n):
    uit = []
    for w in lijst:
        if klinkers(w) >= n:
            uit.append(w)
    return uit
"""
WRONG = PICK.replace(">=", ">")


@pytest.fixture(scope="module")
def hinted(tmp_path_factory, sandbox):
    folder = harness.write(tmp_path_factory.mktemp("ground"), {"exercise.yaml": EXERCISE, "reference.py": REFERENCE})
    suite = catalogue.load(folder, sandbox)

    def hinted(source, **modules):
        submission = Submission("a.py", source.encode(), {name: text.encode() for name, text in modules.items()})
        result = grade(suite, submission, sandbox, right=(REFERENCE, CLASSMATE))
        assert "geheim" not in repr(for_student(result)) + "".join(render(result, form, "nl") for form in FORMATS)
        shown = {part.name: [each for each in part.findings if not each.superseded] for part in result.parts}
        return shown, " ".join(render(result, "text", "nl").split())

    return hinted


@pytest.mark.parametrize("other", ["", "def klinkers(w):\n    pass\n", "def klinkers(w):\n    return w.pop(9)\n"])
def test_a_mistake_is_found_behind_a_function_that_is_missing_or_beyond_repair(hinted, other):
    shown, text = hinted(WRONG + other)
    first, *_, hint = (finding for finding in shown["zangerig"] if finding.code != "one-answer")
    assert (first.code, hint.line, hint.cause, hint.fields) == ("depends-on", 4, "comparison", {"after": ["klinkers"]})
    assert "slagen alle tests van `zangerig`, zodra ook `klinkers` klopt." in text


def test_a_part_that_is_right_but_for_another_is_not_blamed(hinted):
    shown, _ = hinted(PICK + VOWELS.replace("in w if", "in w[1:] if"))
    assert [finding.code for finding in shown["zangerig"]] == ["depends-on"]


def test_a_misspelt_call_of_another_part_or_of_a_recursive_helper(hinted):
    shown, _ = hinted(PICK.replace("klinkers", "klinker") + VOWELS)
    assert (shown["zangerig"][-1].line, shown["zangerig"][-1].cause) == (4, "unknown-name")
    helper = "def tellen(w):\n    return (w[0] in 'aeiou') + tellen(w[1:]) if w else 0\n"
    shown, _ = hinted("def klinkers(w):\n    return telen(w)\n" + helper)
    assert (shown["klinkers"][-1].line, shown["klinkers"][-1].cause) == (2, "unknown-name")


def test_a_helper_that_the_student_calls_and_has_not_written(hinted):
    _, text = hinted(VOWELS.replace("c in 'aeiou'", "is_klinker(c)"))
    assert "Met een juiste versie van `is_klinker` slagen alle tests van `klinkers`." in text


def test_a_part_with_a_forbidden_loop_learns_where_it_is_wrong(hinted):
    source = WRONG.replace("for w in lijst:", "while lijst:\n        w, *lijst = lijst")
    shown, text = hinted(source + VOWELS)
    assert [(finding.code, finding.line) for finding in shown["zangerig"]] == [
        ("forbidden", 3),
        ("wrong-line", 5),
        ("line-hint", 5),
    ]
    assert "Punten krijg je pas" in text


def test_a_part_in_another_file(hinted):
    shown, text = hinted("from letters import klinkers\n" + PICK, letters=VOWELS.replace("c in 'a", "c not in 'a"))
    hint = shown["klinkers"][-1]
    assert (hint.line, places(hint)[0].line, hint.repaired) == (None, 2, VOWELS)
    assert "bij regel 2 van `letters.py` slagen alle tests van `klinkers`" in text
