"""`memex train`, `memex classify` and `memex benchmark classify`."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memex.errors import InputError, UnreadableMediaError
from memex.models import Models
from services.cli.common import (
    JsonOption,
    ModelsOption,
    UnusedLibrary,
    counted,
    emit,
    progress_bar,
    say,
    show_table,
)

if TYPE_CHECKING:
    from memex.evaluation.classification.benchmark import Result

app = typer.Typer()
benchmarks = typer.Typer()
_REPORT = Path("classification-report")


def _choice(text: str, metavar: str = "N") -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="The recipe, and what overrides it")


Values = list[str] | None
Recipe = Annotated[Values, _choice("patches, keypoints, scenes, pyramid, bayes or best (default).", "NAME")]
Sampler = Annotated[Values, _choice("random, grid, harris, sift or cells.", "NAME")]
Points = Annotated[Values, _choice("Random points, corners or keypoints in an image.")]
Step = Annotated[Values, _choice("Pixels between the points of the grid.")]
Descriptor = Annotated[
    Values, _choice("grey, colour, sift, rootsift, learned, signatures or pooled.", "NAME")
]
BinSize = Annotated[Values, _choice("Pixels in one of SIFT's 4x4 bins.")]
Words = Annotated[Values, _choice("The size of the codebook.")]
Nearest = Annotated[Values, _choice("How many words share each descriptor's vote.")]
Levels = Annotated[Values, _choice("Of the spatial pyramid; 0 is a plain histogram.")]
Classifier = Annotated[
    Values, _choice("naive-bayes, classic-naive-bayes, linear-svm, rbf-svm or histogram-svm.", "NAME")
]
Smoothing = Annotated[Values, _choice("Added to each count by naive-bayes.")]
Normalise = Annotated[Values, _choice("What an SVM does to a histogram: none, l1, l2 or root.", "NAME")]
Regularisation = Annotated[Values, _choice("The linear SVM's lambda.")]
Cost = Annotated[Values, _choice("A kernel SVM's C; none to choose it by cross-validation.")]
Gamma = Annotated[Values, _choice("RBF's gamma times the mean squared distance.")]
LongestSide = Annotated[Values, _choice("Larger pictures are reduced to this.")]
Seed = Annotated[int, typer.Option(metavar="N", help="Fixes every random choice.")]


@app.command()
def train(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds a folder a class.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    recipe: Recipe = None,
    sampler: Sampler = None,
    points: Points = None,
    step: Step = None,
    descriptor: Descriptor = None,
    bin_size: BinSize = None,
    words: Words = None,
    nearest: Nearest = None,
    levels: Levels = None,
    classifier: Classifier = None,
    smoothing: Smoothing = None,
    normalise: Normalise = None,
    regularisation: Regularisation = None,
    cost: Cost = None,
    gamma: Gamma = None,
    longest_side: LongestSide = None,
    seed: Seed = 0,
    models: ModelsOption = None,
    library: UnusedLibrary = None,
    as_json: JsonOption = False,
) -> None:
    """Learn to tell classes apart from a folder of images for each."""
    from memex.classifiers import api
    from memex.classifiers.folders import find_classes
    from memex.classifiers.model import check_target

    started, choices = time.perf_counter(), _choices(context)
    if several := [name for name, values in choices.items() if len(values) > 1]:
        raise InputError(
            f"A model has one value of {several[0]}. `memex benchmark classify` compares several."
        )
    check_target(out)
    options = {name: value for name, [value] in choices.items()}
    with progress_bar() as progress:
        model = api.train(folder, find_classes(folder), options, models=Models(models), progress=progress)
    model.save(out)
    seconds, classes, kind = time.perf_counter() - started, model.class_names, model.options.classifier[0]
    if as_json:
        made = {"model": out.absolute(), "recipe": model.options.recipe, "classifier": kind}
        return emit({**made, "classes": classes, "seconds": round(seconds, 3)})
    return say(f"Trained {kind} on {len(classes)} classes in {seconds:.1f} s, and wrote {out}.")


@app.command()
def classify(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file made by `memex train`.")],
    images: Annotated[list[str], typer.Argument(metavar="IMAGE", help="Picture files.")],
    models: ModelsOption = None,
    library: UnusedLibrary = None,
    as_json: JsonOption = False,
) -> None:
    """Name the class of each image."""
    from memex.classifiers.model import ClassifierModel
    from memex.classifiers.predictor import Predictor

    answers = Predictor(ClassifierModel.load(model), Models(models)).predict_files([*map(Path, images)])
    failed = False
    for query, answer in zip(images, answers, strict=True):
        if isinstance(answer, UnreadableMediaError):
            failed = True
            say("memex:", answer, error=True)
            if as_json:  # it keeps its line, so that the lines still pair up with the images
                emit({"query": query, "label": None, "probability": None, "error": str(answer)})
        elif as_json:
            emit({"query": query, **vars(answer)})
        else:
            say(f"{query}:", answer.note or f"{answer.label} ({answer.probability:.0%})")
    if failed:
        raise typer.Exit(2)


@benchmarks.command("classify")
def benchmark(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Holds train/ and test/, or a folder a class.")
    ],
    splits: Annotated[int, typer.Option(metavar="N", help="Repeat over random splits of all images.")] = 1,
    train_per_class: Annotated[
        int | None, typer.Option("--train", metavar="N", help="Images of each class to train on.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help=f"For the report: {_REPORT}, or none with --json.")
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For descriptors, if not the user's cache folder.")
    ] = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Reuse nothing and keep nothing.")] = False,
    recipe: Recipe = None,
    sampler: Sampler = None,
    points: Points = None,
    step: Step = None,
    descriptor: Descriptor = None,
    bin_size: BinSize = None,
    words: Words = None,
    nearest: Nearest = None,
    levels: Levels = None,
    classifier: Classifier = None,
    smoothing: Smoothing = None,
    normalise: Normalise = None,
    regularisation: Regularisation = None,
    cost: Cost = None,
    gamma: Gamma = None,
    longest_side: LongestSide = None,
    seed: Seed = 0,
    models: ModelsOption = None,
    library: UnusedLibrary = None,
    as_json: JsonOption = False,
) -> None:
    """Train, test and report. Several values of an option, as in --words 50,200, are compared."""
    from memex.classifiers.cache import ArrayCache
    from memex.evaluation.classification.benchmark import run_benchmark, variants
    from memex.evaluation.classification.splits import read_splits

    trials, weights = variants(_choices(context)), Models(models)
    classes, drawn = read_splits(folder, splits, train_per_class, seed)
    out = out or (None if as_json else _REPORT)
    if out:
        _make_folder(out)
    results = []
    with tempfile.TemporaryDirectory(prefix="memex-") as scratch, progress_bar() as progress:
        kept = (
            Path(scratch) if no_cache else _make_folder(cache) if cache else weights.cache / "classification"
        )
        for result in run_benchmark(classes, drawn, trials, weights, ArrayCache(kept), progress):
            results.append(result)
            if as_json:
                emit(result.summary())
        if out:
            from memex.evaluation.classification.report import write_report

            page = write_report(results, folder.resolve().name, out)
    if not as_json:
        _show_results(results)
        say("The report is", page)


def _choices(context: typer.Context) -> dict[str, list[Any]]:
    """The values given for each option. The classifiers of a run share its features, so they count as one."""
    from memex.classifiers.options import ClassifierOptions

    given = {name: context.params[name] for name in ClassifierOptions.model_fields}
    choices: dict[str, list[Any]] = {"seed": [given.pop("seed")]}
    for name, values in given.items():
        if values:
            joined = ",".join(values)
            parts = [joined] if name == "classifier" else joined.split(",")
            choices[name] = [*dict.fromkeys(part.strip() for part in parts)]
    return choices


def _make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {folder} as a folder: {error.strerror}.") from error
    return folder


def _show_results(results: Sequence[Result]) -> None:
    first = results[0]
    split = first.splits[0]
    sizes = f"{len(split.train.paths):,} images to train on and {len(split.test.paths):,} to test"
    say(f"{len(first.classes)} classes; {sizes}; {counted(len(first.splits), 'split')}.")
    rows = []
    for result in results:
        rates, spread = result.rates, result.spread
        hardest = f"{result.classes[int(rates.argmin())]} ({rates.min():.2f})"
        accuracy = f"{result.accuracy:.3f}" + ("" if spread is None else f" ± {spread:.3f}")
        each = [" ".join(f"{one:.3f}" for one in result.accuracies)] * (spread is not None)
        rows.append([result.name, accuracy, hardest, f"{result.seconds:.1f}", *each])
    show_table(["Classifier", "Accuracy", "Hardest class", "Seconds", "Each split"][: len(rows[0])], rows)
