import io
import re
import subprocess
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from fastapi.testclient import TestClient
from PIL import Image
from PIL.ExifTags import GPS, Base

from services.api.app import create_app
from services.settings import ServerSettings
from tests.conftest import TOKEN
from tests.media.files import encode, exif_block, scene
from tests.processes import start

BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def stranger(library):
    settings = ServerSettings(token=TOKEN, upload_limit_mb=1, allowed_hosts="nas.test")
    return TestClient(create_app(library, settings), "http://localhost", follow_redirects=False)


def test_every_route_but_health_needs_the_token(stranger):
    routes = stranger.get("/api/openapi.json", headers=BEARER).json()["paths"]
    open_routes = {
        path
        for path, methods in routes.items()
        for method in methods
        if stranger.request(method, re.sub("{.*?}", "1", path)).status_code != 401
    }
    assert open_routes == {"/api/health"}
    for wrong in ("Bearer", "Bearer wrong", f"Basic {TOKEN}", b"Bearer \xff"):
        assert stranger.get("/api/status", headers={"Authorization": wrong}).status_code == 401
    assert stranger.get(f"/api/status?token={TOKEN}").status_code == 401


def test_the_link_gives_a_cookie_that_only_our_page_can_use(stranger):
    assert "set-cookie" not in stranger.get("/?token=wr%C3%B6ng").headers
    answer = stranger.get(f"/?token={TOKEN}")
    cookie = answer.headers["set-cookie"]
    assert (answer.headers["location"], TOKEN in cookie) == ("/", False)
    assert {"HttpOnly", "SameSite=strict"} <= set(cookie.split("; "))
    for site, status in (("same-origin", 200), ("same-site", 401), ("cross-site", 401)):
        assert stranger.get("/api/status", headers={"Sec-Fetch-Site": site}).status_code == status


def test_a_foreign_host_or_origin_is_refused(stranger):
    for headers, status in [
        ({"Host": "foreign.test"}, 403),
        ({"Host": "localhost.foreign.test"}, 403),
        ({"Host": "[::1"}, 403),
        ({"Origin": "http://foreign.test"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost"}, 200),
        ({"Host": "NAS.test:8765", "Origin": "https://nas.test:8765"}, 200),
        ({"Host": "[::1]:8765"}, 200),
    ]:
        assert stranger.get("/api/status", headers=BEARER | headers).status_code == status, headers


@pytest.mark.parametrize("route", ["/api/frames", "/api/search", "/api/forget"])
def test_too_much_is_refused_whether_or_not_its_length_is_stated(stranger, route):
    upload = stranger.build_request("POST", route, files={"image": bytes(2**20)})
    headers = BEARER | {"Content-Type": upload.headers["Content-Type"]}
    for content in (upload.read(), iter([upload.read()])):
        answer = stranger.post(route, content=content, headers=headers)
        assert (answer.status_code, "limit of 1 MB" in answer.json()["detail"]) == (413, True)


@pytest.mark.parametrize("route", ["/api/frames", "/api/search"])
def test_what_is_no_image_is_refused_with_its_cause(stranger, library, route):
    for content, cause in [(b"", "empty"), (b"<html>", "not an image"), (encode(scene())[:-40], "truncated")]:
        answer = stranger.post(route, files={"image": ("a.jpg", content)}, headers=BEARER)
        assert (answer.status_code, cause in answer.json()["detail"], library.count()) == (415, True, 0)


def test_thumbnails_carry_no_metadata_and_are_not_cached(stranger):
    position = {GPS.GPSLatitude: (53, 0, 0), GPS.GPSLongitude: (6, 0, 0)}
    photo = encode(scene(), exif=exif_block({Base.Artist: "Zebedee"}, gps=position), comment="Zebedee")
    assert stranger.post("/api/frames", files={"image": photo}, headers=BEARER).json()["latitude"] == 53
    for route in ("thumbnail", "image?side=64"):
        answer = stranger.get(f"/api/frames/1/{route}", headers=BEARER)
        assert (b"Zebedee" in answer.content, answer.headers["cache-control"]) == (False, "no-store")
        assert not Image.open(io.BytesIO(answer.content)).getexif()


def test_the_token_stays_out_of_the_log(monkeypatch):
    monkeypatch.setenv("MEMEX_TOKEN", TOKEN)
    with start("serve", "--port", 0, stderr=subprocess.STDOUT) as server:
        try:
            link = server.stdout.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+", link)[0]
            for path in ("/", "/api/status"):
                urlopen(Request(f"{address}{path}?token={TOKEN}", headers=BEARER)).close()
            with pytest.raises(HTTPError, match="404"):
                urlopen(Request(f"{address}/api/frames/1?token={TOKEN}", headers=BEARER))
        finally:
            server.terminate()
        assert TOKEN not in link + server.stdout.read()
