"""From the invitation to the mark in the gradebook, over https, in a browser that blocks third-party cookies."""

import json
import shutil
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import DESKTOP, PHONE, scrolls_sideways
from lti_platform import INSTRUCTOR, Click, Lms
from playwright.sync_api import expect, sync_playwright
from proxy import needs_nginx, start_behind_nginx
from sites import PATIENCE, RIGHT, WRONG, until

pytestmark = pytest.mark.any_database

_KEEPS_A_COOKIE = """() => {
    document.cookie = "probe=1; SameSite=None; Secure";
    return document.cookie.includes("probe");
}"""


@pytest.fixture(scope="module")
def strict_browser(tmp_path_factory):
    """With the setting that a user would choose, which needs a profile."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("no Chromium on PATH")
    profile = tmp_path_factory.mktemp("profile")
    (profile / "Default").mkdir()
    preferences = {"profile": {"cookie_controls_mode": 1, "block_third_party_cookies": True}}
    (profile / "Default" / "Preferences").write_text(json.dumps(preferences))
    with sync_playwright() as driver:
        # Playwright turns off the storage that browsers keep apart for frames. The last of these options wins.
        options = {
            "executable_path": program,
            "args": ["--disable-features=HttpsUpgrades"],
            "ignore_https_errors": True,
        }
        context = driver.chromium.launch_persistent_context(profile, **options, viewport=DESKTOP, locale="nl-BE")
        context.set_default_timeout(1000 * PATIENCE)
        yield context
        context.close()


@pytest.fixture
def page(strict_browser):
    faults = []

    def note(entry):
        if "Content Security Policy" in entry.text:
            faults.append(entry.text)

    strict_browser.on("console", note)
    strict_browser.clear_cookies()
    yield strict_browser.new_page()
    strict_browser.remove_listener("console", note)
    for each in strict_browser.pages[1:]:
        each.close()
    assert faults == []


def use(page, control, key="Enter"):
    """By keyboard: on a busy machine, Chromium drops a click on another site's frame that has only just loaded."""
    page.bring_to_front()
    expect(control).to_be_visible()
    page.frames[1].wait_for_load_state()
    control.press(key)


def new_tab(page, control):
    with page.context.expect_page() as opened:
        use(page, control)
    return opened.value


def assert_accessible(page):
    page.wait_for_load_state()
    assert [(each["id"], each["nodes"][0]["html"]) for each in Axe().run(page).response["violations"]] == []
    page.set_viewport_size(PHONE)
    assert not scrolls_sideways(page)
    page.set_viewport_size(DESKTOP)


@pytest.fixture
def over_https(own_site, tmp_path, monkeypatch):
    """A site behind the manual's proxy, and an LMS that is not registered there yet."""
    site = start_behind_nginx(own_site, tmp_path)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "fullchain.pem"))
    lms = Lms(site.url, tmp_path)
    yield site, lms
    lms.stop()
    assert "Traceback" not in site.log, site.log


