"""Chromium, for the tests, the benchmark and the screenshot."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# The shell comes first: it has no window to draw, so it starts a page far sooner.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
DESKTOP = {"viewport": {"width": 1360, "height": 860}}
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}
# A lazy image that is out of sight never loads, so only those in the window count.
SETTLE = """async () => {
    const isInSight = (image) => new Promise((resolve) => {
        const observer = new IntersectionObserver(([entry]) => {
            observer.disconnect();
            resolve(entry.isIntersecting);
        });
        observer.observe(image);
    });
    const isSettled = async () => {
        const loading = [...document.images].filter((image) => !image.complete);
        return !(await Promise.all(loading.map(isInSight))).includes(true)
            && !document.querySelector("main:not([aria-busy=false]), .waiting, .tile-row.loading");
    };
    const deadline = Date.now() + 60_000;
    for (let calm = 0; calm < 2; calm = (await isSettled()) ? calm + 1 : 0) {
        if (Date.now() > deadline) throw new Error("The page is still waiting.");
        if (!calm) await new Promise((resolve) => setTimeout(resolve, 40));
        await new Promise(requestAnimationFrame);
    }
}"""


@contextmanager
def chromium(*flags):
    """The one named in MEMEX_CHROMIUM, else one on the PATH, else Playwright's own."""
    found = filter(None, map(shutil.which, NAMES))
    path = os.environ.get("MEMEX_CHROMIUM") or next(found, None)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=flags) as browser,
    ):
        yield browser


def settle(page):
    """Wait until the view has all its answers, and the pictures in sight have loaded."""
    page.evaluate(SETTLE)


def drag(page, locator, box):
    """Drag over the element, from one corner of the box to the other."""
    area = locator.bounding_box()
    left, top, right, bottom = box
    page.mouse.move(area["x"] + left * area["width"], area["y"] + top * area["height"])
    page.mouse.down()
    page.mouse.move(area["x"] + right * area["width"], area["y"] + bottom * area["height"], steps=3)
    page.mouse.up()


def show(page, route):
    page.goto(f"/#{route}")
    settle(page)


def go_back(page):
    """Wait too, or the next click may land on the view that is being left."""
    page.go_back()
    settle(page)


def press(scope, name, role="button"):
    scope.get_by_role(role, name=name, exact=True).click()


def follow(scope, name):
    press(scope, name, "link")


def confirm(page, name):
    """Accept the open dialog, and wait for what comes of it."""
    dialog = page.get_by_role("dialog")
    press(dialog, name)
    dialog.wait_for(state="detached")
    settle(page)


def choose(page, button, paths):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(paths)


def search_for(page, photo):
    before = page.url
    choose(page, "Choose a photo", photo)
    page.wait_for_url(lambda url: url != before)
    settle(page)


def hand_over(page, gesture, path, selector="body"):
    """Drop or paste a file, which no real pointer can do from outside a headless browser."""
    page.locator(selector).evaluate(
        """(target, [gesture, name, content]) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(content)], name, { type: "image/jpeg" }));
            const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
            target.dispatchEvent(new (gesture === "drop" ? DragEvent : ClipboardEvent)(gesture, options));
        }""",
        [gesture, path.name, list(path.read_bytes())],
    )
