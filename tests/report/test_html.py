import html
import re
from unittest import mock

import pytest
from browser import PHONE, browser, open_page, scrolls_sideways  # noqa: F401
from harness import run, write
from hypothesis import given
from hypothesis import strategies as st
from invented import ATTACKS, hostile_results, part, result, saying
from pygments.lexers.python import PythonLexer

from grader.model.result import CaseResult, Finding
from grader.report import highlight as highlighting
from grader.report.highlight import highlight
from grader.report.html import Report
from grader.report.render import render
from grader.report.templating import STATIC

# ruff: noqa: F811

SOURCE = """
def volgende(reeks):
    uit = []
    for i in range(len(reeks)):
        uit.append(abs(reeks[i] - reeks[i + 1]))  # <b>
    return tuple(uit)
"""
COLOURS = "[getComputedStyle(document.body).color, getComputedStyle(document.body).backgroundColor]"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("page"), {"ducci.py": SOURCE})
    assert run("check", "ducci.py", "-o", "report.html", "--no-hints", cwd=folder).returncode == 1
    return folder / "report.html"


def test_the_page_tells_the_whole_story(open_page, report):
    page = open_page(report)
    assert "0 van de 10 punten" in page.inner_text("header")
    assert "IndexError" in page.inner_text(".lead .actual")
    assert page.locator(".part h3").all_inner_texts() == ["volgende", "ducci", "periode"]
    assert {"reeks", "uit", "i"} <= set(page.locator(".lead var").all_inner_texts())
    page.click(".lead .quote a")
    assert page.inner_text(":target").endswith("reeks[i + 1]))  # <b>")
    assert page.inner_text(":target + p") == page.inner_text(".lead .note p")


def test_the_pieces_work_under_a_strict_policy_with_the_style_sheets_as_files(open_page, tmp_path):
    graded = result(part(findings=(saying("x", 1),)), source="def f():\n    pass\n")
    reports = [Report(graded, "nl", anchor) for anchor in ("a-", "b-")]
    pieces = "".join(f'<div class="report">{each.feedback()}{each.listing()}</div>' for each in reports)
    names = ("theme.css", "page.css", "report.css")
    sheets = "".join(f'<link rel="stylesheet" href="{(STATIC / name).as_uri()}">' for name in names)
    policy = '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; style-src file:">'
    page = open_page(write(tmp_path, {"site.html": f"{policy}{sheets}<h2>Site</h2>{pieces}"}) / "site.html")
    capitals = page.eval_on_selector_all("h2", "all => all.map(each => getComputedStyle(each).textTransform)")
    assert capitals[0] == "none" and set(capitals[1:]) == {"uppercase"}
    page.locator(".quote a").last.click()
    assert page.get_attribute(":target", "id") == "b-line-1"


def test_only_the_piece_for_staff_has_hidden_cases_and_repairs():
    hint = Finding("line-hint", 1, "constant", repaired="x = 'REPAIR'\n")
    hidden = CaseResult("hidden", "failed", "f('SECRET')", "1", "2")
    report = Report(result(part(findings=(hint,), cases=(hidden,)), source="x = 1\n"), "nl")
    assert "SECRET" in report.for_staff() and "REPAIR" in report.for_staff()
    assert not re.search("SECRET|REPAIR", report.header() + report.feedback() + report.listing())


def test_dark_on_screen_and_light_on_paper(open_page, report):
    light = open_page(report).evaluate(COLOURS)
    page = open_page(report, color_scheme="dark")
    assert not set(page.evaluate(COLOURS)) & set(light)
    page.emulate_media(media="print")
    assert page.evaluate(COLOURS)[0] == light[0]


def test_the_worst_fits_on_a_phone(open_page, report, tmp_path):
    long = "x" * 300 + "".join(ATTACKS)
    case = CaseResult("shown", "failed", long, "1" + long, "2" + long, printed=long)
    graded = result(part(long, findings=(saying(long, 1),), case=case), submission=long, source=long)
    (tmp_path / "worst.html").write_text(render(graded, "html"), encoding="utf-8")
    assert not scrolls_sideways(open_page(report, viewport=PHONE))
    page = open_page(tmp_path / "worst.html", viewport=PHONE)
    assert not scrolls_sideways(page)
    assert page.locator("script, img, #x").count() == 0 and page.locator("mark").count() == 2


@given(hostile_results())
def test_a_students_text_stays_text(graded):
    page = render(graded, "html")
    assert "default-src &#39;none&#39;" in page
    assert not re.search('<script|<img|id="x', page)
    assert page.count("<pre") == page.count("</pre>") and page.count("<code") == page.count("</code>")


@given(st.lists(st.sampled_from(["'", '"', '"""', "\\", "\n", "#", "def ", "f", "1.5", "<", "&", " "])).map("".join))
def test_highlighting_keeps_each_line_whole(source):
    lines = highlight(source)
    assert [html.unescape(re.sub("<[^>]*>", "", line)) for line in lines] == source.split("\n")
    assert all(line.count("<span") == line.count("</span>") for line in lines)


def test_highlighting():
    assert highlight("def f(): 'if' # 1") == [
        '<span class="keyword">def</span> <span class="name">f</span>(): '
        '<span class="string">&#39;if&#39;</span> <span class="comment"># 1</span>'
    ]


PIECES = (
    "def |class |import |from |for |in |not |len|self|x|rb|f|é|_|1|.|e5|'|\"|#|@|(|)|=|:|!|-|\n|\\| |    |"
    "match |case |type |print|yield |None|'''|\n  "
)


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=20).map("".join))
def test_the_quick_rule_changes_no_colour(source):
    quick = highlight(source)
    with mock.patch.object(highlighting, "_LEXER", PythonLexer()):
        assert quick == highlight(source)
