"""Search, filters and sorting in the overview of an invented class, in Chromium."""

from datetime import UTC, datetime, timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import DESKTOP, PHONE, browser, open_page, scrolls_sideways  # noqa: F401
from harness import write

from grader.course.marks import mark
from grader.course.types import Assignment, Attempt, LateRule
from grader.model.suite import Part, Suite
from grader.report import overview
from grader.report.message import Message
from grader.report.mistakes import Grade, Mistake
from grader.report.overview_data import Cell, Overview, Row

# ruff: noqa: F811

DUE = datetime(2027, 2, 15, 21, tzinfo=UTC)
ASSIGNMENT = Assignment("week1", {"som": 12, "rij": 8}, due=DUE, late=LateRule(0.1))
LONG = "Maria-Alexandra Wolfeschlegelsteinhausenbergerdorff-van Oldenbarnevelt tot Oosterbeek"


def student(number, name, share=1.0, *, mistake="print", days_late=0, groups=(), exercises=("som", "rij")):
    status = {1: "passed", None: "not-graded"}.get(share, "failed")
    grade = Grade(status, share, ((share, share == 1),), (Mistake("f", mistake),) if status == "failed" else ())
    report = None if share is None else "rapport.html"
    cells = {exercise: Cell(grade, "a.py", report, Message("Kapot."), staff_report=report) for exercise in exercises}
    attempts = [Attempt("a.py", exercise, share, DUE + timedelta(days=days_late)) for exercise in exercises]
    return Row(f"r{number:04}", name, cells, mark(ASSIGNMENT, attempts, []), Message("De reden."), groups=groups)


def page_of(folder, rows):
    suites = {name: Suite(name, {}, (Part("f", "function", (), 1),)) for name in ASSIGNMENT.exercises}
    everyone = Overview("klas", ASSIGNMENT, suites, rows, [], [], limited=False)
    files = {"index.html": "".join(overview.render(everyone, "nl")), "rapport.html": "<title>Rapport</title>"}
    return write(folder, files) / "index.html"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    rows = [
        student(1, "Marie D’Hondt", 0.5, groups=("Groep A & B",)),  # noqa: RUF001
        student(2, "Łukasz Wiśniewski", 0.25, groups=("Groep A & B", "Avond")),
        student(3, "Jan van den Berg", 0.75, mistake="lus", days_late=2, groups=("Avond",)),
        student(4, "Eva Nys", exercises=()),
        student(5, "Søren Groß", None),
        student(6, LONG, exercises=("som",)),
        *(student(number, f"Student {number}") for number in range(100, 103)),
    ]
    return page_of(tmp_path_factory.mktemp("overview"), rows)


def ids(page):
    return page.eval_on_selector_all("tbody tr", "rows => rows.map(row => Number(row.dataset.id.slice(1)))")


def test_search_looks_at_names_and_ids_as_they_are_typed_plainly(index, open_page):
    page = open_page(index)
    wanted = {"d'hondt": [1], "dhondt": [1], "D Hondt": [1], "hondt marie": [1], "lukasz wisn": [2], "ŁUKASZ": [2]}
    wanted |= {"vandenberg": [3], "soren gross": [5], "R0004": [4], "ingediend": [], "avond": [], "reden": []}
    for typed, found in wanted.items():
        page.get_by_role("searchbox").fill(typed)
        assert ids(page) == found, typed
    assert page.get_by_role("status").inner_text() == "Niemand gevonden."


def test_each_filter_and_their_combination(index, open_page):
    page = open_page(index)
    wanted = {"Niet ingediend": [4, 6], "Niet nagekeken": [5], "Te laat": [3], "Niet helemaal juist": [1, 2, 3, 6]}
    for name, found in wanted.items():
        page.get_by_role("radio", name=name).check()
        assert ids(page) == found, name
    page.get_by_label("Groep", exact=True).select_option(label="Avond (2)")
    assert ids(page) == [2, 3]
    page.get_by_label("Fout", exact=True).select_option(label="som: f – print (2)")  # noqa: RUF001
    assert ids(page) == [2] and page.get_by_role("status").inner_text() == "1 van de 9 studenten"
    page.get_by_role("button", name="Wis de filters").click()
    assert len(ids(page)) == 9
    page.get_by_role("button", name="Toon in de tabel").first.click()
    assert ids(page) == [1, 2]


def test_search_filters_and_sorting_survive_a_report_and_a_reload(index, open_page):
    page = open_page(index)
    page.get_by_role("searchbox").fill("r000")
    page.get_by_role("radio", name="Niet helemaal juist").check()
    page.get_by_label("Groep", exact=True).select_option(label="Avond (2)")
    page.get_by_role("button", name="Totaal").dblclick()
    page.locator("tbody a").first.click()
    page.wait_for_url("**/rapport.html")
    for back in (page.go_back, page.reload):
        back()
        assert ids(page) == [3, 2] and page.get_by_role("searchbox").input_value() == "r000"
        assert page.get_by_role("radio", name="Niet helemaal juist").is_checked()
    page.goto(f"{index.as_uri()}?mistake=gone&show=gone&sort=gone")
    assert len(ids(page)) == 9 and page.get_by_role("radio", name="Iedereen").is_checked()


def test_by_keyboard_alone(index, open_page):
    page = open_page(index)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.locator(":focus")

    assert press("Tab").inner_text() == "Ga naar de studenten" and page.locator(":focus").bounding_box()["width"] > 99
    assert press("Enter", "Tab").get_attribute("name") == "q"
    press("Tab", "Tab", "Tab", "ArrowRight", "ArrowRight")
    assert ids(page) == [1, 2, 3, 6]
    assert press("Tab", "Tab").inner_text() == "Sla de tabel over"
    press("Tab", "Tab", "Enter")
    assert ids(page) == [3, 2, 6, 1]
    link = press(*["Tab"] * 6).get_attribute("aria-label")
    assert link == "7,2: som van Jan van den Berg"
    press("Enter")
    page.wait_for_url("**/rapport.html")
    page.go_back()
    assert page.locator(":focus").get_attribute("aria-label") == link


@pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_it_fits_and_axe_finds_nothing(index, open_page, viewport, scheme):
    page = open_page(index, viewport=viewport, color_scheme=scheme)
    assert not scrolls_sideways(page)
    assert page.locator(".scroll").evaluate("table => table.scrollWidth <= table.clientWidth")
    found = Axe().run(page, options={"preload": False})
    assert found.violations_count == 0, found.generate_report()


def test_rows_past_500_wait_behind_a_button_but_are_found_and_printed(tmp_path, open_page):
    rows = [student(number, f"Student {number}", 0.5, mistake=f"fout {number % 40}") for number in range(520)]
    page = open_page(page_of(tmp_path, rows))
    assert len(ids(page)) == 500
    page.locator("input[name=q]").fill("student 519")
    assert ids(page) == [519]
    page.locator("input[name=q]").fill("")
    printed = """() => {
        dispatchEvent(new Event("beforeprint"));
        const counts = ["tbody tr", "details:not([open])"].map(what => document.querySelectorAll(what).length);
        dispatchEvent(new Event("afterprint"));
        return counts;
    }"""
    assert page.evaluate(printed) == [520, 0]
    page.click("#more")
    assert len(ids(page)) == 520
