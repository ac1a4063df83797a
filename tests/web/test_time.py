import re

from playwright.sync_api import expect

from tests.benchmarks.timeline_speed import fill_catalog
from tests.web import diary
from tests.web.browser import confirm, follow, go_back, press, settle, show


def top_tile(page):
    settle(page)
    return page.evaluate("document.elementFromPoint(260, 130).closest('a').getAttribute('aria-label')")


def test_the_timeline_runs_from_the_newest_frame_to_the_undated(page):
    follow(page, "Time")
    expect(page.locator(".timeline h2").first).to_have_text(re.compile("4 March 2024.*5 frames"))
    expect(page.locator(".timeline a.tile").first).to_have_accessible_name(re.compile("18:00"))
    page.get_by_role("slider", name="Jump to a day").press("End")
    expect(page.locator(".timeline h2").last).to_contain_text("No date")
    expect(page.get_by_role("link", name="No date")).to_be_in_viewport()


def test_a_long_timeline_holds_few_tiles_and_back_returns_to_the_same_row(page, stocked):
    fill_catalog(stocked, 20_000, last_day="2021-12-31")
    page.set_viewport_size({"width": 1000, "height": 700})
    show(page, "/timeline?at=2021-12-01,300")
    first = top_tile(page)
    assert "1 Dec 2021" in first
    page.mouse.move(500, 400)
    page.mouse.wheel(0, 20_000)
    expect(page).to_have_url(re.compile("at=2021-11-"))
    scrolled = top_tile(page)
    assert "Nov 2021" in scrolled
    assert page.locator(".tile").count() < 100

    page.mouse.click(260, 130)
    expect(page.locator(".viewer")).to_be_visible()
    go_back(page)
    assert top_tile(page) == scrolled


def test_frames_picked_in_the_timeline_are_taught_or_forgotten_together(page, stocked):
    show(page, "/timeline")
    press(page, "Select")
    page.get_by_role("checkbox", name="4 Mar 2024, 15:05").click()
    page.get_by_role("checkbox", name="4 Mar 2024, 15:00").press(" ")
    press(page, "Label")
    page.get_by_role("combobox", name="Label").fill("Garden")
    confirm(page, "Add the label")
    assert stocked.labels.get("Garden").examples == 2

    press(page, "Select")
    page.get_by_role("checkbox", name="4 Mar 2024, 18:00").click()
    page.get_by_role("checkbox", name="4 Mar 2024, 09:05").click(modifiers=["Shift"])
    expect(page.get_by_text("4 selected")).to_be_visible()
    press(page, "Forget")
    confirm(page, "Forget")
    assert stocked.count() == diary.FRAMES - 4
    expect(page.locator(".timeline h2").first).to_contain_text("1 frame")


def test_the_calendar_leads_to_a_day_and_its_events(page, stocked):
    show(page, "/calendar")
    expect(page.locator(".days a")).to_have_text(["27", "28", "4"])
    expect(page.locator(".days a.level-4")).to_have_accessible_name(re.compile("4 March 2024: 5 frames"))
    follow(page, "2023")
    page.get_by_role("link", name="4 March 2023").click()
    expect(page.locator(".events h3")).to_have_text(["09:00 – 09:05", "15:00 – 15:05"])  # noqa: RUF001

    follow(page.locator(".events > li").last, "2 frames")
    expect(page.locator(".timeline a.tile")).to_have_text(["15:00", "15:05"])
    go_back(page)
    follow(page, "Later day")
    expect(page.locator("h1")).to_contain_text("20 June 2023")


def test_unusual_moments_of_a_day_and_a_week(page):
    show(page, "/unusual?day=2024-02-27")
    expect(page.get_by_role("heading", name="Nothing out of the ordinary")).to_be_visible()
    follow(page, "Week")
    expect(page.locator(".card")).to_have_text([re.compile("12:00.*28 Feb 2024")])
    follow(page, "Later week")
    expect(page.locator("h1")).to_contain_text("10 Mar 2024")


def test_on_this_day_in_other_years(page):
    page.clock.set_fixed_time("2025-03-04T00:00:00Z")
    page.reload()
    expect(page.get_by_role("heading", name="On this day")).to_be_visible()
    show(page, "/on-this-day")
    expect(page.locator(".section h2")).to_have_text(["1 year earlier", "2 years earlier", "3 years earlier"])
    page.locator(".section").last.locator(".card").click()
    expect(page.locator("h1")).to_contain_text("4 March 2022")
    go_back(page)
    follow(page, "Later day")
    expect(page.get_by_role("heading", name="Nothing on this day yet")).to_be_visible()
