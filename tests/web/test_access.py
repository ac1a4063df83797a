"""Every view, for a screen reader, a keyboard and a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web import diary
from tests.web.browser import DESKTOP, PHONE, press, show

# Only the violations leave the browser: the whole report takes longer to send than to make.
AUDIT = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    return violations.map(({ id, nodes }) => [id, nodes[0].html]);
}"""


@pytest.mark.parametrize(("device", "theme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone"])
def test_axe_finds_nothing_and_no_view_is_wider_than_the_window(visit, stocked, people, device, theme):
    first, second = (next(stocked.frames(after=day)).id for day in diary.BALL_DAYS)
    label, place = stocked.labels.teach("Ball", [first]), stocked.places.list()[0]
    hit = stocked.search(first, region=diary.BALL)[0].id
    question = f"frame={first}&region={','.join(map(str, diary.BALL))}"
    routes = [
        *("/search", f"/search?{question}", f"/why?{question}&hit={hit}", f"/frames/{second}"),
        *("/timeline", "/calendar", "/days/2024-03-04", "/unusual", "/on-this-day?day=2025-03-04"),
        *("/people", f"/people/{people[0].id}", "/places", f"/places/{place.id}"),
        *("/labels", f"/labels/{label.id}", "/library", "/nowhere"),
    ]
    found = []

    def audit(name):
        found.extend((name, *each) for each in page.evaluate(AUDIT))
        if page.evaluate("document.documentElement.scrollWidth") > device["viewport"]["width"]:
            found.append((name, "too wide"))

    with visit(stocked, **device, color_scheme=theme) as page:
        page.evaluate(Axe().axe_script)  # once is enough, since a change of view keeps the document
        for route in routes:
            show(page, route)
            audit(route)
        show(page, "/timeline")
        press(page, "Select")
        audit("selection")
        press(page, "Filter")
        page.get_by_role("dialog").wait_for()
        audit("dialog")
    assert found == []


def test_focus_follows_the_view_and_the_theme_is_remembered(page):
    page.get_by_role("link", name="Places").press("Enter")
    expect(page.get_by_role("heading", name="Places")).to_be_focused()
    expect(page).to_have_title("Places · memex")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()

    expect(page.locator("html")).to_have_css("color-scheme", "light dark")
    press(page, "Light or dark")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
