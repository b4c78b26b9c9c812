"""Known wrong solutions, from exercise.yaml to the report, the overview and the pack."""

import io
import textwrap
import zipfile

import pytest
from harness import ROOT, run, write

from grader.authoring.validate.run import validate
from grader.exercise import catalogue, loader
from grader.model.result import for_student
from grader.packs.students import pack, without_hidden
from grader.report import wording
from grader.report.mistakes import condense

REFERENCE = "def som(n):\n    return sum(range(n + 1)) / 10\ndef dubbel(n):\n    return 2 * som(n)\n"
EXERCISE = """
functions:
  som:
    cases: |
      >>> som(0)
      >>> som(3)
      >>> som(6)
    hidden: |
      >>> som(HIDDEN)
    mistakes:
      - code: |
          def som(geheime_naam): return sum(range(geheime_naam)) / 10
        message: {nl: Telt `n` zelf mee?, en: Does `n` itself count?}
        summary: {nl: telt `n` niet mee, en: leaves out `n`}
      - code: {from: nul.py}
        message: Ook 0 mag.
  dubbel:
    cases: |
      >>> dubbel(3)
      >>> dubbel(6)
    mistakes:
      - {code: "def dubbel(n): return 2 * som(n - 1)", message: Eén te weinig.}
"""
ONE_SHORT = (
    "def som(n):\n    t = 0.0\n    for i in range(n):\n        print(i)\n        t += i * 0.1\n    return t\n"
    "def dubbel(n):\n    return 2 * som(n)\n"
)


@pytest.fixture
def suite_with(suite_of):
    nul = "def som(n):\n    return (n + 1) * n * n / n / 20\n"
    return lambda hidden=9: suite_of(EXERCISE.replace("HIDDEN", str(hidden)), REFERENCE, nul=nul)


def told(result, language="nl"):
    """For each part, the teacher's message if that comes first."""
    leads = [(part.name, part.findings[0]) for part in for_student(result).parts if part.findings]
    return {name: wording.message(f, name, language).plain() for name, f in leads if f.code == "known-mistake"}


@pytest.mark.parametrize("hints", [False, True])
def test_other_code_with_the_same_answers_gets_the_message_first(suite_with, graded, hints):
    """Despite a debug print and float noise. `dubbel` answers as its known mistake does, but the fault is in `som`."""
    result = graded(suite_with(), ONE_SHORT, hints=hints)
    assert told(result) == {"som": "Telt `n` zelf mee?"}
    assert told(result, "en") == {"som": "Does `n` itself count?"}
    assert [finding.code for finding in result.parts[0].findings].count("known-mistake") == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("n + 1", "n + 1", None),
        ("n + 1", "n + 2", None),
        ("n + 1", "n - 1", None),
        ("n + 1", "n if n == 3 else n + 1", None),
        ("/ 10", "/ 10 + 0 % n", "Ook 0 mag."),
        ("/ 10", "/ 10 + [0][n == 0]", None),
    ],
)
def test_it_takes_the_same_failures_with_the_same_answers(suite_with, graded, old, new, message):
    assert told(graded(suite_with(), REFERENCE.replace(old, new))).get("som") == message


def test_hidden_cases_play_no_part(suite_with, graded):
    assert suite_with(9).parts[0].mistakes == suite_with(11).parts[0].mistakes
    odd_on_hidden = REFERENCE.replace("n + 1", "n + 1 if n == 9 else n")
    assert "som" in told(graded(suite_with(), odd_on_hidden))


def test_a_pack_has_the_messages_and_not_the_code(suite_with, graded):
    suite = suite_with()
    content = zipfile.ZipFile(io.BytesIO(pack(suite, REFERENCE))).read("suite.json").decode()
    assert "zelf mee" in content
    assert not any(piece in content for piece in ("geheime_naam", "def ", "n * n", "nul.py"))
    assert told(graded(without_hidden(suite), ONE_SHORT)) == {"som": "Telt `n` zelf mee?"}


def test_the_overview_groups_by_it(suite_with, graded):
    results = [graded(suite_with(), source, hints=True) for source in (ONE_SHORT, REFERENCE.replace("n + 1", "n"))]
    groups = [[(m.part, wording.Message(m.summary).plain()) for m in condense(r, "nl").mistakes] for r in results]
    assert groups == [[("som", "telt `n` niet mee")]] * 2