@needs_nginx
def test_the_whole_round_trip(over_https, page):
    (site, lms), frame = over_https, page.frame_locator("iframe")
    lena, noor = lms.user("Lena Maes", INSTRUCTOR), lms.user("Noor <b>Peeters</b>")
    absent = [lms.user(f"Nooit Gekomen {number}") for number in range(3)]

    # The site's teacher invites, and the LMS's administrator pastes the address.
    desk = page.context.new_page()
    desk.goto(site.add("teacher")[0].link)
    desk.locator("main button").click()
    desk.wait_for_url(f"{site.url}/staff/")
    desk.goto(f"{site.url}/staff/lms/")
    desk.get_by_role("button", name="Uitnodiging maken").click()
    invitation = desk.locator("#invitation").input_value()
    assert_accessible(desk)
    page.goto(f"{lms.url}/page?{urlencode({'frame': lms.registration_url(invitation)})}")
    expect(page).to_have_title("org.imsglobal.lti.close")

    # The teacher picks an assignment, and ties the course on the way.
    page.goto(lms.page_url(Click(lena, None)))
    request = new_tab(page, frame.get_by_role("link", name="Naar de aanvraag"))
    expect(request.locator("h1")).to_contain_text("Cursus <course-1>")
    request.get_by_role("button", name="Koppelen").click()
    expect(request.get_by_role("status")).to_contain_text("De cursus is gekoppeld")
    course_page = request.url
    use(page, frame.get_by_role("button", name="Verder"))
    use(page, frame.get_by_label("Reeksen"), "Space")
    use(page, frame.get_by_role("button", name="Toevoegen"))
    expect(frame.locator("h1")).to_have_text("Added 1")
    (activity,) = lms.activities
    assert {key: lms.columns[activity.column][key] for key in ("label", "scoreMaximum")} == {
        "label": "Reeksen",
        "scoreMaximum": 25,
    }

    # The roster has three pages, and lists those who never came.
    until(lambda: site.rows(f"SELECT 1 FROM lti_identity WHERE subject = '{absent[-1].id}'"))
    desk.goto(course_page + "people")
    expect(desk.locator("#people tbody tr")).to_have_count(5)
    assert_accessible(desk)
    teacher_cookies = page.context.cookies()
    page.context.clear_cookies()

    # A student whose LMS is in English gets from the frame to the assignment in one click.
    page.goto(lms.page_url(Click(noor, activity, locale="en-GB")))
    expect(frame.locator("h1")).to_have_text("Sequences")
    assert not page.frames[1].evaluate(_KEEPS_A_COOKIE)
    work = new_tab(page, frame.get_by_role("button", name="Open in a new tab"))
    expect(work).to_have_url(f"{site.url}/assignments/week1/")
    expect(work.locator(".who")).to_have_text("Noor <b>Peeters</b>")
    expect(work.locator("html")).to_have_attribute("lang", "en")
    expect(frame.get_by_role("link", name="Open again")).to_be_visible()
    assert all(cookie["secure"] for cookie in page.context.cookies())

    def hand_in(code):
        work.goto(f"{site.url}/assignments/week1/som/")
        work.wait_for_selector(".ace_editor")
        work.evaluate("code => ace.edit(document.querySelector('.ace_editor')).setValue(code)", code)
        with work.expect_response(lambda response: response.url.endswith("/submit")):
            work.get_by_role("button", name="Submit").first.click()

    hand_in(WRONG)
    until(lambda: lms.marks(activity, noor) == [5])

    # The LMS is down for a while. The teacher sees what has not arrived and why, and then it arrives by itself.
    lms.stop()
    hand_in(RIGHT)
    until(lambda: site.rows("SELECT 1 FROM lti_delivery WHERE problem != ''"))
    page.context.add_cookies(teacher_cookies)
    desk.goto(course_page + "?lang=nl")
    expect(desk.locator("#missing")).to_contain_text("Noor <b>Peeters</b>")
    expect(desk.locator("#missing")).to_contain_text("Het leerplatform antwoordt niet")
    lms.start()
    assert_accessible(desk)
    until(lambda: lms.marks(activity, noor) == [5, 20])
    until(lambda: not site.rows("SELECT 1 FROM lti_delivery WHERE due IS NOT NULL"))
    desk.reload()
    expect(desk.locator("#columns")).to_contain_text("1 aangekomen")
    expect(desk.locator("#missing", has_text="Peeters</b>")).to_have_count(0)

    # In a tab of its own, a launch takes no click and leaves no cookie of its own behind.
    page.context.clear_cookies()
    page.goto(lms.login_url(Click(absent[0], activity)), wait_until="commit")
    expect(page).to_have_url(f"{site.url}/assignments/week1/")
    expect(page.locator(".who")).to_have_text(absent[0].name)
    assert not [cookie for cookie in page.context.cookies() if "lti" in cookie["name"]]


def test_a_frame_that_can_keep_nothing_takes_one_click_too(site, lms, page):
    page.add_init_script("Object.defineProperty(window, 'sessionStorage', {get() { throw new Error('blocked') }})")
    page.goto(lms.page_url(Click(lms.user(), lms.activity("week1"))))
    work = new_tab(page, page.frame_locator("iframe").get_by_role("link", name="Openen in een nieuw tabblad"))
    expect(work).to_have_url(f"{site.url}/assignments/week1/")


def test_a_refusal_can_be_read_in_the_frame(lms, page):
    page.goto(lms.page_url(Click(lms.user(), lms.activity("week1"), course="another")))
    expect(page.frame_locator("iframe").locator("main")).to_contain_text("nog niet aan de site gekoppeld")
