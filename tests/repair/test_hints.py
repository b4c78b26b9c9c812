import json
import subprocess
import sys
import textwrap

import harness
import pytest

from grader.exercise import catalogue
from grader.grading.grade import grade
from grader.model.result import Finding
from grader.model.submission import Submission
from grader.repair.hints import proof as hints
from grader.report.render import render

EXERCISES = {
    "reeksen/exercise.yaml": """
        format: 1
        reference: reference.py
        limits: {seconds: 0.2}
        forbid: [sum]
        functions:
          totaal:
            aliases: [total]
            arguments: unchanged
            cases: |
              >>> totaal([1, 2, 3])
              >>> totaal([5])
              >>> totaal([4, -1, 0, 4])
              >>> totaal([])
          boven:
            cases: |
              >>> boven([1, 2, 3], 5)
              >>> boven([1, 2], 3)
              >>> boven([1], 4)
              >>> boven([7, 1], 2)
        """,
    "reeksen/reference.py": """
        def totaal(getallen):
            return getallen[0] + totaal(getallen[1:]) if getallen else 0
        def boven(getallen, grens):
            return totaal(getallen) > grens
        """,
    "uitleen/exercise.yaml": """
        format: 1
        functions:
          een_keer:
            cases: |
              >>> een_keer('x', [('an', 'x'), ('bo', 'y')])
              True
              >>> een_keer('y', [('an', 'x'), ('bo', 'x'), ('an', 'y')])
              True
              >>> een_keer('x', [('an', 'x'), ('bo', 'x'), ('an', 'y')])
              False
              >>> een_keer('z', [('an', 'x')])
              False
              >>> een_keer('z', [('an', 'z'), ('bo', 'z'), ('cas', 'z')])
              False
              >>> een_keer('x', [])
              False
        """,
    "geheim/exercise.yaml": """
        format: 1
        functions:
          laatste:
            cases: |
              >>> laatste([4, 7])
              7
            hidden: |
              >>> laatste([])
              0
        """,
    "gemiddelde/exercise.yaml": """
        format: 1
        program:
          cases:
            - {stdin: "2\\n3\\n4\\n", stdout: "Gemiddelde: 3.5"}
            - {stdin: "1\\n8\\n", stdout: "Gemiddelde: 8.0"}
            - {stdin: "3\\n1\\n1\\n4\\n", stdout: "Gemiddelde: 2.0"}
        """,
    "teller/exercise.yaml": """
        format: 1
        classes:
          Teller:
            cases: |
              >>> a = Teller(5)
              >>> a.verhoog(2)
              >>> a.stand
              7
              >>> b = Teller(1)
              >>> b.verhoog(10)
              >>> b.stand
              11
        """,
    "deler/exercise.yaml": """
        format: 1
        functions:
          deler:
            check: checks.py:is_deler
            cases: |
              >>> deler(12)
              6
              >>> deler(35)
              7
        """,
    "deler/checks.py": """
        def is_deler(case):
            return 1 < case.actual < case.args[0] and case.args[0] % case.actual == 0
        """,
    "bestand/exercise.yaml": """
        format: 1
        functions:
          roep:
            cases:
              - call: roep('in.txt', 'uit.txt')
                files: {in.txt: "Peer\\n"}
                writes: {uit.txt: "PEER\\n"}
        """,
}
RIGHT = """\
def totaal(getallen):
    som = 0
    i = 0
    while i < len(getallen):
        som += getallen[i]
        i += 1
    return som

def boven(getallen, grens):
    return totaal(getallen) > grens
"""


