import json
import os
import re
import subprocess
import sys

import pytest
from harness import GRADER, run, write
from hypothesis import given
from invented import SECRET, hostile_results, not_graded, part, result, saying
from markdown_it import MarkdownIt

from grader.model.result import CaseResult, Finding
from grader.report.formats import FORMATS
from grader.report.render import render

LIST_FOR_TUPLE = "def volgende(reeks):\n    return [abs(a - b) for a, b in zip(reeks, [*reeks[1:], reeks[0]])]\n"


@given(hostile_results())
def test_no_format_holds_a_secret_or_a_control_character(graded):
    for form in FORMATS:
        report = render(graded, form)
        assert SECRET not in report
        assert report.replace("\n", "").replace("\t", "").isprintable(), form


@given(hostile_results())
def test_markdown_has_only_our_own_markup(graded):
    tokens = MarkdownIt().parse(render(graded, "markdown"))
    kinds = {child.type for token in tokens for child in [token, *(token.children or [])]}
    assert not kinds & {"html_inline", "html_block", "link_open", "image", "em_open"}
    assert sum(token.type == "heading_open" and token.tag == "h1" for token in tokens) == 1


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(("language", "words"), [("nl", "geen nul"), ("en", "not a zero")])
def test_not_graded_is_no_zero(form, language, words):
    report = re.sub(r"\s+|\\n", " ", render(not_graded(), form, language))
    assert words in report and "disk full" in report
    assert not re.search(r"\b0 ?(/|van de|of) ?10\b", report)


@pytest.mark.parametrize("form", ["text", "markdown", "html", "vpl", "dodona", "gradescope"])
def test_nearly_right_is_not_full_marks(form):
    report = render(result(part(score=3.999), score=3.999), form)
    assert "3,99 van de 4 punten" in report and "4/4" not in report


def test_passing_work_gets_a_short_report():
    assert render(result(part(score=1, maximum=1)), "text") == (
        "som · som.py\n✓ Alles klopt. Goed gedaan! 1 van 1 punt.\n\n  ✓ f  1/1  alle 3 tests geslaagd\n"
    )


def test_the_root_cause_leads():
    leaning = part("a", findings=(Finding("depends-on", None, "x"),))
    wrong, broken = part("b", findings=(saying("x"),)), part("c", findings=(Finding("syntax-error", 2, "x"),))
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("GRADER_DEBUG")
        assert "Begin hier: b" in render(result(leaning, wrong), "text")
        report = render(result(leaning, wrong, broken, findings=broken.findings), "text")
    assert "Begin hier: c" in report and report.count("syntax-error") == 1


def test_never_a_hundred_failures():
    findings = tuple(saying(f"reason {number}", remark=number > 50) for number in range(100))
    report = render(result(*(part(f"f{number}", findings=findings) for number in range(20))), "text")
    assert report.count("Verwacht") == 8 and report.count("`reason") < 45


def test_a_case_shows_all_that_went_in_and_out():
    case = CaseResult(
        "shown", "failed", "a = A()\na.f()", "1", None, stop="time-limit", stdin="7\n", printed="debug\n",
        files={"in.txt": "peer\n"}, checked=True, hint={"nl": "Tel met `len`."},
    )  # fmt: skip
    report = " ".join(render(result(part(case=case), isolation="limited"), "text").split())
    assert (
        "Stappen a = A() a.f() Invoer 7 Bestand in.txt peer Juist is bv. 1 Gekregen (geen resultaat: de tijd was op) "
        "Geprint debug Er kan meer dan één antwoord juist zijn. Tip van je docent: Tel met `len`."
    ) in report
    assert "print(a.f())" not in report and "`limited`" in report


def test_the_line_to_paste_is_python_also_after_a_program():
    case = CaseResult("shown", "failed", "python programma.py\ntotaal", "1", "2")
    assert "je bestand:\n    print(totaal)\n" in render(result(part(case=case, kind="program")), "text")


def test_an_unknown_format_is_named():
    with pytest.raises(ValueError, match="'pdf'"):
        render(not_graded(), "pdf")


@pytest.fixture
def check(tmp_path):
    return ["check", write(tmp_path, {"ducci.py": LIST_FOR_TUPLE}) / "ducci.py", "--no-hints"]


def test_a_syntax_error_is_explained_first(tmp_path):
    source = "def volgende(reeks):\n    return 0\n\ndef periode(reeks)\n    return 0\n"
    check = ["check", write(tmp_path, {"ducci.py": source}) / "ducci.py", "--no-hints"]
    explanation = json.loads(run(*check, "-f", "json").stdout)["findings"][0]
    assert explanation["code"] == "syntax-error"
    assert f"Begin hier {explanation['message']}" in " ".join(run(*check).stdout.split())


def test_the_line_to_paste_shows_what_the_report_says(check):
    report = run(*check, env={"FORCE_COLOR": "", "NO_COLOR": ""}).stdout
    assert "Begin hier: volgende" in report and "\x1b" not in report
    line = re.search(r"print\(.*", report)[0]
    printed = subprocess.check_output([sys.executable, "-c", LIST_FOR_TUPLE + line], text=True)
    assert f"Gekregen     {printed}" in report


def test_colour(check):
    assert "\x1b[" in run(*check, env={"FORCE_COLOR": "1", "NO_COLOR": ""}).stdout
    assert "\x1b[" not in run(*check, env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).stdout


def test_a_console_without_utf_8(check):
    report = run(*check, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert report.isascii() and "x volgende" in report
    assert "✗" in run(*check, "-f", "vpl", env={"PYTHONIOENCODING": "ascii"}).stdout


def test_a_closed_pipe_changes_nothing(check):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*GRADER, *check], stdout=writer, stderr=subprocess.PIPE, timeout=120)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
