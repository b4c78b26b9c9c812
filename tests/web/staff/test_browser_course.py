"""A teacher's week and an exam in a browser, from an empty site to the exported marks."""

import csv
import io
import re

import openpyxl
import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import PHONE, browser, scrolls_sideways  # noqa: F401
from classroom import PRINTS, batch_marks, exercise_path, marks, number_of, words
from harness import write
from playwright.sync_api import expect
from sites import COURSE, PATIENCE, RIGHT, SOM, WRONG, Client, Site, until

COURSE_FILE = """
    format: 1
    title: Programmeren 1
    assignments:
      week1: {title: Reeksen, exercises: {som: 20, gemiddelde: 5}, due: 2020-02-15 22:00, late: {per_day: 50%}}
      exam: {title: Examen, exercises: {som: 20}, feedback: on-release, due: 2099-01-01 12:00}
"""
ROSTER = "Klas 1\r\nid;naam;rol;groep\r\n007;Zoë De Smet;;A\r\n8;Daan Maes;;A\r\n9;Fien Claes;;B\r\n10;Kobe Nys;;B\r\n"


@pytest.fixture
def course(tmp_path):
    with Site(tmp_path / "course", files=COURSE | {"course.yaml": COURSE_FILE}) as site:
        yield site.start()
    assert "Traceback" not in site.log, site.log


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()
    page.wait_for_load_state()


def follow(page, name, **options):
    """A page's text is there before its script, which a key or a filter needs."""
    page.get_by_role("link", name=name, **options).click()
    page.wait_for_load_state()


def told(page, text):
    expect(page.locator("aside [role=status]")).to_contain_text(text)


def is_accessible(page):
    page.wait_for_load_state()
    assert [(each["id"], each["nodes"][0]["html"]) for each in Axe().run(page).response["violations"]] == []
    assert not scrolls_sideways(page)


@pytest.fixture
def opened(course, browser, visit):  # noqa: F811
    """The first teacher comes in by the printed link and uploads the roster. Gives their page, and everyone by id."""
    first = until(lambda: re.search(r"http\S+/enter/first/\w+", course.log))[0]
    with browser.new_context() as context:
        context.set_default_timeout(1000 * PATIENCE)
        page = context.new_page()
        page.goto(first)
        page.get_by_label("Je naam").fill("Els Vermeulen")
        page.keyboard.press("Enter")
        teacher = Client(course, link=page.locator(".link").inner_text()).sign_in()
        assert page.goto(first).status == 404
    page = visit(teacher)
    page.on("dialog", lambda dialog: dialog.accept())
    follow(page, "Naar je klas")
    follow(page, "Mensen toevoegen")
    content = (ROSTER + "a1;Joris Mol;assistent;\r\n").encode("cp1252")
    page.locator("[type=file]").set_input_files({"name": "klas.csv", "mimeType": "text/csv", "buffer": content})
    press(page, "Toon wat er verandert")
    expect(page.locator("main")).to_contain_text("5 nieuw, 0 gewijzigd")
    assert "Zoë" not in teacher.get("/staff/people/").text
    press(page, "Voer de lijst in")
    expect(page.locator("main")).to_contain_text("alleen op deze computer")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download als CSV").click()
    rows = csv.DictReader(io.StringIO(saved.value.path().read_text("utf-8-sig")), delimiter=";")
    return page, teacher, {row["id"]: Client(course, row["id"], row["link"]).sign_in() for row in rows}


def hand_in(student, assignment, *programs):
    for code in programs:
        attempt = student.post(f"/assignments/{assignment}/som/submit", {"code": code})
        assert attempt.status == 200


