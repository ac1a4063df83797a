"""Remake search.webp: render a log of one desk, ingest it, and photograph a real search of it.

Needs POV-Ray and Chromium. From the repository's root: python -m docs.images.screenshot SCRATCH_FOLDER
"""

import io
import random
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

from PIL import Image

from memex import Library
from tests.processes import serving
from tests.web.browser import chromium, settle

HERE = Path(__file__).parent
DAYS = 20
MUG, APPLE, PHONE = 1, 2, 3
THINGS = {3: MUG, 10: MUG, 17: MUG, 7: APPLE, 14: PHONE}


def render(day: int, thing: int, folder: Path) -> Path:
    path = folder / f"day-{day}.png"
    if not path.exists():
        options = [
            "+W640",
            "+H480",
            "+A0.3",
            "+R2",
            "-J",
            "-D",
            f"Declare=Day={day}",
            f"Declare=Thing={thing}",
        ]
        subprocess.run(["povray", HERE / "desk.pov", f"+O{path}", *options], check=True, capture_output=True)
    return path


def make_log(folder: Path) -> Path:
    """A visit to the desk every seven weeks or so, with a frame every six minutes."""
    photos, dice = folder / "photos", random.Random(0)
    photos.mkdir(parents=True, exist_ok=True)
    for day in range(DAYS):
        picture = Image.open(render(day, THINGS.get(day, 0), folder)).convert("RGB")
        start = datetime(2023, 1, 9, 8) + timedelta(
            days=52 * day + dice.randrange(5), minutes=dice.randrange(540)
        )
        for step in range(dice.randint(2, 6)):
            left, top = dice.randrange(28), dice.randrange(21)
            taken_at = start + timedelta(minutes=6 * step)
            picture.crop((left, top, left + 612, top + 459)).save(
                photos / f"{taken_at:%Y%m%d_%H%M%S}.jpg", quality=90
            )
    return photos


def main(folder: Path) -> None:
    shutil.rmtree(folder / "library", ignore_errors=True)
    with Library(folder / "library") as library:
        library.ingest(make_log(folder))
    query = render(DAYS, MUG, folder)
    with serving(folder / "library") as (_, address, token), chromium() as browser:
        page = browser.new_page(
            viewport={"width": 1440, "height": 840}, device_scale_factor=1.5, locale="en-GB"
        )
        page.goto(f"{address}/?token={token}")
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose a photo").click()
        chooser.value.set_files(query)
        page.locator(".verdict").wait_for()
        page.mouse.move(0, 0)
        settle(page)
        Image.open(io.BytesIO(page.screenshot())).save(HERE / "search.webp", quality=90)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
