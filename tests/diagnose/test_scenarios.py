"""Invented students' files, graded for real.

A folder in tests/scenarios is an exercise, and its `.txt` files hold the students' files, each under a heading:

    ### exception/index@3 edge-case/empty     all findings, in order, as code/cause@line; `!` marks a remark
    #> de laatste index is 2                  words that the Dutch must hold
"""

import re
from functools import cache

import pytest
from harness import ROOT
from hypothesis import given
from hypothesis import strategies as st

from grader.exercise import catalogue
from grader.grading.grade import grade
from grader.model.result import for_student
from grader.model.submission import Submission
from grader.report import wording
from grader.report.render import render

SCENARIOS = ROOT / "tests" / "scenarios"
PARTLY = ("values", "generated", "picking", "basics")


def scenarios():
    for path in sorted(SCENARIOS.glob("*/*.txt")):
        for block in re.split(r"^### ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
            heading, *lines = block.split("\n")
            words = [line[3:] for line in lines if line.startswith("#> ")]
            yield path.parent.name, heading, words, "\n".join(lines[len(words) :])


ALL = list(scenarios())


@pytest.fixture(scope="module")
def graded(sandbox):
    suite = cache(lambda name: catalogue.load(SCENARIOS / name, sandbox))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_DEBUG", "1")
        yield lambda name, source: grade(suite(name), Submission("student.py", source.encode()), sandbox, hints=False)


def told(result):
    """What the student reads. In some exercises a scenario writes just one of the parts."""
    result = for_student(result)
    parts = [part for part in result.parts if result.exercise not in PARTLY or f"def {part.name}(" in result.source]
    of_parts = [(each, part.name) for part in parts for each in part.findings if each.code != "one-answer"]
    return [(each, None) for each in result.findings] + of_parts


def sentences(result):
    for finding, part in told(result):
        for language in ("nl", "en"):
            assert wording.summary(finding, part, language).plain()
            yield wording.message(finding, part, language).plain()


@pytest.mark.parametrize(("exercise", "heading", "words", "source"), ALL, ids=[f"{s[0]} {s[1]}" for s in ALL])
def test_scenario(graded, exercise, heading, words, source):
    result = graded(exercise, source)
    findings = [finding for finding, _ in told(result)]
    labels = [f"{finding.code}/{finding.cause}".removesuffix("/default") for finding in findings]
    wanted = [re.fullmatch(r"([^@!]+)(?:@(\d+))?(!?)", item).groups() for item in heading.split()]
    assert labels == [label for label, _, _ in wanted]
    for finding, (_, line, remark) in zip(findings, wanted, strict=True):
        assert not line or finding.line == int(line)
        assert not remark or finding.remark
    assert (result.status == "passed") == all(finding.remark for finding in findings)
    text = "\n".join(sentences(result))
    assert not re.search(r"(regel|line) None|\{[{%]|  [a-z]", re.sub("`.*?`", "`", text))
    for fragment in words:
        assert fragment in text


@pytest.mark.parametrize(
    "trouble", ["reeks[grens]", "int(str(reeks))", "print(reeks)", "exit(grens)", "reeks.clear()", "{}[grens]"]
)
def test_nothing_of_a_hidden_case_reaches_the_student(graded, trouble):
    source = "def tel(reeks, grens):\n    if abs(grens) > 100:\n        return {}\n    return {}\n"
    for otherwise in ("sum(x > grens for x in reeks)", "sum(reeks)"):
        result = graded("count", source.format(trouble, otherwise))
        assert any(finding.hidden for finding in result.parts[0].findings)
        assert all(finding.line != 3 for finding, _ in told(result))
        for format in ("text", "json"):
            assert not re.search(r"\b(73[123]|97[78])\b", render(result, format, "nl"))


def test_no_advice_leads_to_another_failure(graded):
    assert "Omzetten" not in next(sentences(graded("unique", "def uniek(reeks):\n    return set(reeks)\n")))
    source = "def sorteer(bron, doel):\n    for regel in list(open(bron)).sort():\n        pass\n"
    text = "".join(sentences(graded("files", source)))
    assert "`sort` past iets aan" in text
    assert "eigen regel" not in text


@pytest.mark.parametrize(
    ("exercise", "source", "advice"),
    [
        ("basics", "def tijd(s):\n    return s // 3600, s % 3600 // 60\n", "te vroeg"),
        ("basics", "def is_priem(n):\n    return range(n ** 0.5)\n", "Delen met"),
        (
            "basics",
            "def driehoek(n):\n    for i in range(n):\n        print(' '.join('1234'[: i + 1]))\n",
            "print(a, b)",
        ),
        ("marks", "print('Punt: ' + int(input()))\n", "geeft altijd een string"),
    ],
)
def test_no_advice_is_about_what_the_code_does_not_do(graded, exercise, source, advice):
    text = "".join(sentences(graded(exercise, source)))
    assert text and advice not in text


def test_the_example_is_a_small_failure_of_the_leading_cause_with_three_items(graded):
    source = "def tel(reeks, grens):\n    for x in reeks:\n        return int(x > grens)\n"
    (part,) = graded("count", source).parts
    assert part.findings[0].code == "return-in-loop"
    assert part.cases[part.example].call == part.trace.call == "tel([1, 7, 8], 3)"


def test_a_change_in_a_loop_is_not_blamed_where_a_copy_would_do_the_same(graded):
    source = """
def uniek(reeks):
    uit = list(reeks)
    for x in uit:
        while uit.count(x) > 1:
            uit.remove(x)
    return uit
"""
    assert [finding.code for finding, _ in told(graded("unique", source))] == ["first-match", "wrong-order"]


QUICK = [scenario for scenario in ALL if "limit" not in scenario[1] and "while" not in scenario[3]]


@given(st.sampled_from(QUICK), st.data())
def test_no_rule_breaks_on_a_mangled_file(graded, scenario, data):
    exercise, _, _, source = scenario
    tokens = re.findall(r"\w+|\s+|.", source)
    places = [index for index, token in enumerate(tokens) if token.strip()]
    spare = st.sampled_from([*(tokens[place] for place in places), "None", "[]", "0", "'é'", "1.5", "", "print"])
    tokens[data.draw(st.sampled_from(places))] = data.draw(spare)
    result = graded(exercise, "".join(tokens))
    assert all(sentences(result))
    assert result.status == "passed" or any(not finding.remark for finding, _ in told(result)) or exercise in PARTLY
