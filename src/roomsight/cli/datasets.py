"""`roomsight dataset`."""

from typing import Annotated

import typer
from typer import Argument

import roomsight
from roomsight.cli.options import Classes, Dataset, Json
from roomsight.cli.terminal import show

app = typer.Typer(help="Look at a dataset, or edit a collected one.", no_args_is_help=True)
Which = Annotated[str, Argument(help="An object's name, or a capture's.")]


@app.command()
def info(dataset: Dataset, classes: Classes = None, as_json: Json = False) -> None:
    """Count images and boxes, and name every problem."""
    show(roomsight.dataset_info(dataset, classes=classes), as_json)


@app.command()
def rename(dataset: Dataset, old: Which, new: str, as_json: Json = False) -> None:
    """Rename an object, or a capture's labels. To another object's name, it merges them."""
    show(roomsight.dataset_rename(dataset, old, new), as_json)


@app.command()
def remove(dataset: Dataset, which: Which, as_json: Json = False) -> None:
    """Remove an object or a capture. Its pictures go to the dataset's trash."""
    show(roomsight.dataset_remove(dataset, which), as_json)


@app.command()
def undo(dataset: Dataset, as_json: Json = False) -> None:
    """Undo the last edit, from here or from the app."""
    show(roomsight.dataset_undo(dataset), as_json)
