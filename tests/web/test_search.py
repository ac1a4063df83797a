import re

import pytest
from playwright.sync_api import expect

from tests.web import diary
from tests.web.browser import (
    PHONE,
    choose,
    confirm,
    drag,
    follow,
    go_back,
    hand_over,
    press,
    search_for,
    settle,
    show,
)

GARDEN_VISITS = ["4 Mar 2023", "4 Mar 2024"]


def verdict(page):
    return page.locator(".verdict h2")


def confident_days(page):
    settle(page)
    texts = page.locator(".confident .hit strong").all_inner_texts()
    return [text.split(" ", 1)[1] for text in texts]


def test_a_photo_finds_its_visits_and_back_returns_to_them(page, photos):
    search_for(page, photos.garden)
    expect(verdict(page)).to_have_text("Seen twice")
    expect(page.locator(".verdict")).to_contain_text("4 Mar 2024, 15:05")
    expect(page.locator(".confident .hit").first).to_contain_text("15:00 · for 5 min")
    follow(page, "Newest first")
    assert confident_days(page) == GARDEN_VISITS[::-1]

    # The log runs from March 2022 to March 2024, so the visits fall at its middle and at its end.
    strip = page.locator(".time-strip > div").bounding_box()
    marks = [mark.bounding_box() for mark in page.locator(".mark:not(.faint)").all()]
    shares = sorted((mark["x"] + mark["width"] / 2 - strip["x"]) / strip["width"] for mark in marks)
    assert shares == pytest.approx([0.5, 0.98], abs=0.02)

    page.locator(".confident .hit > a").first.click()
    expect(page.locator("h1")).to_have_text(re.compile("4 March 2024"))
    page.keyboard.press("ArrowLeft")
    settle(page)
    go_back(page)
    assert confident_days(page) == GARDEN_VISITS[::-1]

    page.reload()
    expect(page.get_by_role("heading", name="Show that photo again")).to_be_visible()


def test_drop_paste_and_camera(page, photos):
    hand_over(page, "drop", photos.garden)
    expect(verdict(page)).to_have_text("Seen twice")

    show(page, "/calendar")
    hand_over(page, "paste", photos.elsewhere)
    expect(verdict(page)).to_have_text("Never seen before")
    expect(page.get_by_role("heading", name="Look-alikes")).to_be_visible()
    expect(page.locator(".confident")).to_have_count(0)

    press(page, "Use the camera")
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    camera = page.locator("video").evaluate_handle("video => video.srcObject")
    confirm(page, "Search for this")
    assert sorted(confident_days(page)) == GARDEN_VISITS
    assert not camera.evaluate("stream => stream.active")


def test_a_phone_opens_its_own_camera(visit, stocked, photos):
    with visit(stocked, **PHONE) as page:
        with page.expect_file_chooser() as chooser:
            press(page, "Use the camera")
        assert chooser.value.element.get_attribute("capture") == "environment"
        chooser.value.set_files(photos.garden)
        expect(verdict(page)).to_have_text("Seen twice")


def test_what_stands_out_comes_before_the_other_visits_to_its_view(page, photos):
    search_for(page, photos.ball)
    expect(verdict(page)).to_have_text("What stands out was seen twice")
    follow(page, "Newest first")
    assert confident_days(page) == ["2 Nov 2023", "12 Sept 2022"]
    expect(page.locator(".confident .close-up")).to_have_count(2)
    others = page.locator(".section", has_text="The same view").locator(".hit")
    expect(others).to_have_count(len(diary.DESK_DAYS) - len(diary.BALL_DAYS))


def test_a_box_asks_about_one_thing_and_why_shows_where_it_matched(page, photos):
    search_for(page, photos.ball)
    drag(page, page.locator(".picker"), diary.BALL)
    assert sorted(confident_days(page)) == ["12 Sept 2022", "2 Nov 2023"]
    region = re.search(r"region=([\d.,]+)", page.url)[1].split(",")
    assert list(map(float, region)) == pytest.approx(diary.BALL, abs=0.01)

    follow(page.locator(".hit").first, "Why?")
    expect(page.get_by_text("Confident match")).to_be_visible()
    for side in page.locator(".side-by-side .picture").all():
        whole, strongest = side.bounding_box(), side.locator(".outline", has_text="1").bounding_box()
        assert 0.55 < (strongest["x"] + strongest["width"] / 2 - whole["x"]) / whole["width"] < 0.95
        assert 0.45 < (strongest["y"] + strongest["height"] / 2 - whole["y"]) / whole["height"] < 0.95
    expect(page.locator(".side-by-side .picture")).to_have_count(2)
    follow(page, "Next hit")
    expect(page.get_by_text(re.compile(r"^2 of \d+$"))).to_be_visible()
    follow(page, "All results")
    follow(page, "Use the whole photo")
    assert "region" not in page.url


