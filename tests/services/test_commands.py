import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from PIL import Image

from services.cli.main import app
from tests.scenes import glance, save, scene

ROOT = Path(__file__).parents[2]


@pytest.fixture
def query(tmp_path):
    return save(glance(scene(1), 55), tmp_path, name="now.jpg")


def test_search_prints_a_line_an_image_in_order_even_past_a_bad_one(memex, filled, log, query, tmp_path):
    (bad := tmp_path / "notes.jpg").write_text("no picture")
    result = memex("search", query, bad, log.paths[2][0], "--json", "--limit", 2)
    assert result.code == 2 and "notes.jpg" in result.err
    assert [line["query"] for line in result.lines] == [str(query), str(bad), str(log.paths[2][0])]
    first = result.lines[0]["hits"]
    assert {Path(hit["path"]) for hit in first} < set(log.paths[1])
    assert [(hit["confident"], hit["visit"]["frames"]) for hit in first] == [(True, 2), (True, 2)]


def test_list_takes_after_as_inclusive_and_before_as_exclusive(memex, filled):
    lines = memex("list", "--after", "2024-03-04 09:01", "--before", "4 March 2024 11:01", "--json").lines
    assert [line["taken_at"] for line in lines] == ["2024-03-04T09:01:00", "2024-03-04T11:00:00"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--region", "0.5,0.5,0.2,2"], "region"),
        (["--after", "the other day"], "the other day"),
        (["--limit", "0"], "limit"),
        (["--more", "9999"], "9999"),
        (["--label", "kitchen"], "kitchen"),
        (["--sheet", "sheet.jpg"], "PNG"),
    ],
)
def test_a_mistake_is_named(memex, filled, query, options, cause):
    result = memex("search", query, *options)
    assert result.code == 2 and cause in result.err and "Traceback" not in result.err


@pytest.mark.parametrize(
    "call",
    [
        ["ingest", ""],
        ["backup", ""],
        ["unforget", ""],
        ["status", "--library", ""],
        ["times", "correct", "--folder", "", "--shift", "1h"],
    ],
)
def test_an_empty_name_is_not_the_current_folder(memex, library, tmp_path, monkeypatch, call):
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    result = memex(*call)
    assert result.code == 2 and "empty" in result.err and not any(here.iterdir())


@pytest.mark.parametrize("command", ["list", "events", "moments"])
def test_an_absurd_limit_is_a_mistake(memex, command):
    assert memex(command, "--limit", 10**20).code == 2


@pytest.mark.parametrize("text", ["", "  "])
def test_blank_text_gets_no_hits_and_a_note(memex, text):
    result = memex("search", "--text", text, "--json")
    assert result.code == 0 and result.lines == [{"query": text, "hits": [], "note": "The text is blank."}]


@pytest.mark.parametrize("command", [["list"], ["events"], ["places", "list"]])
def test_an_empty_listing_says_so_only_to_people(memex, command):
    assert memex(*command).out.startswith("No ") and memex(*command, "--json").out == ""


def test_people_are_shown_boxes_and_what_matched(memex, filled, query):
    call = ("search", query, "--mode", "object", "--region", "0.2,0.2,0.7,0.7", "--explain", "--limit", 1)
    [hit] = memex(*call, "--json").lines[0]["hits"]
    shown = memex(*call).out
    for box in (hit["box"], hit["matches"][0]["query"]):
        assert ",".join(f"{side:.2f}" for side in box) in shown


def test_help_is_in_sections_and_gives_flags_no_value(memex):
    assert "Forgetting" in memex("-h").out
    assert "<bool>" not in next(line for line in memex("search", "-h").out.splitlines() if "--json" in line)


def test_a_sheet_replaces_an_earlier_sheet_but_never_a_photo(memex, filled, query, tmp_path):
    for _ in range(2):
        assert memex("search", query, "--sheet", tmp_path / "sheet.png").code == 0
    assert Image.open(tmp_path / "sheet.png").width > 1000
    Image.fromarray(scene(0)).save(photo := tmp_path / "photo.png")
    before = photo.read_bytes()
    assert memex("search", query, "--sheet", photo).code == 2 and photo.read_bytes() == before


def test_a_file_name_cannot_steer_the_terminal(memex, library, tmp_path):
    library.ingest(save(scene(0), tmp_path / "photos", name="a\x1b[2J[red]b.jpg"))
    shown = memex("list").out
    assert "\x1b[2J" not in shown and "[red]b.jpg" in shown


def test_a_missing_model_is_an_error_that_says_what_to_do(memex, filled, query, tmp_path):
    result = memex("search", query, "--models", tmp_path)
    assert result.code == 1 and "huggingface.co/facebook/dinov2-small" in result.err


def test_the_classic_encoder_needs_no_model_and_is_remembered(memex, log, query, tmp_path):
    nowhere = ("--models", tmp_path / "nowhere")
    assert memex("ingest", log.photos, "--encoder", "classic", *nowhere, "--json").lines[0]["added"] == 12
    assert Path(memex("search", query, *nowhere, "--json").lines[0]["hits"][0]["path"]) in log.paths[1]
    assert "classic" in memex("ingest", log.photos, "--encoder", "dinov2").err


@pytest.mark.parametrize("command", ["--help", "status"])
def test_light_commands_import_no_model_runtime(command):
    script = "import atexit, sys, json; atexit.register(lambda: print(json.dumps(list(sys.modules)))); "
    script += "from services.cli.main import run; run()"
    printed = subprocess.run(
        [sys.executable, "-c", script, command], capture_output=True, text=True, check=True
    )
    assert not {"onnxruntime", "onnx", "sklearn", "dlib"} & set(json.loads(printed.stdout.splitlines()[-1]))


def commands(group, prefix="memex"):
    for name, command in group.commands.items():
        name = f"{prefix} {name}"
        yield from commands(command, name) if hasattr(command, "commands") else [(name, command)]


def test_every_command_takes_library_and_json():
    for name, command in commands(typer.main.get_command(app)):
        assert {"--library", "--json"} <= {each for option in command.params for each in option.opts}, name


def test_the_docs_name_every_command():
    docs = re.sub(r"\s+", " ", " ".join(page.read_text() for page in (ROOT / "docs").glob("*.md")))
    assert [name for name, _ in commands(typer.main.get_command(app)) if name not in docs] == []
