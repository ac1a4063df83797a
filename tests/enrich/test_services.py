import time

import pytest
from fastapi.testclient import TestClient

from services.api.app import create_app
from services.settings import ServerSettings


@pytest.fixture
def web(met):
    app = create_app(met, ServerSettings(token="a-token-for-tests"))
    with TestClient(app, "http://localhost", headers={"Authorization": "Bearer a-token-for-tests"}) as opened:
        yield opened


def test_people_over_http(web):
    first, second = web.get("/api/people").json()["people"]
    route = f"/api/people/{first['id']}"
    assert web.get(f"/api/faces/{first['cover']}/thumbnail").headers["content-type"] == "image/webp"
    assert web.patch(route, json={"hidden": True}).json()["name"] == first["name"]
    assert web.patch(route, json={"name": "<b>Host</b>"}).json()["hidden"]
    merged = web.post(f"{route}/merge", json={"other": second["id"]}).json()
    assert (merged["name"], len(merged["face_list"]), len(merged["visits"])) == ("<b>Host</b>", 5, 3)
    apart = web.post(f"{route}/split", json={"faces": [merged["face_list"][0]["id"]]}).json()
    assert len(web.get("/api/events", params={"person": apart["id"]}).json()["events"]) == 1
    assert web.delete(route).json() == {"faces": 4}
    assert web.get(route).status_code == 404
    assert web.delete("/api/people").json() == {"faces": 1}
    assert web.get("/api/enrich").json()["people"] == {"enabled": False, "done": 0, "total": 5}


def test_places_and_events_over_http(client):
    assert client.post("/api/enrich", json={"after": "no time at all"}).status_code == 400
    assert client.post("/api/enrich", json={}).status_code == 202
    deadline = time.monotonic() + 30
    while client.get("/api/enrich").json()["places"]["done"] < 12:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    first, second, _ = client.get("/api/places").json()["places"]
    assert client.patch(f"/api/places/{first['id']}", json={"name": "Desk"}).json()["name"] == "Desk"
    client.post(f"/api/places/{first['id']}/merge", json={"other": second["id"]})
    assert len(client.get(f"/api/places/{first['id']}").json()["visits"]) == 4
    page = client.get("/api/events", params={"place": "Desk", "limit": 3}).json()
    assert (len(page["events"]), page["more"]) == (3, True)
    assert client.get(f"/api/frames/{first['cover']}/text").json() == {"text": None, "town": None}


def test_people_on_the_command_line(met, memex):
    assert "2024-03-06 09:00:00" in memex("people", "show", "Colleague").out
    [person] = memex("people", "show", "Colleague", "--json").lines
    [apart] = memex("people", "split", "Colleague", person["face_list"][0]["id"], "--json").lines
    assert memex("people", "name", apart["id"], "Guest").code == 0
    memex("people", "hide", "Neighbour")
    assert {line["name"] for line in memex("people", "list", "--json").lines} == {"Colleague", "Guest"}
    assert memex("people", "merge", "Guest", "Colleague", "--json").lines[0]["faces"] == 2
    refused = memex("people", "forget", "Guest")
    assert (refused.code, "--yes" in refused.err) == (2, True)
    assert memex("people", "forget", "Guest", "--yes", "--json").lines == [{"faces": 2}]
    assert memex("people", "off", "--yes", "--json").lines == [{"faces": 3}]
    assert "People is off" in memex("people", "list").err


def test_places_and_events_on_the_command_line(filled, memex):
    assert memex("enrich", "--json").lines[0]["places"] == 12
    assert "off: add --ocr" in memex("enrich").out
    assert [line["frames"] for line in memex("events", "--after", "2024-03-05", "--json").lines] == [2, 2, 2]
    memex("places", "name", memex("places", "list", "--json").lines[0]["id"], "Desk")
    assert "Desk" in memex("places", "list").out
    assert len(memex("events", "--place", "Desk").out.splitlines()) == 3
    assert memex("places", "show", "Attic").code == 2