def test_a_box_can_be_drawn_with_the_keyboard(page, photos):
    search_for(page, photos.ball)
    page.get_by_role("button", name="Filter").focus()
    for key in ("Tab", "ArrowRight", "ArrowRight", "Shift+ArrowUp", "Enter"):
        page.keyboard.press(key)
    settle(page)
    assert "region=0.4,0.35,0.7,0.625" in page.url
    expect(page.locator(".picker")).to_be_focused()


def test_words_find_the_sign_that_shows_them(page):
    page.get_by_role("searchbox").fill("ferry tickets")
    page.keyboard.press("Enter")
    expect(page.locator(".hit").first).to_contain_text(diary.SIGN)
    follow(page.locator(".hit").first, "Why?")
    expect(page.locator(".side-by-side")).to_contain_text("ferry tickets")
    expect(page.locator(".judgement")).to_contain_text("Words in the picture")


def test_words_that_nothing_could_answer_lead_to_the_library(visit, library, photos):
    library.ingest(photos.garden)
    with visit(library) as page:
        show(page, "/search?text=ferry")
        expect(page.get_by_role("heading", name="Words cannot find anything yet")).to_be_visible()
        follow(page, "Open the library")
        expect(page.get_by_role("button", name="Read text")).to_be_visible()


def test_filters_narrow_a_search(page, photos, stocked, people):
    stocked.people.rename(people[1].id, "Neighbour")
    stocked.places.rename(stocked.places.list(hours="15-16")[0].id, "Garden")
    stocked.labels.teach("Sign", [next(stocked.frames(after="2024-03-04 18:00")).id])
    search_for(page, photos.garden)

    press(page, "Filter")
    page.get_by_label("Until").fill("2023-03-04")
    page.get_by_role("combobox", name="Place").select_option("Garden")
    confirm(page, "Apply")
    assert confident_days(page) == ["4 Mar 2023"]
    follow(page, "Remove: Until 4 Mar 2023")
    assert sorted(confident_days(page)) == GARDEN_VISITS
    follow(page, "Remove: At Garden")

    for field, name, chip in (("Person", "Neighbour", "With Neighbour"), ("Label", "Sign", "Label: Sign")):
        expect(verdict(page)).to_have_text("Seen twice")
        press(page, "Filter")
        page.get_by_role("combobox", name=field).select_option(name)
        confirm(page, "Apply")
        expect(verdict(page)).to_have_text("Not seen within these filters")
        follow(page, f"Remove: {chip}")


def test_one_click_asks_for_more_or_fewer(page, photos):
    search_for(page, photos.garden)
    first = page.locator(".hit > a").first.get_attribute("href").split("?")[0]
    hit = page.locator(f".hit > a:is([href='{first}'], [href^='{first}?'])")
    press(page.locator(".hit").first, "Fewer like this")
    settle(page)
    expect(hit).to_have_count(0)
    follow(page, "Remove: Fewer like this")
    expect(hit).to_have_count(1)

    liked = page.locator(".alike .hit").filter(has_text="28 Feb 2024")
    press(liked, "More like this")
    assert "28 Feb 2024" in confident_days(page)


def test_waiting_and_failure_are_told_in_words(page, photos, tmp_path):
    page.expected += ["415", "ERR_FAILED"]
    (tmp_path / "notes.jpg").write_text("not a picture")
    choose(page, "Choose a photo", tmp_path / "notes.jpg")
    expect(page.get_by_role("alert")).to_contain_text("Cannot read the image")

    held = []
    page.route("**/api/search", lambda route: held.append(route))
    with page.expect_request("**/api/search"):
        choose(page, "Choose a photo", photos.garden)
    expect(page.get_by_text(f"Searching {diary.FRAMES} frames…")).to_be_visible()
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
