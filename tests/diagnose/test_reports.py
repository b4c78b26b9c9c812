"""What a student reads first, with which example, and what the line to try then shows."""

import json
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from harness import ROOT, write

from grader.diagnose import explain, proved, ranking
from grader.exercise import catalogue
from grader.grading.explanation import explanation
from grader.grading.grade import grade
from grader.grading.verdict import verdict
from grader.model.result import for_student
from grader.model.submission import Submission
from grader.report.render import render
from grader.report.view import view
from grader.sandbox import Sandbox

PLACE = """\
def plaats(x, reeks):
    for i in range(len(reeks)):
        if x <= reeks[i]:
            return i
    return len(reeks)
"""
CASES = ["5, [1, 5, 9]", "7, [1, 5, 9]", "12, [2, 4, 8]", "0, [3, 6]", "4, [4]", "3, []", "6, [2, 3, 6, 8]"]
TWO_MISTAKES = PLACE.replace("<=", "<").replace("return len(reeks)", "return len(reeks) - 1")


@pytest.fixture(scope="module")
def place(tmp_path_factory, sandbox):
    calls = "".join(f"      >>> plaats({arguments})\n" for arguments in CASES)
    text = f"format: 1\nreference: reference.py\nfunctions:\n  plaats:\n    cases: |\n{calls}"
    files = {"exercise.yaml": text, "reference.py": PLACE}
    return catalogue.load(write(tmp_path_factory.mktemp("plaats"), files), sandbox)


def causes(result, language="nl"):
    return view(for_student(result), language).lead.causes


def first_paragraph(result, language="nl"):
    return causes(result, language)[0].notes[0].message.plain()


def call_of(cause):
    return cause.example.blocks[0].lines[0].text


def test_a_repair_decides_the_first_paragraph(place, graded):
    result = graded(place, PLACE.replace("<=", "<"), hints=True)
    assert first_paragraph(result) == (
        "Op regel 3 is `x < reeks[i]` niet waar bij `x = 5`, `i = 1` en `reeks[i] = 5`, dus het blok eronder wordt "
        "overgeslagen. Wat moet er gebeuren als de waarden die je vergelijkt gelijk zijn? "
        "Met een kleine aanpassing bij regel 3 slagen alle tests van `plaats`."
    )
    assert first_paragraph(result, "en").startswith("On line 3, `x < reeks[i]` is false with `x = 5`")
    (cause,) = causes(result)
    assert (len(cause.notes), call_of(cause)) == (1, "plaats(5, [1, 5, 9])")
    assert [(step.number, step.effect) for step in cause.steps][-1] == ("4", "resultaat: 2")
    for format in ("text", "markdown"):
        assert "3 │ if x < reeks[i]:             niet waar" in render(result, format)


def test_findings_from_before_the_hint_stay_in_the_result_but_not_in_the_report(place, graded):
    source = PLACE.replace("return i", "return i + 1")
    (before,) = graded(place, source).parts[0].findings
    result = graded(place, source, hints=True)
    told = [(each.code, each.proved, each.superseded) for each in result.parts[0].findings]
    assert told == [("wrong-line", True, False), ("line-hint", False, False), (before.code, False, True)]
    assert "te hoog" not in render(result, "text")


def test_a_rule_that_the_repair_bears_out_keeps_its_words(place, graded):
    result = graded(place, PLACE.replace("    return len(reeks)\n", ""), hints=True)
    assert first_paragraph(result).startswith("De lus op regel 2 eindigt hier zonder dat er een `return`")
    assert result.parts[0].findings[0].proved


def test_two_causes_each_have_their_own_example_in_every_format(place, graded):
    result = graded(place, TWO_MISTAKES, hints=True)
    examples = {cause.notes[0].line: call_of(cause) for cause in causes(result)}
    assert examples == {3: "plaats(5, [1, 5, 9])", 5: "plaats(12, [2, 4, 8])"}
    for format in ("text", "markdown", "html"):
        report = render(result, format)
        assert "Daarna:" in report and all(call in report for call in examples.values())
    second = json.loads(render(result, "json"))["parts"][0]["findings"][1]
    assert f"Dit gebeurt bij `{result.parts[0].cases[second['example']].call}`" in second["message"]


