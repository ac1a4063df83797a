import re

from playwright.sync_api import expect

from tests.web import diary
from tests.web.browser import confirm, follow, go_back, press, search_for, settle


def name(page, button, text):
    press(page, button)
    page.get_by_role("combobox", name="Name").fill(text)
    confirm(page, "Save")


def merge_with_the_other(page):
    press(page, "Merge")
    page.get_by_role("radio").check()
    confirm(page, "Merge")


def test_people_are_off_until_the_user_agrees(page, stocked):
    follow(page, "People")
    expect(page.get_by_role("heading", name="Finding people is off")).to_be_visible()
    follow(page, "Open the library")
    press(page, "Find people")
    expect(page.get_by_role("dialog")).to_contain_text("other people")
    confirm(page, "Cancel")
    assert not stocked.coverage()["people"].enabled


def test_a_person_is_named_merged_split_hidden_and_forgotten(page, stocked, people):
    follow(page, "People")
    expect(page.locator(".card")).to_have_count(2)
    page.locator(".card").first.click()
    name(page, "Add a name", "Neighbour")
    expect(page.locator("h1")).to_have_text("Neighbour")
    expect(page.locator(".card strong")).to_have_text([re.compile("2 Nov 2023"), re.compile("12 Sept 2022")])

    merge_with_the_other(page)
    expect(page.get_by_role("heading", name="3 visits")).to_be_visible()
    page.get_by_role("checkbox").last.check()
    press(page, "These are someone else")
    expect(page.get_by_role("heading", name="2 visits")).to_be_visible()

    press(page, "Hide")
    expect(page.get_by_role("button", name="Show again")).to_be_visible()
    follow(page, "People")
    expect(page.locator(".card")).to_have_text([re.compile("^Person")])
    follow(page, "Hidden")
    page.get_by_role("link", name="Neighbour").click()
    press(page, "Forget")
    confirm(page, "Forget")
    assert [person.name for person in stocked.people.list(hidden=True)] == [None]
    press(page, "Turn off")
    confirm(page, "Erase and turn off")
    assert not stocked.people.list(hidden=True)


def test_a_place_has_its_history_and_is_named_and_merged(page):
    follow(page, "Places")
    page.locator(".card", has_text="2 visits").click()
    name(page, "Add a name", "Garden")
    expect(page.locator(".heading")).to_contain_text("2 visits · 10 min in all")
    follow(page, "All frames")
    expect(page.locator(".timeline a.tile")).to_have_count(4)
    go_back(page)
    merge_with_the_other(page)
    visits = len(diary.DESK_DAYS) + len(diary.GARDEN_DAYS)
    expect(page.get_by_role("heading", name=f"{visits} visits")).to_be_visible()


def test_a_label_is_taught_from_a_search_corrected_merged_and_deleted(page, stocked, photos):
    search_for(page, photos.garden)
    press(page, "Label these")
    page.get_by_role("combobox", name="Label").fill("Garden")
    confirm(page, "Add the label")
    stocked.labels.teach("Outdoors", [next(stocked.frames(after="2024-02-28")).id])

    follow(page, "Labels")
    page.get_by_role("link", name="Garden").click()
    expect(page.get_by_role("heading", name="Seen on 2 days")).to_be_visible()
    removed = page.locator(".tiles a").first.get_attribute("href")
    page.get_by_role("button", name="Remove from this label").first.click()
    expect(page.locator(f".tiles a[href='{removed}']")).to_have_count(0)
    settle(page)

    name(page, "Rename or merge", "Outdoors")
    expect(page.locator("h1")).to_have_text("Outdoors")
    assert [label.name for label in stocked.labels.all()] == ["Outdoors"]
    press(page, "Delete")
    confirm(page, "Delete")
    expect(page.get_by_role("heading", name="No labels yet")).to_be_visible()