@pytest.mark.any_database
def test_a_week(opened, visit, tmp_path):
    page, teacher, people = opened

    # The deadline is long past, so only group A's work will count in full.
    page.goto("/staff/")
    follow(page, "Reeksen")
    page.get_by_label("Student of groep").fill("groep a")
    page.get_by_label("Nieuwe deadline").fill("2099-03-01T22:00")
    press(page, "Geef uitstel")
    told(page, "zondag 1 maart 2099 om 22:00")
    is_accessible(page)

    # The lab: the live view fills by itself.
    follow(page, "Live")
    expect(page.locator("#now")).to_contain_text("Niemand zit vast")
    page.evaluate("window.notReloaded = true")
    hand_in(people["007"], "week1", "# Zoë De Smet, 007\n" + PRINTS.replace("totaal", "zoe_som"))
    hand_in(people["8"], "week1", RIGHT, PRINTS)
    hand_in(people["9"], "week1", RIGHT)
    teacher.site.settle()
    common = page.locator("#now li", has_text="print").first
    expect(common.locator(".howmany")).to_have_text("2")
    expect(page.locator("section", has_text="vastzit").locator("li b")).to_have_text(["Zoë De Smet", "Daan Maes"])
    assert page.evaluate("window.notReloaded")
    page.reload()
    page.get_by_label("Pauzeer").check()
    is_accessible(page)
    common.get_by_role("link", name="Projecteer").click()
    expect(page.locator(".shown")).to_contain_text("print(xxx_som)")
    assert not re.search("Zo[eë]|Smet|Daan", page.locator("main").inner_html(), re.I)

    # One comment for the mistake, which also reaches someone who makes it later.
    page.goto(exercise_path())
    is_accessible(page)
    follow(page, "Reageer")
    expect(page.locator("tbody th")).to_have_text(["Daan Maes 8", "Zoë De Smet 007"])
    page.get_by_label("Overslaan: Daan Maes").check()
    page.locator("textarea").fill("Gebruik <b>return</b>.")
    press(page, "Stuur naar deze studenten")
    told(page, "bij 1 student")
    hand_in(people["10"], "week1", PRINTS)
    until(lambda: "nieuwe opmerking" in people["10"].get("/").text)
    assert "nieuwe opmerking" not in people["8"].get("/").text

    # Student by student, with the keyboard.
    follow(page, "Beoordelen", exact=True)
    expect(page.locator("h1")).to_contain_text("Daan Maes")
    follow(page, "Poging 1")
    press(page, "Laat deze tellen")
    expect(page.locator(".points-now b")).to_have_text("20")
    page.wait_for_load_state()
    page.keyboard.press("n")
    expect(page.locator("h1")).to_contain_text("Fien Claes")
    expect(page.locator(".points-now b")).to_have_text("0")
    press(page, "Aanvaard het late werk")
    expect(page.locator(".points-now b")).to_have_text("20")
    follow(page, "Volgende")
    follow(page, "Volgende")
    expect(page.locator("h1")).to_contain_text("Zoë De Smet")
    page.get_by_label("Opmerking bij regel 1", exact=True).focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("Mooie start.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#line-3 + .remark-by")).to_contain_text("Mooie start.")
    is_accessible(page)

    # The assistant has the same student open, and is told of the teacher's score before replacing it.
    other = visit(people["a1"], page.url, viewport=PHONE, color_scheme="dark")
    is_accessible(other)
    for marker, score, reason in ((page, "12", "Bijna."), (other, "12,5", "Alleen print in plaats van return.")):
        marker.get_by_label("Nieuwe score").fill(score)
        marker.get_by_label("Reden").fill(reason)
        press(marker, "Pas de score aan")
        marker.wait_for_selector("aside [role=status]:has-text('score'), [role=alert]")
    expect(other.locator("main")).to_contain_text(re.compile(r"0\s+→\s+12.*Bijna\..*Els Vermeulen", re.S))
    assert marks(teacher, "week1")["007"] == 12
    press(other, "Sla de mijne toch op")
    told(other, "12,5")

    student = visit(people["007"])
    expect(student.locator("main")).to_contain_text("12,5 = bepaald door de docent")
    student.locator(".callout", has_text="nieuwe opmerking").get_by_role("link").click()
    expect(student.locator("#line-3 + p")).to_contain_text("Mooie start.")
    expect(student.locator(".listing")).to_contain_text("Gebruik <b>return</b>.")
    assert "Bijna." not in student.content()
    assert "nieuwe opmerking" not in people["007"].get("/").text

    # The grid's search, filter and order are in its address.
    follow(page, "Klas")
    page.get_by_label("Groep", exact=True).select_option("A")
    page.wait_for_url("**/class?group=A")
    follow(page, "Totaal")
    expect(page.locator("tbody th a")).to_have_text(["Zoë De Smet", "Daan Maes"])
    other.goto(page.url)
    is_accessible(other)
    expect(other.locator("tbody th a")).to_have_text(["Zoë De Smet", "Daan Maes"])

    page.goto("/staff/assignments/week1/")
    with page.expect_download() as saved:
        page.get_by_role("link", name="XLSX").click()
    sheet = openpyxl.load_workbook(io.BytesIO(saved.value.path().read_bytes())).active
    exported = {row[0]: row[3] for row in sheet.iter_rows(min_row=2, values_only=True)}
    assert exported == {"007": 12.5, "8": 20, "9": 20, "10": 0} == batch_marks(teacher, "week1", tmp_path)


