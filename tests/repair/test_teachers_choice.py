"""Of the repairs that pass, the hint is the one a teacher would make, and it is told with an example that needs it."""

import harness
import pytest

from grader.exercise import catalogue
from grader.model.result import for_student, places
from grader.repair.hints import search
from grader.report.formats import FORMATS
from grader.report.render import render
from grader.report.view import view

REFERENCE = """\
def plaats(x, reeks):
    return len([y for y in reeks if y < x])
def uniek(lijst):
    return list(dict.fromkeys(lijst))
def op_punten(spelers):
    return sorted(spelers, key=lambda speler: -speler[1])
def vrij(zaal, lessen):
    return [les[1] for les in lessen].count(zaal) == 1
def eigen(wie, lessen):
    for geheim in lessen:
        if geheim[0] == wie and vrij(geheim[1], lessen):
            return True
    return False
"""
LESSONS = "(('an', 1), ('an', 2), ('bo', 1), ('cas', 3), ('cas', 3), ('di', 4), ('di', 5), ('ed', 1), ('ed', 6))"
CALLS = {
    "plaats": ["5, [1, 5, 9]", "7, (1, 5, 9)", "12, [2, 4, 8]", "1, [1, 6]", "0, [3]", "3, []", "3, ()", "9, (2, 3)"],
    "uniek": ["[1, 1, 2]", "[3, 1, 2]", "[]", "[1, 2, 1, 2, 3, 3, 1, 4, 4]", "[1, 2, 1, 3, 2, 3]"],
    "op_punten": [
        "[('a', 1), ('b', 3), ('a', 7)]",
        "[('a', 9), ('b', 2), ('c', 5), ('a', 4)]",
        "[('a', 2)]",
        "[]",
        "[('a', 2), ('b', 6), ('c', 4), ('d', 8), ('e', 1)]",
    ],
    "vrij": [f"{room}, {LESSONS}" for room in (1, 2, 3, 4, 9)],
    "eigen": [f"{name!r}, {LESSONS}" for name in ("an", "bo", "cas", "di", "ed", "flo")]
    + ["'an', (('an', 1),)", "'an', (('an', 1), ('an', 1), ('an', 2))", "'bo', (('bo', 1), ('bo', 1))"],
}
BEST_FIRST = """\
def op_punten(spelers):
    uit = []
    while spelers:
        beste = spelers[0]
        for speler in spelers:
            if speler[1] > beste[1]:
                beste = speler
        spelers.remove(beste)
        uit.append(beste)
    return uit
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory, sandbox):
    text = "format: 1\nreference: reference.py\nfunctions:\n"
    for name, calls in CALLS.items():
        text += f"  {name}:\n    cases: |\n" + "".join(f"      >>> {name}({call})\n" for call in calls)
    folder = harness.write(tmp_path_factory.mktemp("choice"), {"exercise.yaml": text, "reference.py": REFERENCE})
    return catalogue.load(folder, sandbox)


@pytest.fixture
def told(suite, graded):
    def told(name, source, *right):
        """The hint's places, and the first paragraph."""
        result = graded(suite, source, hints=True, right=(REFERENCE, *right))
        assert "geheim" not in repr(for_student(result)) + "".join(render(result, form, "nl") for form in FORMATS)
        part = next(part for part in result.parts if part.name == name)
        hint = next(finding for finding in part.findings if finding.code == "line-hint")
        shown = next(each for each in view(for_student(result), "nl").parts if each.result.name == name)
        return [(place.line, place.kind) for place in places(hint)], shown.causes[0].notes[0].message.plain()

    return told


def test_the_students_own_test_for_empty_input_is_mended_and_no_second_is_added(told):
    source = """
        def plaats(x, reeks):
            if reeks is ():
                return 'leeg'
            for i, y in enumerate(reeks):
                if x <= y:
                    return i
            return i + 1
        """
    assert told("plaats", source)[0] == [(2, "empty-test"), (3, "result")]


def test_a_loop_is_not_stretched_to_reach_a_test_for_empty_input_inside_it(told):
    source = """
        def plaats(x, reeks):
            for i in range(len(reeks)):
                if len(reeks) == 0:
                    return 0
                if x > max(reeks):
                    return len(reeks)
                if x <= reeks[i]:
                    break
            return i
        """
    assert told("plaats", source)[0] == [(3, "placement")]


def test_a_test_for_empty_input_that_comes_too_late_is_told_as_such(told):
    source = """
        def plaats(x, reeks):
            if x <= reeks[0] or len(reeks) == 0:
                return 0
            return len([y for y in reeks if y < x])
        """
    assert "pas verderop in die voorwaarde" in told("plaats", source)[1]


def test_a_branch_with_a_mistake_is_not_gone_round(suite, graded):
    source = """
        def plaats(x, reeks):
            if type(reeks) == tuple:
                kleiner = ()
                for y in reeks:
                    if y < x:
                        kleiner += (y, y)
                return len(kleiner) * 3 + 7
            return len([y for y in reeks if y < x])
        """
    assert all(finding.cause != "copy" for finding in graded(suite, source, hints=True).parts[0].findings)


