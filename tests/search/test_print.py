"""Pages and covers, which corners tell apart."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.scenes import save, scene


def words(random, count):
    return " ".join(
        "".join(random.choice(list("abcdeghikmnoprstuwy"), random.integers(3, 8))) for _ in range(count)
    )


def form(template, copy):
    printed, filled = np.random.default_rng(template), np.random.default_rng(100 + copy)
    page = Image.new("RGB", (600, 800), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(22)
    for top in range(40, 760, 45):
        pen.text((30, top), words(printed, 4), "black", font)
        pen.text((380, top), words(filled, 2), "navy", font)
    return np.array(page)


def photographed(page, degrees):
    turn = np.vstack([cv2.getRotationMatrix2D((300, 400), degrees, 0.9), [0.00012, 0.00006, 1]])
    turn[:2, 2] += (220, 120)
    return cv2.warpPerspective(
        page, turn, (1000, 1000), cv2.resize(scene(7), (1000, 1000)), borderMode=cv2.BORDER_TRANSPARENT
    )


@pytest.mark.parametrize(("mode", "degrees"), [("auto", 8), ("auto", 100), ("page", 200)])
def test_the_right_copy_of_a_form_is_found_at_any_rotation(library, tmp_path, mode, degrees):
    paths = {
        (t, c): save(form(t, 3 * t + c), tmp_path / "forms", name=f"{t}{c}.jpg")
        for t in range(3)
        for c in range(3)
    }
    library.ingest(tmp_path / "forms")
    hits = library.search(photographed(form(2, 7), degrees), mode=mode, explain=True)
    assert hits[0].path == paths[2, 1] and hits[0].confident and hits[0].evidence == "print"
    assert hits[0].box and hits[0].matches
    assert all(hit.path.name.startswith("2") for hit in hits if hit.confident)


def test_a_page_that_was_never_seen_is_not_confident(library, tmp_path):
    for template in range(6):
        save(form(template, template), tmp_path / "forms", name=f"{template}.jpg")
    library.ingest(tmp_path / "forms")
    assert not any(hit.confident for hit in library.search(form(50, 50)))


def test_copies_that_differ_by_one_word_are_told_apart(library, tmp_path):
    def letter(days):
        page = Image.fromarray(form(1, 1))
        ImageDraw.Draw(page).text((250, 765), f"{days} days", "black", ImageFont.load_default(22))
        return np.array(page)

    paths = {days: save(letter(days), tmp_path / "letters", name=f"{days}.jpg") for days in (14, 28, 90)}
    library.ingest(tmp_path / "letters")
    for days, path in paths.items():
        assert library.search(photographed(letter(days), 5))[0].path == path