def test_nothing_of_a_right_program_is_shown(place, graded):
    right = PLACE.replace("return len(reeks)", "return len(reeks) + 7919 * 0").replace("reeks", "geheim")
    result = graded(place, PLACE.replace("return len(reeks)", "return reeks.count(x)"), hints=True, right=[right])
    assert result.parts[0].findings[0].proved
    for format in ("text", "json", "html"):
        assert "7919" not in render(result, format) and "geheim" not in render(result, format)


def test_without_a_repair_the_step_behind_the_result_is_given(place, graded):
    paragraph = first_paragraph(graded(place, PLACE.replace("return i", "return x")))
    assert "Op regel 3 is `x <= reeks[i]` waar" in paragraph and "met de hand" not in paragraph


@pytest.mark.parametrize(
    "body", ["pass", "return", "...", '"""Uitleg."""\n    return None', "raise NotImplementedError"]
)
def test_a_body_from_the_starter_file_is_not_written_yet(place, graded, body):
    (cause,) = causes(graded(place, f"def plaats(x, reeks):\n    {body}\n", hints=True, right=[PLACE]))
    assert ["is nog leeg" in note.message.plain() for note in cause.notes] == [True]


def test_the_cause_goes_before_the_remark_that_one_answer_earns_nothing(place, graded):
    result = graded(place, PLACE.replace("return i", "return 0").replace("return len(reeks)", "return 0"), hints=True)
    (*_, last) = (note for cause in causes(result) for note in cause.notes if "punten" in note.message.plain())
    assert "regel" in first_paragraph(result) and "geen punten" in last.message.plain()


@pytest.mark.parametrize(
    ("module", "name", "codes"),
    [
        (ranking, "MISTAKES", ["exception", "line-hint"]),
        (explain, "investigated", ["line-hint"]),
        (proved, "witnesses", ["exception", "line-hint"]),
    ],
)
def test_a_crash_while_explaining_loses_neither_the_score_nor_the_hint(place, graded, monkeypatch, module, name, codes):
    source = PLACE.replace("range(len(reeks))", "range(len(reeks) + 1)")
    score = graded(place, source).score
    monkeypatch.delenv("GRADER_DEBUG", raising=False)
    crash = lambda *_: 1 / 0  # noqa: E731
    monkeypatch.setattr(module, name, (crash,) if name.isupper() else crash)
    result = graded(place, source, hints=True)
    assert result.score == score
    assert set(codes) <= {finding.code for finding in result.parts[0].findings}
    assert "slagen alle tests van `plaats`" in " ".join(render(result, "text").split())


def test_explaining_leaves_the_verdict_as_it_was_also_in_threads(place, sandbox):
    stage = verdict(place, Submission("a.py", TWO_MISTAKES.encode()), sandbox)
    before = msgspec.json.encode([stage.result, stage.execution.attempts])

    def explained(_):
        with Sandbox() as own:
            return explanation(stage, own).result

    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(explained, range(3)))
    assert results == [explanation(stage, sandbox).result] * 3
    assert msgspec.json.encode([stage.result, stage.execution.attempts]) == before


