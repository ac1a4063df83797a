from playwright.sync_api import expect

from tests.processes import serving
from tests.web import diary
from tests.web.browser import choose, confirm, follow, hand_over, press, show


def figure(page, name):
    return page.locator(".figures > div", has_text=name).first.locator("dd")


def test_the_printed_link_signs_the_browser_in(watch, tmp_path):
    with serving(tmp_path / "new") as (_, address, token), watch(address) as page:
        page.expected.append("401")
        page.goto("/")
        expect(page.locator("main")).to_contain_text("Open the link that memex serve prints")

        page.goto(f"/?token={token}")
        expect(page.locator("h1")).to_have_text("Your library is empty")
        assert token not in page.url


def test_an_empty_library_says_what_to_do_and_fills(visit, library, photos):
    with visit(library) as page:
        expect(page.locator("main")).to_contain_text("memex ingest")
        choose(page, "Add photos", photos.garden)
        expect(page.locator("h1")).to_have_text("When did you last see it?")


def test_uploads_say_what_became_of_each_file(page, stocked, photos, tmp_path, monkeypatch):
    monkeypatch.setattr("memex.enrich.facade.usable_cores", lambda: 0)  # saves starting workers
    page.expected.append("415")
    (tmp_path / "notes.jpg").write_text("not a picture")
    follow(page, "Library")
    expect(figure(page, "Frames")).to_have_text(str(diary.FRAMES))
    hand_over(page, "drop", photos.garden, ".drop-zone")
    expect(page.locator(".upload-report")).to_have_text("Added 1 photo")
    choose(page, "Add photos", [photos.garden, tmp_path / "notes.jpg", photos.elsewhere])
    expect(page.locator(".upload-report p")).to_have_text("Added 1 photo · 1 already here · 1 not added")
    expect(page.locator(".upload-report li")).to_contain_text("notes.jpg")
    expect(figure(page, "Frames")).to_have_text(str(diary.FRAMES + 2))

    reading = page.locator(".chore", has_text="Text in pictures")
    expect(reading).to_contain_text(f"{diary.FRAMES} of {diary.FRAMES + 2} frames")
    press(page, "Read text")
    expect(reading).to_contain_text("Up to date")


def test_skipped_files_upkeep_and_export(page, stocked):
    show(page, "/library")
    [skipped] = stocked.skipped()
    expect(page.locator(".panel", has_text="Skipped files")).to_contain_text(skipped.reason)
    press(page, "List missing originals")
    expect(page.get_by_text("Every original is in its place.")).to_be_visible()
    press(page, "Check the library")
    expect(page.get_by_text("Everything is intact.")).to_be_visible()
    press(page, "Look for new photos")
    expect(page.locator(".chore", has_text="Rescan")).to_contain_text("Done")
    with page.expect_download() as download:
        follow(page, "Export as JSONL")
    assert len(download.value.path().read_text().splitlines()) == diary.FRAMES


def test_a_range_is_counted_before_it_is_forgotten(page, stocked):
    show(page, "/library")
    page.get_by_label("From", exact=True).fill("2024-03-04T09:00")
    page.get_by_label("Up to", exact=True).fill("2024-03-04T15:05")
    press(page, "Forget this range")
    expect(page.get_by_role("dialog")).to_contain_text("Forget 3 frames")
    assert stocked.count() == diary.FRAMES
    confirm(page, "Forget")
    expect(figure(page, "Frames")).to_have_text(str(diary.FRAMES - 3))
