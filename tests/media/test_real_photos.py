import csv
from datetime import datetime

import pytest

from memex.media.capture import format_offset
from memex.media.shots import ReadOptions, read_capture, read_shots
from tests.shared import DATA, needs_data

EXPECTED = DATA / "photos" / "expected.csv"
ROWS = list(csv.DictReader(EXPECTED.read_text("utf-8").splitlines())) if EXPECTED.exists() else []


@needs_data
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_agrees_with_exiftool(row):
    path = EXPECTED.parent / row["file"]
    shot = next(read_shots(path, ReadOptions()))
    capture = shot.capture
    assert capture == read_capture(path, ReadOptions())
    assert (shot.picture.width, shot.picture.height) == (
        int(row["upright_width"]),
        int(row["upright_height"]),
    )
    assert capture.taken_at == (datetime.fromisoformat(row["local_time"]) if row["local_time"] else None)
    assert ("" if capture.utc_offset is None else format_offset(capture.utc_offset)) == row["utc_offset"]
    position = [float(row[name]) if row[name] else None for name in ("latitude", "longitude")]
    assert [capture.latitude, capture.longitude] == pytest.approx(position, abs=1e-6)