def test_a_first_step_is_told_with_an_example_that_it_puts_right(suite, graded, monkeypatch):
    monkeypatch.setattr(search, "MAX_CHANGES", 1)
    monkeypatch.setattr(search, "MAX_PAIRED", 0)
    source = """
        def plaats(x, reeks):
            for i in range(len(reeks)):
                if x == 5:
                    continue
                if x <= reeks[i]:
                    return i
        """
    part = graded(suite, source, hints=True).parts[0]
    assert "first-step" in [finding.code for finding in part.findings]
    assert part.cases[part.example].call != "plaats(5, [1, 5, 9])"


def test_the_variable_of_a_for_is_not_changed_to_make_it_fit(told):
    source = """
        def plaats(x, reeks):
            for i in range(len(reeks)):
                if x > reeks[i]:
                    continue
                elif x <= reeks[i]:
                    break
            return i
        """
    right = "def plaats(x, r):\n for i in range(len(r)):\n  if x <= r[i]:\n   return i\n return len(r)\n"
    assert told("plaats", source, right)[0] == [(7, "missing-case")]


def test_an_example_is_not_blamed_on_a_change_that_it_passes_without(told):
    source = """
        def uniek(lijst):
            lijst.reverse()
            for x in lijst:
                while lijst.count(x) > 1:
                    lijst.remove(x)
            lijst.reverse
            return lijst
        """
    found, first = told("uniek", source)
    assert found == [(3, "copy"), (6, "brackets")]
    assert first.startswith("Op regel 6 staat `lijst.reverse` zonder haakjes")


def test_a_forgotten_call_is_not_made_up_for_by_turning_a_right_comparison_round(told):
    source = BEST_FIRST.replace(">", "<").replace("return uit", "return uit.reverse")
    assert told("op_punten", source)[0] == [(10, "brackets")]


def test_a_branch_that_changes_nothing_is_not_the_moment_to_show(told):
    _, first = told("op_punten", BEST_FIRST.replace("speler[1] > beste[1]", "speler >= beste"), BEST_FIRST)
    assert "niet waar bij `speler = ('a', 7)` en `beste = ('b', 3)`" in first
    assert "eerst naar index 0" in first


def test_a_fixed_answer_is_told_with_the_test_that_led_to_it(told):
    source = """
        def vrij(zaal, lessen):
            n = len([les for les in lessen if les[1] == zaal])
            if n > 1:
                return False
            return True
        """
    found, first = told("vrij", source)
    assert "`n > 1` niet waar bij `n = 0`" in first and len(found) == 1


def test_a_tuple_that_cannot_be_changed_is_not_told_as_a_missing_copy(told):
    source = """
        def plaats(x, reeks):
            rij = reeks
            rij.append(x)
            rij.sort()
            return rij.index(x)
        """
    assert "Welk type" in told("plaats", source)[1]


def test_a_condition_is_borrowed_from_a_program_of_another_build_with_a_part_that_is_not_called_yet(told):
    source = """
        def vrij(zaal, lessen):
            return len([les for les in lessen if les[1] == zaal]) == 1
        def eigen(wie, lessen):
            van_mij, van_anderen = [], []
            for les in lessen:
                if les[0] == wie:
                    van_mij.append(les[1])
                else:
                    van_anderen.append(les[1])
            for zaal in van_mij:
                if zaal not in van_anderen:
                    return True
            return False
        """
    assert [kind for _, kind in told("eigen", source)[0]] == ["condition"]


def test_an_item_that_meets_itself_is_told_as_a_bound_and_not_as_equal_values(told):
    source = """
        def op_punten(spelers):
            for i in range(len(spelers)):
                deze = spelers[i]
                for j in range(len(spelers)):
                    if spelers[j][1] < deze[1]:
                        del spelers[i]
                        spelers.insert(j, deze)
                        break
            return spelers
        """
    assert [kind for _, kind in told("op_punten", source)[0]] == ["bound"]


def test_a_reversal_that_is_meant_is_kept(told):
    source = BEST_FIRST.replace("] > b", "] < b").replace("return uit", "return list.reverse(uit)")
    assert told("op_punten", source)[0] == [(10, "in-place")]


def test_a_field_that_is_remembered_for_its_item_is_one_mistake(told):
    source = BEST_FIRST.replace("spelers[0]", "spelers[0][1]").replace("beste[1]", "beste")
    found, first = told("op_punten", source.replace("= speler\n", "= speler[1]\n"))
    assert [kind for _, kind in found] == ["whole-item"] and "een deel van het element" in first


def test_of_two_mistakes_on_one_line_the_one_that_crashes_is_told(told):
    source = "def op_punten(spelers):\n    spelers.sort(lambda s: s[1])\n    return spelers\n"
    assert "richting" not in told("op_punten", source)[1]


def test_an_item_that_is_joined_to_a_list_is_not_to_be_converted(told):
    first = told("op_punten", BEST_FIRST.replace("uit.append(beste)", "uit = uit + beste"))[1]
    assert "één element" in first and "Omzetten" not in first


@pytest.mark.parametrize("body", ["return False", "n = 0\n    n == 1\n    return n > 0", "return zaal != zaal"])
@pytest.mark.parametrize("hints", [False, True])
def test_that_the_answer_never_changes_is_said_once(suite, graded, body, hints):
    result = graded(suite, f"def vrij(zaal, lessen):\n    {body}\n", hints=hints)
    text = " ".join(render(result, "text", "nl").split())
    assert text.count("steeds hetzelfde") + text.count("nooit iets anders") == text.count("per toeval") == 1
