import io
import json
import tarfile

from tests.scenes import save, scene


def finish(client, route):
    assert client.post(route).status_code == 202
    client.app.state.jobs._thread.join()
    job = client.get("/api/jobs").json()["jobs"][0]
    assert (job["state"], job["error"]) == ("done", None)
    return job["result"]


def test_frames_are_counted_forgotten_and_let_in_again(client, filled):
    original = filled.frame(1).path.read_bytes()
    assert client.delete("/api/frames/1").json() == {"forgotten": 1}
    assert [client.request(method, "/api/frames/1").status_code for method in ("GET", "DELETE")] == [404, 404]
    for dry_run, left in ((True, 11), (False, 5)):
        answer = client.post("/api/forget", json={"after": "2024-03-05", "before": "", "dry_run": dry_run})
        assert (answer.json(), filled.count()) == ({"forgotten": 6}, left)
    assert client.post("/api/frames", files={"image": original}).status_code == 400
    assert client.post("/api/unforget", files={"image": original}).json() == {"lifted": 1}
    assert finish(client, "/api/rescan")["added"] == 1
    assert client.post("/api/unforget", data={"everything": True}).json() == {"lifted": 6}


def test_an_unclear_request_forgets_nothing(client, filled):
    for body in (
        {},
        {"ids": [], "after": ""},
        {"ids": [1], "dryrun": True},
        {"ids": [True]},
        {"ids": [2**70]},
    ):
        assert client.post("/api/forget", json=body).status_code in (400, 422), body
    assert filled.count() == 12


def test_reindex_and_check_are_jobs(client):
    assert finish(client, "/api/reindex") == {"frames": 12}
    assert finish(client, "/api/check?repair=true") == {"ok": True, "problems": [], "repaired": []}


def test_exports_and_backups_are_downloads(client):
    lines = client.get("/api/export", params={"after": "2024-03-05"}).text.splitlines()
    assert [json.loads(line)["id"] for line in lines] == [7, 8, 9, 10, 11, 12]
    table = client.get("/api/export?format=csv")
    assert (len(table.text.splitlines()), "attachment" in table.headers["content-disposition"]) == (13, True)
    assert client.get("/api/export?label=unknown").status_code == 404
    with tarfile.open(fileobj=io.BytesIO(client.get("/api/backup").content)) as tar:
        assert "memex-library/catalog.sqlite" in tar.getnames()
        assert "memex-library/token" not in tar.getnames()


def test_missing_frames_and_excludes(client, filled, tmp_path):
    gone, _ = (save(scene(number), tmp_path / "more", number) for number in (7, 8))
    filled.ingest(gone.parent)
    gone.unlink()
    assert str(gone.parent) in client.get("/api/roots").json()["roots"]
    assert [frame["id"] for frame in client.get("/api/missing").json()["frames"]] == [13]
    assert client.delete("/api/missing").json() == {"removed": 1}
    assert client.post("/api/excludes", json={"pattern": "more"}).json() == {"ids": [14]}
    assert client.get("/api/excludes").json() == {"patterns": ["more"]}
    assert client.delete("/api/excludes", params={"pattern": "more"}).json() == {"patterns": []}


def test_times_are_corrected_imported_and_undone(client, filled):
    assert client.post("/api/corrections", json={"ids": [1, 2], "shift": "-1h"}).json()["frames"] == 2
    table = f"path,time\n{filled.frame(3).path.name},01/02/2020".encode()
    assert client.post("/api/corrections/import", files={"table": table}).status_code == 400
    client.post("/api/corrections/import", files={"table": table}, data={"day_first": True})
    assert (filled.frame(1).taken_at.hour, filled.frame(3).taken_at.month) == (8, 2)
    assert client.delete("/api/corrections/1").status_code == 200
    assert [found["id"] for found in client.get("/api/corrections").json()["corrections"]] == [2]
    assert filled.frame(1).taken_at.hour == 9


def test_odd_text_is_taken_or_refused_plainly(client):
    requests = []
    for text in ("\ud800", "\udcff", "a\0b", "[z-a]", "*" * 5000 + "x", "9" * 400, "~nobody/"):
        requests += [("/api/excludes", {"pattern": text}), ("/api/forget", {"after": text, "dry_run": True})]
        for field in ("folder", "shift", "timezone", "clock_zone"):
            requests.append(("/api/corrections", {"ids": [1], "shift": "1h", field: text}))
    for route, body in requests:
        answer = client.post(route, content=json.dumps(body), headers={"Content-Type": "application/json"})
        assert answer.status_code in (200, 400, 422), body
    assert finish(client, "/api/rescan")["unchanged"] == 12
