"""index.html in Chromium."""

import re

import pytest
from browser import PHONE, browser, open_page, scrolls_sideways  # noqa: F401

# ruff: noqa: F811

HOSTILE = "<img src=x onerror=alert(1)> #1 100% " + "x" * 60


@pytest.fixture(scope="module")
def index(shared_classroom):
    room = shared_classroom
    prints = "def dubbel(n):\n    print(2 * n)\n" + room.HALF
    room.hand_in({f"{name}/a.py": prints for name in ("Bo", "Cas", HOSTILE)})
    room.hand_in({"An/a.py": room.RIGHT, "Zoë/a.py": room.WRONG, "Dirk/a.rar": b"Rar!", "Els/a.py": ""})
    room.hand_in({"An/verslag.pdf": b"%PDF-", "Fien/a.py": "def dubbel(n):\n    raise Exception('</dd><script>x()')\n"})
    room.batch(code=3)
    return room.out / "index.html"


def names(page):
    return page.locator("tbody .name").all_inner_texts()


def test_the_most_common_mistake_comes_first_with_who_made_it_and_an_example(index, open_page):
    first = open_page(index).locator(".mistake").first
    assert first.inner_text().startswith("3 studenten: dubbel")
    assert "print" in first.inner_text()
    assert set(first.locator(".who a").all_inner_texts()) == {"Bo", "Cas", HOSTILE}
    assert re.fullmatch(
        r"Test dubbel\(\d\) Verwacht \d Gekregen None", " ".join(first.locator(".example").inner_text().split())
    )


def test_the_figures_leave_out_who_is_not_graded(index, open_page):
    page = open_page(index)
    assert page.locator(".figures dd").all_inner_texts() == ["1 / 7", "1,1 / 3", "1 / 3"]
    assert page.locator(".chart .count").all_text_contents() == ["2", "3", "1", "1"]
    assert page.locator(".rates p > :last-child").all_inner_texts() == ["14%", "71%"]
    assert "Dirk/a.rar" in page.locator("#not-graded").inner_text()
    assert "An/verslag.pdf" in page.locator("#notes").inner_text()


def test_sorting_and_searching(index, open_page):
    page = open_page(index)
    page.get_by_role("button", name="Totaal").click()
    assert names(page)[-3:] == ["Zoë", "An", "Dirk"]
    page.get_by_role("button", name="Totaal").click()
    assert (names(page)[0], names(page)[-1]) == ("An", "Dirk")
    page.get_by_role("searchbox").fill("ZOE")
    assert names(page) == ["Zoë"]
    page.get_by_role("searchbox").fill("niemand")
    assert page.get_by_text("Niemand gevonden").is_visible()


def test_a_name_stays_text_and_links_to_its_report(index, open_page):
    page = open_page(index)
    assert page.locator("img").count() == 0
    page.locator("tbody").get_by_role("link", name=HOSTILE, exact=True).click()
    assert "print(2 * n)" in page.locator("body").text_content()


def test_on_a_phone_in_the_dark_and_without_scripts(index, open_page):
    page = open_page(index, viewport=PHONE, color_scheme="dark")
    page.locator(".mistake summary").last.click()
    assert not scrolls_sideways(page)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g).every(part => part < 60)")
    assert len(names(open_page(index, java_script_enabled=False))) == 8


def test_a_report_says_whose_it_is_and_only_staffs_has_the_hidden_case(index, open_page):
    page = open_page(index)
    assert "7919" not in page.content()
    page.locator("tbody").get_by_role("link", name="Zoë", exact=True).click()
    assert "Zoë" in page.inner_text("header .student") and "7919" not in page.content()
    page.go_back()
    page.get_by_role("link", name="voor docenten, van Zoë").click()
    assert "Zoë" in page.inner_text("header .student") and "dubbel(7919)" in page.inner_text("main")