def test_a_notebook_s_line_is_given_within_its_cell(place, sandbox):
    cells = [("code", "import math\n"), ("markdown", "# Plaats"), ("code", ""), ("code", PLACE.replace("<=", "<"))]
    notebook = {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
    result = grade(place, Submission("a.ipynb", json.dumps(notebook).encode()), sandbox)
    paragraph = first_paragraph(result)
    assert paragraph.startswith("Op regel 3 van codecel 3 is") and "bij regel 3 van codecel 3 slagen" in paragraph
    assert "cel 3, 3 │ if x < reeks[i]:" in render(result, "text")
    assert "line 3 of code cell 3" in render(result, "json", "en")


@pytest.mark.parametrize(("main", "advice"), [("", "Waar moet die waarde"), ("tarief = 2\n", "zijn eigen variabelen")])
def test_an_error_in_a_helper_file_is_placed_there(suite_of, graded, main, advice):
    suite = suite_of("functions: {totaal: {cases: '>>> totaal(2)'}}", "def totaal(p):\n    return 2 * p\n")
    source = f"from btw import met_btw\ndef totaal(p):\n    return met_btw(p)\n{main}"
    paragraph = first_paragraph(graded(suite, source, {"btw": b"def met_btw(p):\n    return p * tarief\n"}))
    assert paragraph.startswith("Op regel 2 van `btw.py`") and advice in paragraph


POINT = """\
class Punt:
    def __init__(self, x):
        self.x = x
    def __repr__(self):
        return f"P{self.x}"
"""


@pytest.mark.parametrize(
    ("exercise", "right", "wrong"),
    [
        ("classes: {Punt: {cases: '>>> Punt(1)'}}", POINT, POINT.replace("__repr__", "__str__")),
        ("functions: {f: {cases: '>>> f(3)'}}", "def f(n): return n", "def f(n): return str(n)"),
        ("functions: {f: {cases: '>>> f(3)'}}", "def f(n): yield n", "def f(n): yield -n"),
        ("functions: {f: {cases: '>>> f(3)'}}", "def f(n): print(n)", "def f(n): print(n + 1)"),
        (
            "functions: {f: {arguments: unchanged, cases: '>>> f([3, 1])'}}",
            "def f(r): return min(r)",
            "def f(r):\n    r.sort()\n    return r[0]",
        ),
        (
            'functions: {f: {cases: ">>> f(1)\\n>>> f(2)"}}',
            "def f(x): return [x]",
            "def f(x, r=[]):\n    r.append(x)\n    return r",
        ),
    ],
    ids=["object", "string", "iterator", "output", "argument", "state"],
)
def test_the_line_to_try_shows_the_fault(suite_of, graded, exercise, right, wrong):
    paste = causes(graded(suite_of(exercise, right), wrong))[0].example.paste
    run = [sys.executable, "-I", "-S", "-c"]
    outputs = [subprocess.check_output([*run, f"{source}\n{paste}"], timeout=60) for source in (right, wrong)]
    assert outputs[0] != outputs[1] and b" at 0x" not in outputs[0]


def test_a_wrong_answer_on_a_small_input_goes_before_a_time_out_on_a_large_one(suite_of, graded):
    text = 'limits: {seconds: 0.1}\nfunctions: {fib: {cases: ">>> fib(3)\\n>>> fib(5)\\n>>> fib(70)"}}'
    right = "def fib(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a\n"
    result = graded(suite_of(text, right), "def fib(n):\n    return 1 if n < 2 else fib(n - 1) + fib(n - 2)\n")
    assert [call_of(cause) for cause in causes(result)] == ["fib(3)", "fib(70)"]


def test_counting_by_building_is_named(suite_of, graded):
    text = 'limits: {seconds: 0.1}\nfunctions: {aantal: {cases: ">>> aantal(2)\\n>>> aantal(60)"}}'
    source = """
        def alle(n):
            return alle(n - 1) + alle(n - 1) if n else [0]
        def aantal(n):
            return len(alle(n))
        """
    result = graded(suite_of(text, "def aantal(n): return 2 ** n"), source)
    assert "Op regel 4 laat `aantal` eerst het hele resultaat van `alle` opbouwen" in first_paragraph(result)


@pytest.mark.parametrize(
    ("step", "method"),
    [
        ("P(1) == P(1)", "__eq__"),
        ("P(1) != P(1)", "__eq__"),
        ("P(1) in [P(1)]", "__eq__"),
        ("P(1) < P(2)", "__lt__"),
        ("P(1) + P(2)", "__add__"),
        ("2 * P(2)", "__rmul__"),
        ("-P(2)", "__neg__"),
        ("len(P(2))", "__len__"),
        ("P(2)[0]", "__getitem__"),
        ("2 in P(2)", "__contains__"),
        ("bool(P(0))", "__bool__"),
        ("str(P(0))", "__str__"),
        ("print([P(0)])", "__repr__"),
    ],
)
def test_a_missing_special_method_is_named(suite_of, graded, step, method):
    source = "class P:\n    def __init__(self, x):\n        self.x = x\n"
    body = {"__len__": "3", "__str__": "'p'", "__repr__": "'p'", "__bool__": "False"}.get(method, "True")
    right = source + f"    def {method}(self, *_):\n        return {body}\n"
    suite = suite_of(f"classes: {{P: {{cases: '>>> {step}'}}}}", right)
    assert f"heeft geen methode `{method}`" in first_paragraph(graded(suite, source))


def test_an_object_in_place_of_a_number_needs_no_repr(suite_of, graded):
    suite = suite_of("functions: {f: {cases: '>>> f(4)'}}", "def f(x): return x")
    source = "class Knoop:\n    def __init__(self, x):\n        self.x = x\ndef f(x):\n    return Knoop(x)\n"
    assert "geeft een `Knoop`-object terug" in first_paragraph(graded(suite, source))


@pytest.mark.parametrize(("old", "new", "cause"), [("n -= 1", "pass", "unchanged"), ("(5)", "(500)", "sleep")])
def test_a_pause_is_blamed_only_in_a_countdown_that_can_end(suite_of, graded, old, new, cause):
    right = "import time\ndef f(n):\n    while n > 0:\n        print(n)\n        time.sleep(5)\n        n -= 1\n"
    suite = suite_of("functions: {f: {cases: '>>> f(3)'}}", right)
    assert graded(suite, right.replace(old, new)).parts[0].findings[0].cause == cause


def test_objects_that_share_a_list(suite_of, graded):
    steps = "\\n".join(f">>> {step}" for step in ["a, b = Zak(), Zak()", "a.stop(1)", "b.dingen"])
    method = "    def stop(self, x):\n        self.dingen.append(x)\n"
    right = f"class Zak:\n    def __init__(self):\n        self.dingen = []\n{method}"
    suite = suite_of(f'classes: {{Zak: {{cases: "{steps}"}}}}', right)
    default = right.replace("(self):", "(self, dingen=[]):").replace("= []\n", "= dingen\n")
    for source in (f"class Zak:\n    dingen = []\n{method}", default):
        assert "door alle objecten gedeeld" in first_paragraph(graded(suite, source))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("[a - b for a, b in zip(r, r[1:])]", "steeds één element te kort"),
        ("r", "in een eerdere ronde al overschreven"),
    ],
)
def test_patterns_in_a_bundled_exercise(sandbox, graded, body, words):
    source = f"""
        def volgende(reeks):
            r = list(reeks)
            for i in range(len(r) if {body == "r"} else 0):
                r[i] = abs(r[i] - r[(i + 1) % len(r)])
            return tuple({body})
        """
    result = graded(catalogue.load(ROOT / "exercises" / "ducci", sandbox), textwrap.dedent(source))
    assert words in first_paragraph(result)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("n = int(input())\nif n % 2 == 0:\n    print('niet priem')\nelse:\n    print('priem')", "verkeerde tak"),
        ("print('Antwoord:', ['priem', 'niet priem'][input() == '4'])", "Laat de tekst ervoor weg"),
    ],
)
def test_layout_is_blamed_only_where_the_content_is_right(suite_of, graded, source, words):
    suite = suite_of("program: {cases: [{stdin: '2', stdout: priem}, {stdin: '4', stdout: niet priem}]}")
    assert words in first_paragraph(graded(suite, source))


