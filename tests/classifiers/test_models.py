import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

import memex
from memex.classifiers.model import ClassifierModel
from memex.classifiers.options import RECIPES
from memex.classifiers.predictor import Predictor
from memex.errors import InputError
from tests.classifiers.conftest import CLASSES
from tests.scenes import save
from tests.shared import DATA, needs_data

SMALL = {"recipe": "scenes", "words": 20}


@pytest.fixture(scope="module")
def model(textures):
    return memex.train(textures / "train", CLASSES, SMALL)


@pytest.fixture
def train(textures, tmp_path):
    return shutil.copytree(textures / "train", tmp_path / "train")


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_learns_and_survives_its_file(recipe, textures, tmp_path):
    options = {"recipe": recipe} | ({} if recipe == "best" else {"words": 20})
    memex.train(textures / "train", CLASSES, options).save(tmp_path / "model")
    confusion = memex.classify(textures / "test", CLASSES, tmp_path / "model", options)
    np.testing.assert_allclose(confusion.sum(axis=0), 1)
    # Keypoints turn with the picture, so to them a line across is a line upright.
    assert confusion.diagonal().mean() > (0.5 if recipe == "keypoints" else 0.7)


def test_the_matrix_has_the_true_class_across(model, textures, train):
    shutil.copy(textures / "test/dots/4.jpg", train / "across/really-dots.jpg")
    assert memex.classify(train, ["dots", "across"], model).tolist() == [[1, 0.2], [0, 0.8]]


def test_a_seed_fixes_the_model(model, textures):
    assert memex.train(textures / "train", CLASSES, SMALL).to_bytes() == model.to_bytes()
    assert (memex.train(textures / "train", CLASSES, SMALL | {"seed": 1}).centres != model.centres).any()


def test_mistakes_in_the_folders_are_named(train):
    (train / "empty").mkdir()
    (train / "dots/._junk.jpg").write_bytes(b"junk")
    for classes, options, message in [
        (["dots", "absent"], SMALL, "absent is missing"),
        (["dots", "empty"], SMALL, "empty holds no images"),
        (["dots", "dots"], SMALL, "named twice"),
        (["dots"], SMALL, "at least two"),
        (CLASSES, SMALL | {"words": 5000}, "Too few images for a codebook of 5000"),
    ]:
        with pytest.raises(InputError, match=message):
            memex.train(train, classes, options)
    (train / "dots/broken.jpg").write_bytes((train / "dots/0.jpg").read_bytes()[:900])
    with pytest.raises(InputError, match=r"broken\.jpg"):
        memex.train(train, CLASSES, SMALL)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipe": "soup"}, "no recipe 'soup'"),
        ({"wrods": 3}, "no option 'wrods'"),
        ({"recipe": "scenes", "words": 0}, "words"),
        ({"words": 50}, "needs words"),
    ],
)
def test_mistakes_in_the_options_are_named(options, message, textures):
    with pytest.raises(InputError, match=message):
        memex.train(textures / "train", CLASSES, options)


def test_a_model_refuses_other_options_and_another_descriptor(model, textures):
    with pytest.raises(InputError, match="words 20, not 30"):
        memex.classify(textures / "test", CLASSES, model, {"words": 30})
    with pytest.raises(InputError, match="Train it again"):
        Predictor(replace(model, fingerprint=-model.fingerprint))


def test_a_damaged_or_foreign_model_file_is_refused(model):
    whole = model.to_bytes()
    arrays = safetensors.numpy.load(whole)
    header = json.loads(arrays["header"].tobytes())
    changes = [
        {"weights": arrays["weights"][:, 1:].copy()},
        {"bias": arrays["bias"] * np.nan},
        {"header": np.frombuffer(json.dumps(header | {"class_names": ["a", "b"]}).encode(), np.uint8)},
    ]
    altered = [safetensors.numpy.save(arrays | change) for change in changes]
    for content in (b"", whole[:-5], pickle.dumps(header), *altered):
        with pytest.raises(InputError, match="damaged"):
            ClassifierModel.from_bytes(content)


def test_a_picture_without_keypoints_gets_no_label(textures):
    predictor = Predictor(memex.train(textures / "train", CLASSES, {"recipe": "keypoints", "words": 10}))
    assert predictor.predict(np.zeros((50, 50), np.uint8)).label is None


def test_the_commands_keep_a_line_an_image(memex, textures, tmp_path):
    out, images = tmp_path / "model", [textures / "test" / name / "4.jpg" for name in CLASSES]
    training = ("train", textures / "train", "--recipe", "scenes", "--words", "20", "--json", "--out")
    assert memex(*training, out).lines[0]["classifier"] == "linear-svm"
    assert memex(*training, out, "--classifier", "rbf-svm").lines[0]["classifier"] == "rbf-svm"
    answer = memex("classify", out, images[0], tmp_path / "absent.jpg", *images[1:], "--json")
    assert [line["label"] for line in answer.lines] == [CLASSES[0], None, *CLASSES[1:]]
    assert 0.5 < answer.lines[0]["probability"] < 1
    assert answer.code == 2
    assert "absent.jpg" in answer.err

    photo = save(np.zeros((9, 9, 3), np.uint8), tmp_path)
    assert "is not a model" in memex(*training, photo).err
    assert "one value of words" in memex(*training, out, "--words", "30").err


def test_the_route_takes_the_model_as_an_upload(client, model, textures):
    image = ("a.jpg", (textures / "test/dots/4.jpg").read_bytes())

    def post(**files):
        return client.post("/api/classify", files={"image": image, "model": model.to_bytes()} | files)

    assert post().json()["label"] == "dots"
    assert post(model=b"junk").status_code == 400
    assert post(image=b"junk").status_code == 415


@needs_data
def test_patches_is_faithful_on_caltech():
    folder = DATA / "caltech10"
    names = sorted(path.name for path in (folder / "train").iterdir())
    confusion = memex.classify(
        folder / "test", names, memex.train(folder / "train", names, {"recipe": "patches"})
    )
    assert confusion.diagonal().mean() == pytest.approx(0.4, abs=0.06)
