"""The commands. Each only passes its options to the Python API, which loads on first use."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import roomsight
from roomsight.cli import collecting, datasets
from roomsight.cli.options import (
    Background,
    Browser,
    Classes,
    Dataset,
    Device,
    Json,
    Model,
    Overwrite,
    Room,
    SamFolder,
    Seed,
    Split,
    Topic,
)
from roomsight.cli.terminal import show

app = typer.Typer(
    help="Train a detector for your own objects, and run it on a ROS 2 topic.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
bag_app = typer.Typer(help="Make a ROS 2 bag.", no_args_is_help=True)
app.add_typer(collecting.app)
app.add_typer(datasets.app, name="dataset")
app.add_typer(bag_app, name="bag")


@app.command()
def demo(
    out: Annotated[Path, Option(help="Where everything goes.")] = Path("out/demo"),
    minutes: Annotated[
        float | None, Option(help="Train DUNet for this long, in place of teaching.")
    ] = None,
    objects: Annotated[int, Option(min=1, max=4, help="How many to capture.")] = 3,
    pattern: Annotated[str, Option(help="What to fly at each.")] = "orbit",
    as_json: Json = False,
) -> None:
    """Fly the simulator round three objects, teach them, and find and map them in another room."""
    from roomsight.api.demonstration import MAP, REPORT

    show(roomsight.demo(out=out, minutes=minutes, objects=objects, pattern=pattern), as_json)
    pages = (
        f"{(out / REPORT).resolve()}, and the map at {(out / MAP).with_suffix('.html').resolve()}"
    )
    print(f"The report is at {pages}", file=sys.stderr if as_json else None)


@app.command("app")
def serve(
    dataset: Annotated[Path, Argument(help="A dataset's folder, or a new one.")] = Path("objects"),
    model: Annotated[
        Path | None, Option(help="The model to teach; DATASET-model by default.")
    ] = None,
    object_map: Annotated[
        Path | None, Option("--map", help="The map to show; DATASET-map.json by default.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 is any free one.")] = 0,
    browser: Browser = True,
    device: Device = "auto",
) -> None:
    """Label, review, teach, try and correct, in the browser. Ctrl-C ends it."""
    roomsight.serve(dataset, model=model, map=object_map, port=port, browser=browser, device=device)


@app.command()
def teach(
    dataset: Dataset,
    out: Annotated[Path, Option(help="The model folder to write, or a taught model to update.")],
    room: Room = None,
    background: Background = None,
    topic: Topic = None,
    classes: Classes = None,
    sam: SamFolder = None,
    seed: Seed = 0,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Make a detector of particular objects in seconds, from one photo of each or many."""
    result = roomsight.teach(
        dataset,
        out,
        room=room,
        background=background,
        topic=topic,
        classes=classes,
        sam=sam,
        seed=seed,
        device=device,
    )
    show(result, as_json)


@app.command()
def train(
    detector: Annotated[str, Argument(help="dunet, gp-faster or dgp-faster.")],
    dataset: Dataset,
    out: Annotated[Path, Option(help="The model folder to write.")],
    preset: Annotated[
        str, Option(help="fast; or the papers' own: paper, vgg16, resnet101.")
    ] = "fast",
    minutes: Annotated[
        float | None, Option(help="How long to fit; by default, for the steps that the data needs.")
    ] = None,
    steps: Annotated[int | None, Option(help="How many steps to fit.")] = None,
    room: Room = None,
    background: Background = None,
    topic: Topic = None,
    classes: Classes = None,
    settings: Annotated[
        list[str] | None, Option("--set", help="NAME=VALUE, to change the preset. May be repeated.")
    ] = None,
    upright: Annotated[
        bool, Option("--upright", help="Never mirror or turn pictures: for arrows, 6 and 9.")
    ] = False,
    seed: Seed = 0,
    device: Device = "auto",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train, export and score a model. Repeat the command to resume after a kill."""
    result = roomsight.train(
        detector,
        dataset,
        out,
        preset=preset,
        minutes=minutes,
        steps=steps,
        room=room,
        background=background,
        topic=topic,
        classes=classes,
        set=settings,
        upright=upright,
        seed=seed,
        device=device,
        overwrite=overwrite,
    )
    show(result, as_json)


@app.command("eval")
def evaluate(
    model: Model,
    dataset: Annotated[Path | None, Argument(help="A folder of COCO, VOC or YOLO data.")] = None,
    split: Split = None,
    empty: Annotated[
        list[Path] | None,
        Option(help="Footage with none of the objects, to count false detections in."),
    ] = None,
    topic: Topic = None,
    depth: Annotated[
        bool, Option(help="Give the model the dataset's depth, if it takes any.")
    ] = True,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Score a model's deployed graph."""
    show(
        roomsight.evaluate(
            model, dataset, split, empty=empty, topic=topic, depth=depth, device=device
        ),
        as_json,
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
    result = roomsight.detect(
        model, source, out=out, threshold=threshold, topic=topic, device=device, overwrite=overwrite
    )
    show(result, as_json)


@app.command("map")
def make_map(
    model: Model,
    bags: Annotated[list[Path], Argument(help="Bags with a camera and tf, oldest first.")],
    out: Annotated[Path, Option(help="The map's .json file, to write or to update.")],
    frame: Annotated[str, Option(help="The tf frame of the map.")] = "map",
    odom_frame: Annotated[str, Option(help="The frame whose jumps are loop closures.")] = "odom",
    interval: Annotated[float, Option(help="Seconds between the frames looked at.")] = 0.2,
    depth: Annotated[bool, Option(help="Use the bag's depth, or else triangulate.")] = True,
    topic: Topic = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Find where each object is, and draw them from above."""
    result = roomsight.make_map(
        model,
        bags,
        out,
        frame=frame,
        odom_frame=odom_frame,
        interval=interval,
        depth=depth,
        topic=topic,
        device=device,
    )
    show(result, as_json)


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
    result = roomsight.make_bag(
        source, out, split=split, classes=classes, fps=fps, compressed=compressed
    )
    show(result, as_json)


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
    result = roomsight.replay(
        models if len(models) > 1 else models[0],
        bag,
        fps=fps,
        loop=loop,
        expect=expect,
        report=report,
        topic=topic,
    )
    show(result, as_json)
