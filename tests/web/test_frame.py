import re

from playwright.sync_api import expect

from tests.web import diary
from tests.web.browser import confirm, drag, follow, go_back, press, settle, show


def open_frame(page, library, after):
    frame = next(library.frames(after=after))
    show(page, f"/frames/{frame.id}")
    return frame


def test_the_film_strip_and_the_arrows_step_through_time(page, stocked):
    open_frame(page, stocked, "2023-03-04")
    expect(page.locator(".heading p")).to_contain_text("09:00")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".heading p")).to_contain_text("09:05")
    page.locator(".film-strip").get_by_role("link", name="4 Mar 2023, 15:00").click()
    expect(page.locator(".film-strip [aria-current]")).to_have_text("15:00")
    follow(page, "Search from it")
    expect(page.locator(".verdict h2")).to_have_text("Seen one other time")


def test_a_change_is_boxed_beside_the_usual_view_and_can_be_searched_for(page, stocked):
    open_frame(page, stocked, "2023-06-20")
    expect(page.get_by_text("This view looks as it usually does")).to_be_visible()
    expect(page.locator(".viewer .outline")).to_have_count(0)

    frame = open_frame(page, stocked, diary.BALL_DAYS[1])
    expect(page.locator(".viewer .outline").first).to_be_visible()
    expect(page.get_by_alt_text("How this view usually looks")).to_be_visible()
    page.get_by_label("Show the boxes").uncheck()
    expect(page.locator(".viewer .outline").first).to_be_hidden()
    page.get_by_role("link", name="When else was it seen?").first.click()
    expect(page.locator(".confident .hit strong")).to_have_text([re.compile("12 Sept 2022")])

    go_back(page)
    drag(page, page.locator(".picker"), diary.BALL)
    expect(page).to_have_url(re.compile(rf"#/search\?frame={frame.id}&region="))


def test_a_frame_is_labelled_and_forgotten(page, stocked):
    frame = open_frame(page, stocked, "2024-02-28")
    press(page, "Label")
    page.get_by_role("combobox", name="Label").fill("Shed")
    confirm(page, "Add the label")
    assert [label.name for label in stocked.labels.of(frame.id)] == ["Shed"]
    press(page, "Remove the label Shed")
    expect(page.get_by_role("link", name="Shed")).to_have_count(0)
    assert not stocked.labels.of(frame.id)

    press(page, "Forget")
    confirm(page, "Cancel")
    assert stocked.count() == diary.FRAMES
    press(page, "Forget")
    confirm(page, "Forget")
    assert stocked.count() == diary.FRAMES - 1
    expect(page.locator("h1")).to_contain_text("4 March 2024")

    page.expected.append("404")
    show(page, f"/frames/{frame.id}")
    expect(page.locator("h1")).to_have_text("It is not here")


def test_markup_in_names_stays_text(page, stocked):
    def assert_only_text(showings=1):
        settle(page)
        assert page.locator("main").inner_text().count(diary.MARKUP) >= showings
        assert page.locator("img[src=x], b:has-text('bold')").count() == 0

    open_frame(page, stocked, "2024-02-28")
    press(page, "Label")
    page.get_by_role("combobox", name="Label").fill(diary.MARKUP)
    confirm(page, "Add the label")
    assert_only_text(showings=2)  # the file's name and the label
    follow(page, diary.MARKUP)
    assert_only_text()
    follow(page, "All frames")
    assert_only_text()
    expect(page.locator(".timeline a.tile")).to_have_count(stocked.count(label=diary.MARKUP))
    for route in ("/labels", "/library"):
        show(page, route)
        assert_only_text()
