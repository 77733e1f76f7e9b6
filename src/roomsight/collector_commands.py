"""The commands that make a dataset."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from roomsight import printing
from roomsight.options import Device, Json, Topic

app = typer.Typer()

Out = Annotated[Path, Option(help="The dataset's folder: a new one, or one to add to.")]
Interval = Annotated[float, Option(help="The least seconds between samples.")]
Filters = Annotated[
    str | None,
    Option(
        help="Rates, such as flip=0,rotation=2, or the only ones to use, such as shadow,none. "
        "The filters: brightness, contrast, rotation, flip, shadow, background, colour, none."
    ),
]
Browser = Annotated[bool, Option(help="Open the console in a browser, if there is a screen.")]
SamFolder = Annotated[
    Path | None, Option("--sam", help="A folder with SAM 2's files, in place of the hub's.")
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
    from drone_collector_ros import node
    from roomsight_core.types.errors import InputError

    if (sim and topic) or (faults and not sim) or (depth and not topic):
        raise InputError("choose --sim (with any --faults) or --topic (with any --depth)")
    settings = {
        "dataset": str(out),
        "source": "sim" if sim else "topic" if topic else "tello",
        "interval": interval,
        "filters": filters or "",
        "faults": faults,
        "console_port": port,
        "browser": browser,
    }
    topics = {"image": topic, "depth": depth}
    remaps = [word for name, to in topics.items() if to for word in ("-r", f"{name}:={to}")]
    saved = node.collect(settings, ["--ros-args", *remaps], network or bool(topic))
    printing.show({"dataset": str(out), "saved": saved}, as_json, printing.collected)


@app.command()
def label(
    source: Annotated[Path, Argument(help="A video or a bag.")],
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
    """Make a dataset from one box on a video's first frame. Repeat it to resume after a kill."""
    pass
    from drone_collector_ros.labelling.refining import segmenter
    from drone_collector_ros.session import recording as recordings
    from drone_collector_ros.store.filter_rates import parse_rates

    recording = recordings.Recording(
        source, topic, first, last, every, interval, parse_rates(filters)
    )
    if box:
        drawn = recordings.parse_boxes(box, name or [])
    else:
        from drone_collector_ros.console.box_prompt import ask_for_boxes

        drawn = ask_for_boxes(recording.frames()[1], out, recording.rates, browser)
    result = recordings.label(recording, drawn, out, segmenter(sam, device) if refine else None)
    printing.show(result, as_json, printing.labelled)


@app.command("refine")
def refine_dataset(
    dataset: Annotated[Path, Argument(help="A folder that collect or label made.")],
    sam: SamFolder = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Give captured frames tight labels and their filters. Repeat it to resume after a kill."""
    from drone_collector_ros.labelling.refining import refine, segmenter

    printing.show(refine(dataset, segmenter(sam, device)), as_json, printing.labelled)


@app.command()
def download() -> None:
    """Fetch the segmentation model now, so that labelling works with no internet."""
    from drone_collector_ros.labelling.refining import sam_files

    print(f"SAM 2.1 is in {sam_files()[0].parent}")
