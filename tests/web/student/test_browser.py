"""The student's whole path, in Chromium, on the real server with real workers."""

import json
import re
from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import DESKTOP, PHONE, browser, scrolls_sideways  # noqa: F401
from django.utils import timezone
from playwright.sync_api import expect
from sites import RIGHT, WRONG, until

from grader.web import marks
from grader.web.models import StoredDecision, StoredSubmission
from grader.web.student.models import Draft

SOM = "/assignments/week1/som/"


def code_in(page):
    return page.locator(".ace_editor").evaluate("element => ace.edit(element).getValue()")


def put(page, code):
    """As pasting it over everything."""
    page.locator(".ace_content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)


def marked(page, kind):
    return page.locator(f".ace_gutter-cell.at-{kind}")


def test_from_the_link_to_full_marks(visit, student):
    page = visit(student)
    expect(page.locator(".assignment").first).to_contain_text("Deadline: zondag 15 februari 2099 om 22:00")
    page.locator(f"a[href='{SOM}']").click()
    expect(page.locator("#statement")).to_contain_text("<script>alert('statement')</script>")
    assert code_in(page).startswith("def som(n):")
    page.evaluate("window.notReloaded = true")

    put(page, WRONG)
    page.get_by_role("button", name="Indienen").click()
    expect(page.locator("#score")).to_contain_text("5 / 20")
    expect(page.locator("#feedback")).to_contain_text("aanpassing bij regel 3")
    expect(page.locator(".ace_gutter-cell:is(.at-hint, .at-fault)").first).to_have_text("3")
    expect(page.locator("#feedback .busy")).to_have_count(0)

    page.get_by_role("button", name="Volg dit stap voor stap").click()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#moment .new")).to_have_text("totaal = 0")
    expect(marked(page, "step")).to_have_text("2")
    page.locator("#position").press("End")
    expect(page.locator("#moment .returned")).to_have_text("geeft terug 3")
    page.get_by_role("button", name="Vorige stap").click()
    expect(page.locator("#moment .returned")).to_have_count(0)

    page.get_by_role("button", name="Probeer dit zelf").click()
    expect(page.locator("#transcript .answer")).to_have_text("3")
    page.locator("#try [name=call]").fill("som(5)")
    page.keyboard.press("Enter")
    expect(page.locator("#transcript .answer")).to_have_text("10")

    # A mark moves with its line, and goes when that line is changed.
    put(page, "\n" + WRONG)
    expect(page.locator(".ace_gutter-cell:is(.at-hint, .at-fault)").first).to_have_text("4")
    put(page, RIGHT)
    expect(page.locator(".ace_gutter-cell:is(.at-hint, .at-fault)", has_text="3")).to_have_count(0)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#score")).to_contain_text("20 / 20")
    expect(page.get_by_role("link", name="Verder met")).to_be_visible()
    assert page.evaluate("window.notReloaded")

    page.get_by_role("tab", name="Pogingen").click()
    expect(page.locator("#history li")).to_contain_text(["Poging 2 telt mee", "Poging 1"])
    page.get_by_role("link", name="Poging 1").click()
    expect(page.locator(".diff del")).to_contain_text("range(n):")
    expect(page.locator(".diff ins")).to_contain_text("range(n + 1):")
    page.get_by_role("link", name="Verder met deze code").click()
    expect(page.locator("#saved")).to_contain_text("nog niet ingediend")
    assert code_in(page) == WRONG
    put(page, "# verder")
    page.reload()
    assert code_in(page) == "# verder"


@pytest.mark.any_database
def test_typed_code_survives_a_reload_a_lost_connection_and_an_ended_session(visit, student):
    page = visit(student, SOM)
    put(page, WRONG)
    page.reload()
    assert code_in(page) == WRONG

    page.context.set_offline(True)
    put(page, RIGHT)
    page.locator("#submit").click()
    expect(page.get_by_role("alert")).to_contain_text("Je code staat nog hier")
    page.context.set_offline(False)

    page.context.clear_cookies()
    page.locator("#submit").click()
    expect(page.get_by_role("alert")).to_contain_text("niet meer ingelogd")
    other = page.context.new_page()
    other.goto(student.link)
    other.locator("main button").click()
    other.wait_for_url(student.site.url + "/")
    other.goto(SOM)
    assert code_in(other) == RIGHT
    page.locator("#submit").click()
    expect(page.locator("#score")).to_contain_text("20 / 20")
    assert StoredSubmission.objects.filter(member=student.member).count() == 1


@pytest.mark.any_database
def test_two_tabs_keep_both_versions_and_the_next_person_sees_neither(visit, enrol):
    first = visit(enrol(), SOM)
    second = first.context.new_page()
    second.goto(SOM)
    put(first, "# een")
    put(second, "# twee")
    for page, code in ((first, "# een"), (second, "# twee")):
        page.reload()
        assert code_in(page) == code
    first.close()
    second.locator("#versions").get_by_role("button", name="Openen").click()
    assert code_in(second) == "# een"
    second.get_by_role("button", name="Startcode").click()
    expect(second.locator("#versions p")).to_have_count(2)
    second.get_by_role("button", name="Weggooien").first.click()
    expect(second.locator("#versions p")).to_have_count(1)

    successor, third = enrol(), second.context.new_page()
    third.goto(successor.link)
    third.locator("main button").click()
    third.wait_for_url(lambda url: "/enter/" not in url)
    third.goto(SOM)
    assert code_in(third).startswith("def som")
    expect(third.locator("#versions p")).to_have_count(0)
    second.locator("#submit").click()
    expect(second.get_by_role("alert")).to_contain_text("iemand anders ingelogd")
    assert not StoredSubmission.objects.filter(member=successor.member).exists()


@pytest.mark.any_database
def test_typed_code_follows_a_student_to_another_computer(visit, student):
    def site_has(*expected):
        copies = Draft.objects.filter(member=student.member).order_by("work")
        until(lambda: tuple(json.loads(each.work)["code"] for each in copies.all()) == expected)

    # The page at home is open all along, so it knows nothing of what is typed in the lab.
    home, lab = visit(student, SOM), visit(student, SOM)
    lab.context.set_offline(True)
    put(lab, "# in de les")
    lab.context.set_offline(False)
    site_has("# in de les")
    put(lab, "# aan het eind van de les")
    # The page waits a few seconds for the site, which a busy machine may need more than.
    lab.clock.install()
    lab.clock.pause_at(timezone.now() + timedelta(days=1))
    lab.locator(".menu summary").click()
    lab.get_by_role("button", name="Uitloggen").click()
    lab.wait_for_url("**/left")
    until(lambda: "de les" not in lab.evaluate("Object.values(localStorage).join()"))
    site_has("# aan het eind van de les")

    put(home, "# thuis")
    home.reload()
    site_has("# aan het eind van de les", "# thuis")
    assert code_in(home) == "# thuis"
    expect(home.locator("#saved")).to_contain_text("Teruggezet")
    home.locator("#submit").click()
    site_has("# aan het eind van de les")
    home.locator("#versions").get_by_role("button", name="Openen").click()
    assert code_in(home) == "# aan het eind van de les"
    put(home, "# verder")
    home.goto("/")
    site_has("# verder")

    other = visit(student, SOM)
    assert code_in(other) == "# verder"
    other.get_by_role("button", name="Startcode").click()
    other.get_by_role("button", name="Weggooien").click()
    until(lambda: not Draft.objects.filter(member=student.member, work__contains="verder").exists())


@pytest.mark.any_database
def test_files_and_a_notebook_open_in_the_editor(visit, student):
    page = visit(student, SOM)
    put(page, "# nog niet ingediend")
    notebook = json.dumps(
        {"cells": [{"cell_type": "code", "source": ["from hulp import tel\ndef som(n): return tel(n)"]}]}
    )
    files = {"taak.ipynb": notebook.encode(), "hulp.py": ("# één\n" + RIGHT.replace("som", "tel")).encode("cp1252")}
    page.set_input_files("#files", [{"name": name, "mimeType": "", "buffer": each} for name, each in files.items()])
    expect(page.locator(".tools")).to_contain_text("taak.pyhulp.py")
    expect(page.locator("#versions p")).to_have_count(1)
    page.reload()
    page.locator("#submit").click()
    expect(page.locator("#score")).to_contain_text("20 / 20")
    assert StoredSubmission.objects.get(member=student.member).files["hulp.py"].startswith("# één".encode())

    make = "([name, text]) => { const data = new DataTransfer(); data.items.add(new File([text], name)); return data }"
    for file in (["verslag.pdf", "%PDF-1.7"], ["som.py", WRONG]):
        page.dispatch_event(".ace_content", "drop", {"dataTransfer": page.evaluate_handle(make, file)})
        expect(page.get_by_role("alert") if "pdf" in file[0] else page.locator("#tabs")).to_contain_text(file[0])
    assert code_in(page) == WRONG


@pytest.mark.any_database
def test_each_of_several_files_can_be_edited(visit, student):
    page = visit(student, SOM)
    main, helper = "from hulp import tel\ndef som(n): return tel(n)", WRONG.replace("som", "tel")
    put(page, main)
    page.get_by_role("button", name="Nieuw bestand").click()
    page.keyboard.type("hulp\n")
    expect(page.locator("#tabs [aria-current=true]")).to_have_text("hulp.py")
    put(page, helper)
    page.reload()
    assert code_in(page) == main
    page.locator("#submit").click()
    expect(page.locator("#score")).to_contain_text("5 / 20")

    # A module that is opened by itself joins the code, and so does not take its place.
    mended = {"name": "hulp.py", "mimeType": "", "buffer": RIGHT.replace("som", "tel").encode()}
    page.set_input_files("#files", [mended, {"name": "getallen.txt", "mimeType": "", "buffer": b"1 2"}])
    expect(page.get_by_role("alert")).to_contain_text("getallen.txt")
    expect(page.locator("#tabs button")).to_have_text(["som.py", "hulp.py", "\N{MULTIPLICATION SIGN}"])
    page.locator("#submit").click()
    expect(page.locator("#score")).to_contain_text("20 / 20")
    last = StoredSubmission.objects.filter(member=student.member).latest("id")
    assert last.files == {"som.py": main.encode(), "hulp.py": mended["buffer"]}

    page.get_by_role("button", name="hulp.py weglaten").click()
    expect(page.locator("#tabs button")).to_have_text(["som.py"])
    page.goto(f"/attempts/{last.id}/")
    expect(page.locator(".diff h3")).to_have_text("hulp.py")
    expect(page.locator(".diff ins")).to_contain_text("range(n + 1):")
    expect(page.locator(".listing").last).to_contain_text("def tel")


@pytest.mark.any_database
def test_the_time_that_is_left_keeps_running(visit, student):
    due = timezone.now() + timedelta(hours=3)
    marks.decide(StoredDecision(member=student.member, assignment="closed", due=due))
    page = visit(student)
    page.clock.install()
    page.goto("/assignments/closed/som/")
    badge = page.locator(".when .badge")
    expect(badge).to_contain_text("Nog 2 uur, ")
    page.clock.fast_forward("02:05:00")
    expect(badge).to_have_text(re.compile(r"Nog \d\d minuten"))
    page.clock.fast_forward("01:00:00")
    expect(badge).to_have_text("Deadline voorbij")


@pytest.mark.any_database
def test_by_keyboard_alone(visit, student):
    page = visit(student, SOM)

    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to(".ace_scroller")
    page.keyboard.press("Enter")
    page.keyboard.press("Control+a")
    page.keyboard.type("def som(n):\nreturn n * (n + 1) // 2")
    page.keyboard.press("Escape")
    tab_to("#submit")
    page.keyboard.press("Enter")
    expect(page.locator("#announcer")).to_contain_text("20")
    tab_to("[role=tab]")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#history")).to_be_visible()


def test_an_exam_only_says_that_the_work_was_received(visit, student):
    page = visit(student, "/assignments/exam/som/")
    put(page, WRONG)
    page.locator("#submit").click()
    expect(page.locator("#feedback h2")).to_have_text("Ontvangen")
    student.wait(StoredSubmission.objects.get(member=student.member).id)
    page.reload()
    expect(page.locator("#feedback h2")).to_have_text("Ontvangen")
    expect(page.locator(".marked-line, #call option")).to_have_count(0)


@pytest.mark.parametrize(("viewport", "scheme", "language"), [(DESKTOP, "light", "nl"), (PHONE, "dark", "en")])
@pytest.mark.any_database
def test_no_page_has_a_serious_axe_finding_or_scrolls_sideways(site, visit, enrol, viewport, scheme, language):
    student = enrol(name="Zoë " + "Vandenbroucke" * 8)
    student.post("/language", {"language": language})
    number = [student.graded(code)["id"] for code in ("def som(n): return '" + "x" * 300, WRONG)][-1]
    page = visit(student, viewport=viewport, color_scheme=scheme, reduced_motion="reduce")

    def check():
        found = Axe().run(page).response["violations"]
        serious = [
            (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
        ]
        assert serious == [], page.url
        assert not scrolls_sideways(page), page.url

    rarer = (student.link, "/nothing", "/own-editor", f"{SOM}?tab=history") if scheme == "dark" else ()
    for path in ("/", *rarer, f"/attempts/{number}/", SOM):
        page.goto(path)
        check()
    page.locator("#tab-feedback").click()
    page.locator("#feedback .actions button").first.click()
    check()
    page.locator("#feedback .actions button").last.click()
    expect(page.locator("#transcript .answer")).to_be_visible()
    check()