def places(hint):
    return [(place["line"], place["kind"]) for place in hint.fields.get("places", ())] or [(hint.line, hint.cause)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return harness.write(tmp_path_factory.mktemp("hints"), EXERCISES)


@pytest.fixture(scope="module")
def hinted(folder, sandbox):
    def hinted(source, exercise="reeksen"):
        """The hints by part. Each repair is graded again, as a student's file would be."""
        suite = catalogue.load(folder / exercise, sandbox)
        result = grade(suite, Submission("a.py", textwrap.dedent(source).lstrip("\n").encode()), sandbox)
        found = {part.name: f for part in result.parts for f in part.findings if f.code == "line-hint"}
        for name, hint in found.items():
            again = grade(suite, Submission("a.py", hint.repaired.encode()), sandbox, hints=False)
            for before, after in zip(result.parts, again.parts, strict=True):
                assert after.status == "passed" or (before.name != name and before.status != "passed")
        return found

    return hinted


@pytest.mark.parametrize(
    ("right", "wrong", "line", "cause"),
    [
        ("i < len", "i <= len", 4, "comparison"),
        ("som = 0", "som = 1", 2, "initial-value"),
        ("    return som", "        return som", 7, "indentation"),
        ("        i += 1", "    i += 1", 6, "indentation"),
        ("        i += 1\n", "", 4, "missing-update"),
        ("return som", "print(som)", 7, "print-or-return"),
        ("return som", "return sum_", 7, "unknown-name"),
        ("getallen[i]", "i", 5, "index"),
    ],
)
def test_one_mistake_gets_its_line_and_kind(hinted, right, wrong, line, cause):
    # `boven` fails too, but only through `totaal`.
    assert hinted(RIGHT.replace(right, wrong)) == {"totaal": Finding("line-hint", line, cause, repaired=RIGHT)}


def test_two_mistakes_get_both_lines(hinted):
    hint = hinted(RIGHT.replace("i < len", "i <= len").replace("return som", "print(som)"))["totaal"]
    assert (hint.line, hint.cause, hint.repaired) == (4, "comparison", RIGHT)
    assert places(hint) == [(4, "comparison"), (7, "print-or-return")]


def test_two_mistakes_that_hide_each_other(hinted):
    # With either one mended, the answer is still False for every case.
    source = """
        def een_keer(boek, leningen):
            aantal = 0
            for lening in leningen:
                if lening[0] == boek:
                    aantal += 2
            return aantal == 1
        """
    assert [line for line, _ in places(hinted(source, "uitleen")["een_keer"])] in ([4, 5], [4, 6])


def test_a_mistake_beside_a_forbidden_name_gets_a_hint_that_promises_no_points(folder, sandbox):
    suite = catalogue.load(folder / "reeksen", sandbox)
    result = grade(suite, Submission("a.py", b"def totaal(r):\n    print(sum(r))\n"), sandbox)
    shown = [finding for finding in result.parts[0].findings if not finding.superseded]
    assert [finding.code for finding in shown] == ["forbidden", "prints-instead-of-returns", "line-hint"]
    assert (shown[-1].repaired, result.score) == ("def totaal(r):\n    return sum(r)\n", 0)
    text = " ".join(render(result, "text").split())
    assert "kloppen de resultaten in alle tests van `totaal`. Punten krijg je pas als" in text


def test_a_hint_builds_on_that_of_the_function_it_calls(hinted):
    found = hinted(RIGHT.replace("som = 0", "som = 1").replace("> grens", "< grens"))
    assert found["totaal"].line == 2
    assert (found["boven"].line, found["boven"].fields, found["boven"].repaired) == (10, {"after": ["totaal"]}, RIGHT)


def test_a_function_under_an_alias(hinted):
    assert hinted(RIGHT.replace("totaal", "total").replace("som = 0", "som = 1"))["totaal"].line == 2


def test_the_repair_runs_in_plain_python_whatever_else_is_in_the_file(hinted):
    source = RIGHT.replace("som = 0", "som = 1") + "n = int(input())\nprint(totaal([n]))\ndef kapot(:\n    pass\n"
    program = hinted(source)["totaal"].repaired + "print(totaal([3, 4]))"
    done = subprocess.run([sys.executable, "-I", "-c", program], input="", capture_output=True, text=True, timeout=60)
    assert done.stdout == "7\n"


def test_a_changed_argument(hinted):
    source = "def totaal(r):\n    som = 0\n    while r:\n        som += r.pop()\n    return som\n"
    hint = hinted(source)["totaal"]
    assert (hint.line, hint.cause) == (3, "copy")


def test_a_branch_that_is_in_the_way_is_named_as_such(hinted):
    source = RIGHT.replace("    som = 0", "    if len(getallen) == 1:\n        return 'een'\n    som = 0")
    hint = hinted(source)["totaal"]
    assert (hint.line, hint.cause) == (2, "superfluous")


@pytest.mark.parametrize(
    "source",
    [
        "def totaal(getallen):\n    return 'geen idee'\n",
        "def totaal(getallen):\n    n = 3\n    while True:\n        n = n * n\n",
        "def totaal(r):\n    while True:\n        try: r = r + [1]\n        except: pass\n",
    ],
)
def test_no_hint_without_a_proof(hinted, source):
    assert hinted(source) == {}


def test_a_part_that_fails_only_a_hidden_case_gets_no_hint(hinted):
    assert hinted("def laatste(reeks):\n    return reeks[-1]\n", "geheim") == {}


def test_two_mistakes_of_one_kind(hinted):
    last = "if totaal(getallen) > grens:\n        return true\n    return false"
    hint = hinted(RIGHT.replace("return totaal(getallen) > grens", last))["boven"]
    assert places(hint) == [(11, "unknown-name"), (12, "unknown-name")]


def test_a_program(hinted):
    source = """
        aantal = int(input("Hoeveel? "))
        som = 0
        for _ in range(aantal):
            som += input()
        print(f"Gemiddelde: {som // aantal}")
        """
    hint = hinted(source, "gemiddelde")["gemiddelde"]
    assert places(hint) == [(4, "conversion"), (5, "operator")]


def test_a_class(hinted):
    source = """
        class Teller:
            def __init__(self, stand):
                self.stand = stand
            def verhoog(self, stap):
                stand = self.stand + stap
        """
    hint = hinted(source, "teller")["Teller"]
    assert (hint.line, hint.cause) == (5, "name")


def test_a_checker_judges_the_edits(hinted):
    source = "def deler(n):\n    for d in range(1, n):\n        if n % d == 0:\n            return d\n"
    hint = hinted(source, "deler")["deler"]
    assert (hint.line, hint.cause) == (2, "bound")


def test_a_written_file(hinted):
    source = "def roep(a, b):\n    tekst = open(a).read()\n    open(b, 'w').write(tekst.lower())\n"
    hint = hinted(source, "bestand")["roep"]
    assert (hint.line, hint.cause) == (3, "function")


def test_a_fault_in_the_search_fails_a_test_but_costs_a_user_only_the_hint(hinted, monkeypatch):
    monkeypatch.setattr(hints, "Proposer", None)
    monkeypatch.setenv("GRADER_DEBUG", "1")
    with pytest.raises(TypeError):
        hinted(RIGHT.replace("som = 0", "som = 1"))
    monkeypatch.delenv("GRADER_DEBUG")
    assert hinted(RIGHT.replace("som = 0", "som = 1")) == {}


def test_the_student_reads_the_line_but_not_the_fix(folder, tmp_path):
    source = RIGHT.replace("i < len", "i <= len")
    result = harness.check(tmp_path, source, folder / "reeksen")
    (hint,) = [finding for finding in harness.findings(result) if finding["code"] == "line-hint"]
    assert hint["line"] == 4
    assert "regel 4" in hint["message"]
    assert "i < len" not in json.dumps(result)
    without = harness.check(tmp_path, source, folder / "reeksen", "--no-hints")
    assert "line-hint" not in harness.codes(without)
    assert without["score"] == result["score"]


def test_own_tests_stay_in_the_repair_unless_they_still_fail(hinted):
    tests = "print(totaal([1]))\nassert totaal([1]) == 5\n"
    hint = hinted(RIGHT.replace("i < len", "i <= len") + tests)["totaal"]
    assert hint.repaired == RIGHT + tests.replace("assert", "# assert")