def test_an_exam(course, opened, tmp_path):
    page, teacher, people = opened
    nearly = RIGHT.replace("return totaal", "return totaal if n < 5000 else 0")
    hand_in(people["007"], "exam", "# van Zoë\n" + nearly)
    hand_in(people["8"], "exam", nearly)
    hand_in(people["9"], "exam", RIGHT)
    hand_in(people["10"], "exam", WRONG)
    course.settle()

    page.goto(exercise_path("exam"))
    follow(page, "Beoordelen zonder namen")
    for place in range(1, 5):
        expect(page.locator("main")).to_contain_text(f"{place} van 4")
        assert not re.search(r"\b(Zoë|Smet|Daan|Fien|Kobe)\b", page.content())
        if "# van xxx" in page.locator(".listing").inner_text():
            page.get_by_label("Opmerking", exact=True).fill("Netjes geschreven.")
            press(page, "Plaats de opmerking")
            told(page, "geplaatst")
            page.get_by_label("Nieuwe score").fill("19")
            page.get_by_label("Reden").fill("Onduidelijke namen.")
            press(page, "Pas de score aan")
            told(page, "19")
        follow(page, "Volgende" if place < 4 else "Klaar")

    # The exercise lacked a case. Nothing moves until the teacher has seen who does.
    write(course.folder, {"exercises/som/exercise.yaml": SOM + 10 * " " + ">>> som(5555)\n"})
    until(lambda: "oudere versie" in teacher.get("/staff/").text)
    page.reload()
    follow(page, "Opnieuw nakijken")
    press(page, "Kijk na en toon wat er verandert")
    expect(page.locator("tbody th a")).to_have_text(["Daan Maes", "Zoë De Smet"])
    is_accessible(page)
    before = marks(teacher, "exam")
    assert (before["8"], before["007"]) == (20, 19)
    press(page, "Gebruik de nieuwe resultaten")
    told(page, "van 1 student")
    after = marks(teacher, "exam")
    assert after["8"] < 20 == after["9"]
    assert after["007"] == 19
    assert after == batch_marks(teacher, "exam", tmp_path)

    def zoe_reads():
        seen = words(people["007"].get("/")) + words(people["007"].get("/assignments/exam/som/"))
        return [each in seen for each in ("nieuwe opmerking", "Netjes geschreven.", "Onduidelijke namen.")]

    assert zoe_reads() == [False] * 3
    page.goto("/staff/assignments/exam/")
    press(page, "Geef de feedback vrij")
    told(page, "vrijgegeven")
    assert zoe_reads() == [True] * 3
    press(page, "Verberg de feedback weer")
    told(page, "weer verborgen")
    assert zoe_reads() == [False] * 3

    press(page, "Vergelijk het werk")
    follow(page, "Open het rapport")
    expect(page.locator("h1")).to_contain_text("Examen")

    page.goto(f"/staff/people/{number_of(teacher, '007')}/")
    is_accessible(page)
    press(page, "Bekijk de site als deze student")
    expect(page.locator("aside")).to_contain_text("Zoë De Smet")
    expect(page.locator("main")).not_to_contain_text("19")
    press(page, "Stop met meekijken")
    follow(page, "Logboek")
    expect(page.locator("tbody tr", has_text="Opnieuw nagekeken").filter(has_text="Daan")).to_contain_text("20 →")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile(r"Els Vermeulen.*vrijgegeven → verborgen", re.S))
