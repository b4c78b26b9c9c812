"""The bundled exercises are sound, and each small example grades the kind of work that it is there to show."""

import os

import pytest
from harness import ROOT, check, codes

from grader.authoring.audit import edits as audit_edits
from grader.authoring.audit import inputs as audit_inputs
from grader.authoring.audit.run import audit
from grader.authoring.audit.text import describe
from grader.authoring.validate.run import validate

EXERCISES = sorted(path.parent for path in ROOT.glob("exercises/*/exercise.yaml"))
each_exercise = pytest.mark.parametrize("path", EXERCISES, ids=lambda path: path.name)


@each_exercise
def test_validates_without_a_note(path, sandbox):
    problems, notes, suite = validate(path, sandbox)
    assert (problems, notes) == ((), ())
    assert suite.statement["nl"]
    assert all({case.kind for case in part.cases} == {"shown", "generated", "hidden"} for part in suite.parts)


@each_exercise
def test_passes_the_audit(path, sandbox, monkeypatch):
    """The whole audit of them all takes a minute, so that is for runs with FUZZ; others try the likeliest edits."""
    if not os.environ.get("FUZZ"):
        monkeypatch.setattr(audit_edits, "MAX_EDITS", 25)
        monkeypatch.setattr(audit_inputs, "DRAWS", 20)
    found = audit(path, sandbox, lambda *_: None)
    assert found.passed, describe(found, everything=True)
    assert found.tried.total() >= 25


# None of these is written the way the reference is.
RIGHT = {
    "gemiddelde": """
        scores = [int(input()) for _ in range(int(input("Aantal:\\n")))]
        print("Gemiddelde:", sum(scores) / len(scores))
        print("Niet geslaagd" if sum(scores) < 10 * len(scores) else "Geslaagd")
        """,
    "deling": """
        import sys

        def main(getallen):
            if len(getallen) != 2:
                print("Geef twee getallen.")
                return 2
            try:
                print("%d rest %d" % divmod(*map(int, getallen)))
            except ZeroDivisionError:
                print("Delen door nul kan niet.")
                return 1

        if __name__ == "__main__":
            exit(main(sys.argv[1:]))
        """,
    "piramide": """
        def piramide(hoogte, teken):
            for breedte in range(1, 2 * hoogte, 2):
                print((teken * breedte).center(2 * hoogte - 1))
        """,
    "tijdstip": """
        class TijdFout(ValueError):
            pass

        def minuten(uur, minuut):
            if uur in range(24) and minuut in range(60):
                return uur * 60 + minuut
            raise TijdFout("ongeldig tijdstip")
        """,
    "cirkel": """
        def oppervlakte(diameter):
            return round(3.14159 * diameter * diameter / 4, 2)
        """,
    "delers": """
        def delers(getal):
            klein = [n for n in range(1, 101) if n * n <= getal and getal % n == 0]
            return [getal // n for n in klein if n * n != getal] + klein
        """,
    "spaarpot": """
        class Spaarpot:
            def __init__(self, begin):
                self.boek = [begin]

            @property
            def saldo(self):
                return sum(self.boek)

            def spaar(self, bedrag):
                self.boek.append(bedrag)

            def betaal(self, bedrag):
                genoeg = self.saldo >= bedrag
                self.boek.append(-bedrag if genoeg else 0)
                return genoeg
        """,
    "nummeren": """
        def nummer_regels(bron, doel):
            uit = open(doel, "w")
            aantal = 0
            for regel in open(bron):
                aantal += 1
                print(str(aantal) + ".", regel.strip(), file=uit)
            uit.close()
            return aantal
        """,
    "cijfersom": """
        def cijfersom(getal):
            return cijfersom(getal // 10) + getal % 10 if getal else 0

        def eindcijfer(getal):
            while len(str(getal)) > 1:
                getal = cijfersom(getal)
            return getal
        """,
}

# An edit of the right solution, with the channel of the first failing case or the code of a finding.
WRONG = [
    ("gemiddelde", ") / len", ") // len", "output"),
    ("gemiddelde", "< 10", "<= 10", "output"),
    ("gemiddelde", '"Gemiddelde:"', '"Gemiddelde: "', "output"),
    ("gemiddelde", "int(input())", "input()", "exception"),
    ("deling", "return 1", "return 0", "exit-code"),
    ("deling", "!= 2", "< 2", "exception"),
    ("piramide", ".center(2 * hoogte - 1)", "", "output"),
    ("piramide", "print(", "return (", "output"),
    ("tijdstip", "raise TijdFout", "return str", "exception"),
    ("tijdstip", "(ValueError)", "(Exception)", "exception"),
    ("tijdstip", '"ongeldig tijdstip"', '"fout"', "exception"),
    ("cirkel", "3.14159", "3.14", "value"),
    ("delers", " if n * n != getal", "", "value"),
    ("spaarpot", ">= bedrag", "> bedrag", "value"),
    ("spaarpot", "self.boek = [begin]", "Spaarpot.boek = [begin]", "value"),
    ("nummeren", '"w"', '"a"', "file"),
    ("nummeren", "regel.strip()", "regel", "file"),
    ("cijfersom", "cijfersom(getal // 10) + getal % 10 if getal else 0", "sum(map(int, str(getal)))", "required"),
    ("cijfersom", "getal = cijfersom(getal)", "getal = sum(map(int, str(getal)))", "required"),
]


@pytest.mark.parametrize("name", RIGHT)
def test_another_right_solution_passes(name, tmp_path):
    result = check(tmp_path, RIGHT[name], ROOT / "exercises" / name)
    assert (result["status"], codes(result)) == ("passed", [])


@pytest.mark.parametrize(("name", "old", "new", "sign"), WRONG)
def test_a_typical_mistake_fails_where_the_student_can_see_it(name, old, new, sign, tmp_path):
    assert old in RIGHT[name]
    result = check(tmp_path, RIGHT[name].replace(old, new), ROOT / "exercises" / name, "--no-hints")
    assert result["status"] == "failed"
    assert codes(result)
    cases = [case for part in result["parts"] for case in part["cases"] if case["kind"] != "hidden"]
    channels = [case.get("channel", "value") for case in cases if case["status"] == "failed"]
    assert sign in [*channels[:1], *codes(result)]


def test_the_teachers_hint_reaches_a_student_who_fails_that_case(tmp_path):
    wrong = RIGHT["cijfersom"].replace("while len", "if len")
    result = check(tmp_path, wrong, ROOT / "exercises/cijfersom", "--no-hints")
    assert [part["status"] for part in result["parts"]] == ["passed", "failed"]
    assert "Eén keer de cijfersom" in str(result)
    assert "Daar stopt de recursie" not in str(result)