def test_programs_and_classes_have_them_too(suite_of, graded):
    teller = "class Teller:\n    def __init__(self): self.n = 0\n    def tik(self):\n        self.n += 1\n"
    teller += "        return self.n\n"
    exercise = """
        classes:
          Teller:
            cases: |
              >>> t = Teller()
              >>> t.tik()
              1
              >>> t.tik()
              2
            mistakes:
              - code: |
                  class Teller(Teller):
                      def tik(self): return self.n + 1
                message: Bewaar de stand.
        """
    forgets = teller.replace("self.n += 1", "pass").replace("return self.n", "return self.n + 1")
    assert told(graded(suite_of(exercise, teller), forgets)) == {"Teller": "Bewaar de stand."}
    exercise = """
        program:
          cases: [{stdin: "1\\n2", stdout: 3}, {stdin: "4\\n5", stdout: 9}]
          mistakes: [{code: "print(input() + input())", message: Je plakt tekst.}]
        """
    joins = "a = input('a? ')\nb = input('b? ')\nprint(a + b, '')\n"
    assert told(graded(suite_of(exercise), joins)) == {"oefening": "Je plakt tekst."}


def with_mistakes(folder, *codes):
    listed = "".join(f"      - {{code: {code}, message: Fout.}}\n" for code in codes)
    text = """
        format: 1
        reference: reference.py
        functions:
          f:
            cases: [{call: f(1)}, {call: f(2)}]
            hidden: [{call: f(9)}]
            mistakes:
        """
    files = {"exercise.yaml": textwrap.dedent(text).lstrip() + listed, "reference.py": "def f(n): return n\n"}
    return write(folder, files)


@pytest.mark.parametrize(
    ("codes", "problem", "note"),
    [
        (['"def f(n): return 1"', '"def f(n): return 2"'], None, None),
        (['"def f(n): return n % 9"'], "8: this wrong solution passes every case of `f` that is not hidden", None),
        (['"def g(n): return 0"'], "check the name that it defines", None),
        (['"def f(n): return -n"', '"def f(n): return 0 - n"'], "9: no visible case tells this wrong solution", None),
        (['"def f(n): return m"'], None, "8: this wrong solution raises NameError in every case"),
        (['"def f(n) return 0"'], "8: this is not Python", None),
        (["fout.py"], "write `code: {from: fout.py}`", None),
        (["{from: fout.py}"], "there is no file `fout.py`", None),
    ],
)
def test_validate(tmp_path, sandbox, codes, problem, note):
    problems, notes, _ = validate(with_mistakes(tmp_path, *codes), sandbox)
    for found, wanted in ((problems, problem), (notes, note)):
        assert [wanted in str(each) for each in found] == [True] if wanted else not found


def test_mistakes_of_no_use_keep_nobody_from_a_grade(tmp_path, sandbox, graded):
    folder = with_mistakes(tmp_path, '"def f(n): return n"', '"def f(n): return -n"', '"def f(n): return 0 - n"')
    result = graded(catalogue.load(folder, sandbox), "def f(n): return -n")
    assert (result.status, told(result)) == ("failed", {})


@pytest.mark.parametrize("name", ["ducci", "polka", "hanoi"])
def test_each_bundled_mistake_gets_its_own_message_in_both_languages(name, sandbox, graded):
    path = ROOT / "exercises" / name
    exercise, suite = loader.load(path), catalogue.load(path, sandbox)
    # The search of `tweekleuren` is slow, and has no mistakes listed.
    reference = exercise.reference.partition("def tweekleuren")[0]
    mistakes = [(draft.part.name, mistake) for draft in exercise.parts for mistake in draft.mistakes]
    assert len(mistakes) >= 6
    for part, mistake in mistakes:
        assert set(mistake.message) == set(mistake.summary) == {"nl", "en"}
        assert told(graded(suite, f"{reference}\n{mistake.code}")).get(part) == mistake.message["nl"]


def test_the_report_starts_with_it(tmp_path):
    write(tmp_path, {"polka.py": "def delen(r):\n    return [*r[0::2], *r[1::2]]\n"})
    report = run("check", "polka.py", "-e", ROOT / "exercises/polka", cwd=tmp_path).stdout
    assert "Begin hier: delen\n  De eerste ronde door de stapel klopt." in report
    assert "met de hand" not in report