def test_a_decimal_comma(suite_of, graded):
    suite = suite_of("program: {cases: [{stdin: '2,5', stdout: '5.0'}]}")
    assert "alleen kommagetallen met een punt" in first_paragraph(graded(suite, "print(float(input()) * 2)"))


def test_a_file_that_passes_with_a_syntax_error_is_not_told_that_all_is_right(place, graded):
    result = graded(place, PLACE + "\ndef oud(:\n    pass\n")
    assert result.status == "passed" and "Alles klopt" not in render(result, "text")


def test_a_text_method_that_prints_its_text(suite_of, graded):
    right = POINT.replace("__repr__", "__str__")
    suite = suite_of("classes: {Punt: {cases: '>>> print(Punt(1))'}}", right)
    paragraph = first_paragraph(graded(suite, right.replace('return f"P{self.x}"', 'print("P1")\n        return ""')))
    assert paragraph.startswith("`__str__` print de tekst op regel 5 zelf")


def test_a_method_that_is_shown_instead_of_called(suite_of, graded):
    right = (
        POINT.replace("__repr__", "__str__").replace("self.x}", "self.y()}") + "    def y(self):\n        return 2\n"
    )
    suite = suite_of("classes: {Punt: {cases: '>>> print(Punt(1))'}}", right)
    assert "staat `self.y` zonder haakjes" in first_paragraph(graded(suite, right.replace("self.y()", "self.y")))


def test_a_slip_in_place_of_the_expected_exception_is_explained_as_a_slip(suite_of, graded):
    text = 'functions: {f: {cases: ">>> f(1)\\nTraceback (most recent call last):\\nException"}}'
    suite = suite_of(text, "def f(n): raise Exception")
    assert "die naam bestaat" in first_paragraph(graded(suite, "def f(n):\n    return onbekend\n"))


