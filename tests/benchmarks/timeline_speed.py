"""How long the timeline takes to open and scroll with 1,000 frames and with 100,000, and the ratio.

From the repository's root: python -m tests.benchmarks.timeline_speed
"""

import shutil
import statistics
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from sqlalchemy import func, select

from memex import Library
from memex.catalog.schema import frames
from memex.catalog.times import DAY, HOUR, MINUTE, to_micros
from tests.processes import serving
from tests.scenes import small_log
from tests.web.browser import DESKTOP, chromium, settle

SIZES = (1_000, 100_000)
FRAMES_A_DAY = 500
ROUNDS = 7
SCREENS = 10
JUMPS = (0.9, 0.2, 0.7, 0.4, 1)


def fill_catalog(library, total, last_day):
    """Add rows up to `total`, a minute apart. They share real thumbnails, and cannot be searched."""
    with library.core.store.writing() as connection:
        real = [dict(row) for row in connection.execute(select(frames)).mappings()]
        last_record = connection.scalar(select(func.max(frames.c.record)))
        morning = to_micros(datetime.fromisoformat(last_day)) + 8 * HOUR
        rows = []
        for number in range(total - len(real)):
            day, minute = divmod(number, FRAMES_A_DAY)
            moment = morning - day * DAY + minute * MINUTE
            own = {"id": None, "record": last_record + 1 + number, "taken_at": moment, "instant": moment}
            rows.append(real[number % len(real)] | own)
        connection.execute(frames.insert(), rows)


def measure(page, address):
    """Seconds until every thumbnail in sight is there: on opening, screen by screen, and after far jumps."""

    def timed(*actions):
        started = time.perf_counter()
        for action in actions:
            action()
            settle(page)
        assert page.locator(".timeline a.tile").count() > 20
        return time.perf_counter() - started

    def scroll(target):
        return lambda: page.evaluate(f"scrollTo(0, {target})")

    page.goto("about:blank")
    return {
        "open": timed(lambda: page.goto(f"{address}/#/timeline")),
        "scroll": timed(*[scroll("scrollY + innerHeight")] * SCREENS),
        "jump": timed(*(scroll(f"{share} * document.body.scrollHeight") for share in JUMPS)),
    }


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        small_log(folder / "photos")
        with Library(folder / "seed") as seed:
            seed.ingest(folder / "photos")
        page, addresses = stack.enter_context(chromium()).new_page(**DESKTOP), {}
        for size in SIZES:
            with Library(shutil.copytree(folder / "seed", folder / str(size))) as library:
                fill_catalog(library, size, last_day="2024-03-31")
            _, addresses[size], token = stack.enter_context(serving(folder / str(size)))
            page.request.get(f"{addresses[size]}/?token={token}")
        # The sizes take turns, so that a busy machine slows both alike. The first round only warms up.
        rounds = [{size: measure(page, addresses[size]) for size in SIZES} for _ in range(1 + ROUNDS)]

    print(f"{'median seconds':16}{SIZES[0]:>9,}{SIZES[1]:>9,}{'ratio':>7}")
    for part in ("open", "scroll", "jump"):
        few, many = (statistics.median(each[size][part] for each in rounds[1:]) for size in SIZES)
        print(f"{part:16}{few:9.2f}{many:9.2f}{many / few:7.2f}")


if __name__ == "__main__":
    main()
