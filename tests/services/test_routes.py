import io

import httpx2
from PIL import Image

from tests.processes import serving, start
from tests.scenes import glance, save, scene


def upload(pixels, name="now.jpg"):
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "JPEG")
    return {"image": (name, encoded.getvalue())}


def test_search_takes_its_options_as_form_fields(client, log):
    fields = {"after": "2024-03-05", "all_frames": "true", "limit": "2", "label": "", "region": ""}
    hits = client.post("/api/search", files=upload(glance(scene(1), 9)), data=fields).json()["hits"]
    assert {hit["path"] for hit in hits} == set(map(str, log.paths[1][2:]))


def test_a_field_may_be_spelt_as_its_option(client):
    hits = client.post("/api/search", data={"frame": 3, "all-frames": "true"}).json()["hits"]
    assert hits and all(hit["visit"] is None for hit in hits)


def test_a_posted_frame_is_searchable_at_once_and_kept_once(client):
    posted = [
        client.post("/api/frames", files=upload(scene(9)), data={"taken_at": "2025-01-02T03:04:05+02:00"})
        for _ in range(2)
    ]
    assert [answer.status_code for answer in posted] == [201, 200]
    frame = posted[0].json()
    assert (frame["taken_at"], frame["utc_offset"]) == ("2025-01-02T03:04:05", "+02:00")
    assert (
        client.post("/api/search", files=upload(glance(scene(9), 1))).json()["hits"][0]["id"] == frame["id"]
    )
    assert client.get(f"/api/frames/{frame['id']}/image").content == upload(scene(9))["image"][1]


def test_pages_of_frames_follow_on(client):
    seen, page = [], {"next": None}
    for _ in range(3):
        page = client.get(
            "/api/frames", params={"limit": 5} | ({"past": page["next"]} if seen else {})
        ).json()
        seen += [frame["taken_at"] for frame in page["frames"]]
    assert page["next"] is None and seen == sorted(set(seen)) and len(seen) == 12


def test_days_neighbours_sheets_and_metrics(client):
    assert client.get("/api/days").json()["days"] == [
        {"day": f"2024-03-0{day}", "frames": 6} for day in (4, 5)
    ]
    assert [frame["id"] for frame in client.get("/api/frames/3/around?count=1").json()["frames"]] == [2, 3, 4]
    assert client.get("/api/frames/3/changes").json()["changes"] == []
    assert Image.open(io.BytesIO(client.post("/api/search/sheet", data={"frame": 3}).content)).format == "PNG"
    assert client.get("/api/frames/999").status_code == 404
    metrics = client.get("/api/metrics").text
    assert (
        "memex_frames 12.0" in metrics
        and 'memex_request_seconds_count{route="frame",status="404"} 1' in metrics
    )


def test_a_server_sees_another_process_commit_and_stops_cleanly(tmp_path):
    photo = save(scene(3), tmp_path / "photos")
    with serving(tmp_path / "library") as (server, address, token):
        with httpx2.Client(
            base_url=address, headers={"Authorization": f"Bearer {token}"}, timeout=120
        ) as http:
            assert http.post("/api/search", files=upload(scene(3))).json()["hits"] == []
            with start("ingest", photo, "--library", tmp_path / "library") as ingest:
                assert ingest.wait() == 0
            assert http.post("/api/search", files=upload(scene(3))).json()["hits"][0]["path"] == str(photo)
        server.terminate()
        assert server.wait(60) == 0