def test_a_line_that_the_repair_moves_is_called_misplaced(suite_of, graded):
    right = "def som(reeks):\n    s = 0\n    for x in reeks:\n        s += x\n    return s\n"
    calls = "\\n".join(f">>> som({reeks})" for reeks in ([3, 4, 8], [2, 9], [5], [7, 1, 1, 2], []))
    suite = suite_of(f'functions: {{som: {{cases: "{calls}"}}}}', right)
    wrong = "def som(reeks):\n    for x in reeks:\n        s = 0\n        s += x\n    return s\n"
    paragraph = first_paragraph(graded(suite, wrong, hints=True, right=[right]))
    assert "regel 3" in paragraph and "ontbreekt" not in paragraph


def test_an_exception_after_a_proved_cause_keeps_its_words_but_gives_no_advice(suite_of, graded):
    right = "def som(reeks):\n    s = 0\n    for x in reeks:\n        s += x\n    return s\n"
    calls = "\\n".join(f">>> som({reeks})" for reeks in ([3, 4, 8], [2, 9], [5], [7, 1, 1, 2], []))
    suite = suite_of(f'functions: {{som: {{cases: "{calls}"}}}}', right)
    cause, effect = causes(graded(suite, right.replace("s = 0", "s = None"), hints=True, right=[right]))[0].notes
    assert cause.message.plain().startswith("Op regel 2 krijgt `s` de waarde `None`.")
    assert effect.message.plain().startswith("Op regel 4 gebruik je `+=` tussen `None` en een geheel getal")


def test_a_shared_default_keeps_the_lead_and_the_tip_adds_the_second_mistake(sandbox, graded):
    source = """
        def hanoi(n, van='A', naar='C', via='B', zetten=[]):
            if n > 0:
                hanoi(n - 1, van, via, naar)
                zetten.append((van, naar))
                hanoi(n - 1, via, van, naar)
            return zetten
        """
    result = graded(catalogue.load(ROOT / "exercises" / "hanoi", sandbox), source, hints=True)
    (cause,) = view(for_student(result), "nl").parts[1].causes
    state, tip = (note.message.plain() for note in cause.notes)
    assert "standaardwaarde van `zetten`" in state and "regel 5" in tip and call_of(cause) == "hanoi(2)"


def test_an_answer_that_is_stored_and_not_returned_is_not_called_wrong(place, graded):
    source = """\
        def plaats(x, reeks):
            plek = len(reeks)
            for i in range(len(reeks)):
                if x <= reeks[i]:
                    plek = i
            return plek
        """
    told = first_paragraph(graded(place, textwrap.dedent(source), hints=True))
    assert "regel 5" in told and "rekent iets anders uit" not in told


def test_a_wrong_value_in_a_loop_that_also_ends_too_soon_gets_its_own_words(place, graded):
    source = PLACE.replace("return i\n    return len", "return i - 1\n        else:\n            return len")
    told = [note.message.plain() for cause in causes(graded(place, source, hints=True)) for note in cause.notes]
    assert sum("tweede ronde" in text for text in told) == 1
    assert any("één naast" in text for text in told)


def test_a_method_before_its_variable(place, graded):
    told = first_paragraph(graded(place, "def plaats(x, reeks):\n    append.reeks(x)\n    return 9\n"))
    assert "`append.reeks` in de verkeerde volgorde" in told


def test_printing_every_answer_goes_before_a_crash_on_empty_input(place, graded):
    told = first_paragraph(graded(place, "def plaats(x, reeks):\n    print(reeks[0] * x)\n"))
    assert "print" in told and "leeg" not in told


def test_a_crash_on_types_is_told_by_its_own_place_and_not_by_an_earlier_mistake(graded, sandbox):
    source = """\
        n = int(input())
        for i in range(n):
            som = 0
            score = input()
            som += score
        print(f"Gemiddelde: {som / n:.2f}")
        print("Geslaagd" if som / n >= 10 else "Niet geslaagd")
        """
    result = graded(catalogue.load(ROOT / "exercises/gemiddelde", sandbox), textwrap.dedent(source), hints=True)
    assert first_paragraph(result).startswith("Op regel 4 krijgt `score` de waarde")


def test_a_question_about_a_line_that_does_not_run_names_that_line(graded, sandbox):
    source = """\
        def delers(getal):
            uit = []
            d = 1
            while d <= getal:
                rest = getal % d
            if rest == 0:
                uit.append(d)
            d += 1
            return uit
        """
    result = graded(catalogue.load(ROOT / "exercises/delers", sandbox), textwrap.dedent(source), hints=True)
    assert "Aan regel 6 komt je code dan niet toe. Kijk hoe ver die regel" in first_paragraph(result)
