"""Each report goes through a small reader that follows that platform's own rules."""

import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from invented import hostile_results, not_graded, part, result, saying

from grader.model.result import CaseResult, PartResult
from grader.report.render import render

UNFINISHED = PartResult("g", "not-graded", None, 6, 0, 0)
BREAKS_A_RULE = PartResult("f", "failed", 0, 4, 1, 1, (saying("x"),), (CaseResult("shown", "passed", "f()", "1", "1"),))


def vpl_grades(report):
    return re.findall("Grade :=>>(.*)", report)


def junit_count(graded, what):
    return sum(int(suite.get(what)) for suite in ElementTree.fromstring(render(graded, "junit")))


def dodona(report):
    commands = [json.loads(text) for text in re.split(r"(?<=})\s*(?={)", report)]
    levels = ["judgement", "tab", "context", "testcase", "test"]
    depth = 0
    for command in commands:
        action, _, level = command["command"].partition("-")
        if action in ("start", "close"):
            depth -= action == "close"
            assert levels[depth] == level
            depth += action == "start"
        for message in filter(None, map(command.get, ("message", "description"))):
            assert message["format"] in ("plain", "code", "python")
    assert depth == 0
    return commands


@given(hostile_results())
def test_gradescope(graded):
    data = json.loads(render(graded, "gradescope"))
    assert data["score"] == graded.score == pytest.approx(sum(test["score"] for test in data["tests"]))
    assert [test["status"] for test in data["tests"]] == ["failed", "passed"]
    assert {data[key] for key in ("output_format", "test_output_format", "test_name_format")} == {"text"}


@given(hostile_results())
def test_vpl(graded):
    report = render(graded, "vpl")
    assert list(map(float, vpl_grades(report))) == [graded.score]
    first, *comments, last, _ = report.splitlines()
    assert (first, last) == ("<|--", "--|>") and report.count("--|>") == report.count("<|--") == 1
    assert all(line.startswith(("• ", "> ")) or re.fullmatch(r"-[\w ✓✗:,./]+", line) for line in comments)


def test_vpl_scales_and_links_lines():
    report = render(result(part(score=1, findings=(saying("x", 2),))), "vpl", maximum=10)
    assert vpl_grades(report) == [" 2.5"] and "• som.py:2: " in report
    assert vpl_grades(render(result(part(score=3.99)), "vpl", maximum=1)) == [" 0.99"]


def test_vpl_keeps_its_grade_within_the_jails_limit():
    findings = tuple(saying(f"{number}" + "€" * 5000) for number in range(3))
    report = render(result(*(part(f"f{number}", findings=findings) for number in range(30))), "vpl")
    assert len(report.encode()) < 32 * 1024 and report.endswith("dit platform.\n--|>\nGrade :=>> 0\n")


@given(hostile_results())
def test_coderunner(graded):
    data = json.loads(render(graded, "coderunner"))
    assert set(data) == {"fraction", "prologuehtml", "testresults", "columnformats"}
    assert data["fraction"] == pytest.approx(graded.score / graded.max_score, abs=0.006)
    assert f"{data['fraction']:.2f}" != "1.00"
    assert set(re.findall("</?([^>]*)>", data["prologuehtml"])) <= {"p", "b", "h5", "pre", "code", "br"}
    header, *rows = data["testresults"]
    assert (header[0], header[-1], data["columnformats"]) == ("iscorrect", "ishidden", ["%s"] * (len(header) - 2))
    assert [(row[0], row[-1]) for row in rows] == [(0, 0), (0, 1), (1, 0), (1, 1)]


@given(hostile_results())
def test_dodona(graded):
    *commands, last = dodona(render(graded, "dodona", "en"))
    assert last["accepted"] is False and last["status"] == {"enum": "wrong", "human": f"{graded.score:g} of 8 points"}
    assert {"row": 0, "type": "info"}.items() <= [c for c in commands if "row" in c][-1].items()


@given(hostile_results())
def test_junit(graded):
    root = ElementTree.fromstring(render(graded, "junit"))
    assert float(root.find("testsuite/properties/property[@name='score']").get("value")) == graded.score
    for suite in root:
        assert int(suite.get("tests")) == len(suite.findall(".//testcase"))
        assert int(suite.get("failures")) == len(suite.findall(".//failure"))
    assert [suite.get("failures") for suite in root[1:]] == ["2", "0"]
    assert "[[ATTACHMENT|" not in root.findtext(".//system-out")


@pytest.mark.parametrize("graded", [not_graded(), result(part(score=1), part("g", score=4))])
def test_junit_has_what_the_schemas_require_and_nothing_that_they_forbid(graded):
    required = {"name", "package", "id", "tests", "failures", "errors", "time", "timestamp", "hostname"}
    root = ElementTree.fromstring(render(graded, "junit"))
    assert root.attrib == {}
    for suite in root:
        assert set(suite.attrib) == required | {"skipped"}
        assert re.fullmatch("properties (testcase )*system-out system-err", " ".join(child.tag for child in suite))
    for case in root.iter("testcase"):
        assert set(case.attrib) == {"name", "classname", "time"}
        assert all(set(outcome.attrib) == {"type", "message"} for outcome in case)


def test_junit_names_are_unique_and_failures_few():
    cases = (CaseResult("shown", "failed", "f()", "1", "2"),) * 100
    root = ElementTree.fromstring(render(result(part(cases=cases, groups={"shown": (0, 100)})), "junit"))
    names = [case.get("name") for case in root.iter("testcase")]
    assert len(set(names)) == len(names) == 6


def test_right_results_that_break_a_rule_fail_everywhere():
    graded = result(BREAKS_A_RULE)
    assert junit_count(graded, "failures") == 1
    assert json.loads(render(graded, "coderunner"))["testresults"][-1][0] == 0
    assert dodona(render(graded, "dodona"))[-2] == {"command": "close-tab", "badgeCount": 1}


def test_passing_work_passes_everywhere():
    graded = result(part(score=4))
    assert junit_count(graded, "failures") == 0
    assert json.loads(render(graded, "coderunner"))["fraction"] == 1
    assert dodona(render(graded, "dodona"))[-1]["status"]["enum"] == "correct"
    assert vpl_grades(render(graded, "vpl", maximum=100)) == [" 100"]


@pytest.mark.parametrize("graded", [not_graded(), not_graded(part(score=4), UNFINISHED)])
def test_our_fault_is_said_to_be_ours(graded):
    assert vpl_grades(render(graded, "vpl")) == []
    assert dodona(render(graded, "dodona"))[-1]["status"]["enum"] == "internal error"
    assert junit_count(graded, "errors") == 1
    assert "niet je score" in json.loads(render(graded, "gradescope"))["output"]
    assert "niet je score" in json.loads(render(graded, "coderunner"))["prologuehtml"]
    assert not {"score", "tests"} & set(json.loads(render(graded, "gradescope")))
    assert set(json.loads(render(graded, "coderunner"))) == {"prologuehtml"}
