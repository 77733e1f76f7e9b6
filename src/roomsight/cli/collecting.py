"""The commands that make a dataset."""

import signal
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import roomsight
from roomsight.cli.options import Browser, Device, Json, SamFolder, Topic
from roomsight.cli.terminal import show

app = typer.Typer()

Out = Annotated[Path, Option(help="The dataset's folder: a new one, or one to add to.")]
Interval = Annotated[float, Option(help="The minimum time between samples, in seconds.")]
Filters = Annotated[
    str | None,
    Option(
        help="Rates, such as flip=0,rotation=2, or the only ones to use, such as shadow,none. "
        "The filters: brightness, contrast, rotation, flip, shadow, background, colour, none."
    ),
]


@app.command()
def collect(
    out: Out,
    sim: Annotated[bool, Option("--sim", help="Fly the simulator, not a Tello.")] = False,
    topic: Annotated[
        str | None, Option(help="Capture from this image topic, with no drone.")
    ] = None,
    depth: Annotated[
        str | None, Option(help="With --topic: its aligned depth topic, if not found.")
    ] = None,
    interval: Interval = 0.5,
    filters: Filters = None,
    faults: Annotated[str, Option(help="With --sim: such as video_delay=0.5,loss=0.03.")] = "",
    port: Annotated[int, Option(min=0, max=65535, help="The console's; 0 is any free one.")] = 0,
    browser: Browser = True,
    network: Annotated[
        bool, Option("--network", help="Let ROS nodes on other machines fly the drone.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Capture samples in the console, with a Tello or any camera topic. Ctrl-C lands and ends."""
    # A shell ignores SIGINT in a background job, but a flight must always be stoppable.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    result = roomsight.collect(
        out,
        sim=sim,
        topic=topic,
        depth=depth,
        interval=interval,
        filters=filters,
        faults=faults,
        port=port,
        browser=browser,
        network=network,
    )
    show(result, as_json)


@app.command()
def label(
    source: Annotated[Path, Argument(help="A video, a bag, a photo or a folder of them.")],
    out: Out,
    box: Annotated[
        list[str] | None,
        Option(help="X,Y,W,H on the upright first frame. May be repeated; without it, draw."),
    ] = None,
    name: Annotated[
        list[str] | None, Option(help="The object's name: one for all boxes, or one each.")
    ] = None,
    every: Annotated[int | None, Option(min=1, help="Sample every Nth frame, not by time.")] = None,
    interval: Interval = 0.5,
    first: Annotated[int, Option(min=0, help="The frame that the box is on, from 0.")] = 0,
    last: Annotated[int | None, Option(min=0, help="The last frame to take.")] = None,
    filters: Filters = None,
    topic: Topic = None,
    browser: Browser = True,
    refine: Annotated[bool, Option(help="Make the labels now, or leave that to refine.")] = True,
    sam: SamFolder = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Make a dataset from one box on one frame or photo. Repeat it to resume after a kill."""
    result = roomsight.label(
        source,
        out,
        box=box,
        name=name,
        every=every,
        interval=interval,
        first=first,
        last=last,
        filters=filters,
        topic=topic,
        browser=browser,
        refine=refine,
        sam=sam,
        device=device,
    )
    show(result, as_json)


@app.command("refine")
def refine_dataset(
    dataset: Annotated[Path, Argument(help="A folder that collect or label made.")],
    sam: SamFolder = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Give captured frames tight labels and their filters. Repeat it to resume after a kill."""
    show(roomsight.refine(dataset, sam=sam, device=device), as_json)


@app.command()
def download() -> None:
    """Fetch the pretrained models now, so that labelling and teaching work with no internet."""
    print(f"The models are ready. SAM 2.1 is in {roomsight.download()}")
