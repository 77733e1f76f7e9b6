"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Model = Annotated[Path, Argument(help="A model's folder.")]
Dataset = Annotated[Path, Argument(help="A folder of COCO, VOC or YOLO data.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Split = Annotated[str | None, Option(help="train, val or test; by default the last there is.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
Topic = Annotated[str | None, Option(help="The image topic, in a bag with several cameras.")]
Classes = Annotated[
    str | None,
    Option(help="Choose and merge classes: chair,seat=stool+bench; a YAML file; sun2012; nyuv2."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is at --out.")]


SamFolder = Annotated[
    Path | None, Option("--sam", help="A folder with SAM 2's files, in place of the hub's.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]
Room = Annotated[
    list[Path] | None,
    Option(help="Photos, a video or a bag of the rooms, with or without the objects. Repeatable."),
]


Background = Annotated[
    list[Path] | None,
    Option(help="Photos, a video or a bag of the rooms without the objects. Repeatable."),
]


Browser = Annotated[bool, Option(help="Open the page in a browser, if there is a screen.")]
