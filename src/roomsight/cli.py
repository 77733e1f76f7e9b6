"""The `roomsight` command. Each command imports its own work, so that starting is quick."""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from roomsight import collector_commands, printing
from roomsight.options import Classes, Dataset, Device, Json, Model, Overwrite, Split, Topic

app = typer.Typer(
    help="Train a detector for your own objects, and run it on a ROS 2 topic.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
dataset_app = typer.Typer(help="Look at a dataset.", no_args_is_help=True)
bag_app = typer.Typer(help="Make a ROS 2 bag.", no_args_is_help=True)
app.add_typer(collector_commands.app)
app.add_typer(dataset_app, name="dataset")
app.add_typer(bag_app, name="bag")

ROS_PACKAGES = ("rclpy", "rcl_interfaces", "_msgs", "_srvs")


@app.command()
def demo(
    out: Annotated[Path, Option(help="Where everything goes.")] = Path("out/demo"),
    minutes: Annotated[float, Option(help="How long to fit.")] = 2,
    objects: Annotated[int, Option(min=1, max=4, help="How many to capture.")] = 3,
    pattern: Annotated[str, Option(help="What to fly at each.")] = "orbit",
    as_json: Json = False,
) -> None:
    """Fly the simulator round three objects, train, and replay another room through the node."""
    from roomsight.demo import REPORT, run_demo
    from roomsight_core.training.budget import Budget
    from roomsight_core.utils.logs import say

    printing.show(
        run_demo(out, Budget(minutes), objects, pattern).figures, as_json, printing.replays
    )
    (say if as_json else print)(f"The report is at {(out / REPORT).resolve()}")


@dataset_app.command()
def info(dataset: Dataset, classes: Classes = None, as_json: Json = False) -> None:
    """Count images and boxes, and name every problem."""
    from roomsight_core.datasets.class_map import parse_classes
    from roomsight_core.datasets.load import load_dataset
    from roomsight_core.utils.logs import warn

    loaded = load_dataset(dataset, class_map=parse_classes(classes))
    warn(loaded.problems)
    splits = {}
    for split, samples in loaded.splits.items():
        counts = Counter(name for sample in samples for name in sample.truth.names)
        splits[split] = {
            "images": len(samples),
            "usable_images": sum(sample.usable for sample in samples),
            "with_depth": sum(sample.depth is not None for sample in samples),
            "boxes": counts.total(),
            "classes": {name: counts[name] for name in loaded.classes},
        }
    result = {
        "formats": loaded.formats,
        "classes": loaded.classes,
        "splits": splits,
        "problems": loaded.problems,
    }
    printing.show(result, as_json, printing.dataset)


@app.command()
def train(
    detector: Annotated[str, Argument(help="dunet, gp-faster or dgp-faster.")],
    dataset: Dataset,
    out: Annotated[Path, Option(help="The model folder to write.")],
    preset: Annotated[
        str, Option(help="fast; or the papers' own: paper, vgg16, resnet101.")
    ] = "fast",
    minutes: Annotated[float | None, Option(help="How long to fit; 5 unless --steps.")] = None,
    steps: Annotated[int | None, Option(help="How many steps to fit.")] = None,
    background: Annotated[
        list[Path] | None,
        Option(help="Photos, a video or a bag of the room without the objects. May be repeated."),
    ] = None,
    topic: Topic = None,
    classes: Classes = None,
    settings: Annotated[
        list[str] | None, Option("--set", help="NAME=VALUE, to change the preset. May be repeated.")
    ] = None,
    upright: Annotated[
        bool, Option("--upright", help="Never mirror or turn pictures: for arrows, 6 and 9.")
    ] = False,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    device: Device = "auto",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train, export and score a model. Repeat the command to resume after a kill."""
    start = time.monotonic()
    from roomsight.kinds import recipe_for
    from roomsight_core.training.budget import Budget
    from roomsight_core.training.job import Job, parse_changes
    from roomsight_core.utils.importing import heavy_imports

    job = Job(
        kind=detector,
        preset=preset,
        dataset=dataset,
        out=out,
        budget=Budget(minutes, steps),
        backgrounds=tuple(background or ()),
        topic=topic,
        classes=classes,
        changes=parse_changes(settings or []),
        seed=seed,
        device=device,
        upright=upright,
        overwrite=overwrite,
    )
    job.check_out()
    with heavy_imports():
        recipe = recipe_for(job)
        from roomsight_core.training import pipeline

    if not (card := pipeline.train(job, recipe)):
        return
    result = card.scores | {
        "model": str(out),
        "split": "val",
        "graph": card.graph,
        "steps": card.recipe["steps"],
        "fit_seconds": card.recipe["seconds"],
        "seconds": round(time.monotonic() - start, 1),
    }
    printing.show(result, as_json, printing.training)


@app.command("eval")
def evaluate(
    model: Model,
    dataset: Dataset,
    split: Split = None,
    depth: Annotated[
        bool, Option(help="Give the model the dataset's depth, if it takes any.")
    ] = True,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Score a model's deployed graph."""
    from roomsight import evaluation

    printing.show(
        evaluation.evaluate(model, dataset, split, depth, device), as_json, printing.evaluation
    )


@app.command()
def detect(
    model: Model,
    source: Annotated[Path, Argument(help="A photo, a folder of them, a video or a bag.")],
    out: Annotated[
        Path | None, Option(help="A picture, a folder or an .mp4 for the annotated frames.")
    ] = None,
    threshold: Annotated[float | None, Option(help="In place of the model's own.")] = None,
    topic: Topic = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Find objects in pictures."""
    from roomsight import Detector, detection

    detector = Detector(model, threshold=threshold, device=device)
    result = detection.detect_in(detector, source, out, topic, overwrite)
    printing.show(result, as_json, printing.detections)


@bag_app.command()
def make(
    source: Annotated[Path, Argument(help="A dataset's folder, or a video.")],
    out: Annotated[Path, Option(help="A bag folder, or a single .mcap file.")],
    split: Split = None,
    classes: Classes = None,
    fps: float = 30,
    compressed: Annotated[bool, Option("--compressed", help="Store colour as JPEG.")] = False,
    as_json: Json = False,
) -> None:
    """Write frames, with their true boxes, as an mcap bag."""
    from roomsight.recording import make_bag

    result = {"bag": str(out), "frames": make_bag(source, out, split, classes, fps, compressed)}
    printing.show(result, as_json, printing.bag)


@app.command()
def replay(
    models: Annotated[list[Path], Argument(help="One or more model folders.")],
    bag: Annotated[Path, Argument(help="An mcap, sqlite3 or ROS 1 bag.")],
    fps: Annotated[float | None, Option(help="In place of the bag's own timing.")] = None,
    loop: Annotated[int, Option(min=1, help="How many times to play it.")] = 1,
    expect: Annotated[str | None, Option(help="The one class that every frame shows.")] = None,
    report: Annotated[Path | None, Option(help="An .html file to write.")] = None,
    topic: Topic = None,
    as_json: Json = False,
) -> None:
    """Play a bag into each model's ROS 2 node, and score what comes back."""
    from roomsight.replay import replay as replay_bag
    from roomsight.report import check_report_path, write_report
    from roomsight_core.io.bags.reading import Bag

    if report:
        check_report_path(report)
    recording = Bag(bag, topic)
    runs = replay_bag(models, recording, fps, loop, expect)
    figures = [run.figures for run in runs]
    printing.show(figures if len(runs) > 1 else figures[0], as_json, printing.replays)
    if report:
        write_report(runs, recording, expect, report)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except ModuleNotFoundError as error:
        missing = str(error.name).partition(".")[0]
        if missing.endswith(ROS_PACKAGES):
            sys.exit(f"error: {missing} is missing: source a ROS 2 installation, or run make setup")
        extra = "drone" if missing == "djitellopy" else "train"
        sys.exit(f'error: {missing} is missing: in the clone, run pip install ".[{extra}]"')
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
    except ValueError as error:
        from roomsight_core.types.errors import InputError

        if not isinstance(error, InputError):
            raise
        sys.exit(f"error: {error}")
