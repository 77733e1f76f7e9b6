"""`serve`: the browser app."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from drone_collector_ros.store.collection import create
from roomsight.api.calls import StrPath, as_path, library_call
from roomsight.api.collecting import LabelResult
from roomsight.app.actions import Actions
from roomsight.app.server import App
from roomsight.app.state import Chosen, Desk
from roomsight.app.workspace import Workspace
from roomsight_core.datasets.folder import list_files
from roomsight_core.inference.runtimes import check_device
from roomsight_core.io.atomic import claimed
from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import logger

CLOSED_SECONDS = 3.0  # with no tab open: longer than a reload takes


@contextmanager
def _running(
    workspace: Workspace, port: int, label_options: dict[str, Any] | None = None, name: str = ""
) -> Iterator[tuple[App, Actions]]:
    root, desk, level = workspace.root, Desk(workspace.root), logger.level
    check_device(workspace.device)
    if label_options is not None or not (root.is_dir() and list_files(root)):
        create(root)
    with ExitStack() as stack:
        try:
            stack.enter_context(claimed(desk.file))
        except InputError as error:
            raise InputError(
                f"{root}: another app has it open, or {desk.folder} cannot be written"
            ) from error
        logger.debug(workspace.catalogue)  # Reading it now finds a wrong folder at once.
        actions = Actions(workspace, desk, label_options, name)
        logger.addHandler(actions.jobs)
        stack.callback(logger.removeHandler, actions.jobs)
        logger.setLevel(logging.DEBUG)  # at which progress is logged
        stack.callback(logger.setLevel, level)
        yield stack.enter_context(closing(App(actions, port))), actions


@library_call
def serve(
    dataset: StrPath = "objects",
    *,
    model: StrPath | None = None,
    map: StrPath | None = None,
    port: Annotated[int, Field(ge=0, le=65535)] = 0,
    browser: bool = True,
    device: str = "auto",
) -> None:
    """Run the app on loopback until Ctrl-C, or a notebook's interrupt.

    It teaches `model` and shows `map`, which are beside the dataset unless they are given.
    """
    paths = (as_path(each) if each else None for each in (model, map))
    with (
        _running(Workspace(as_path(dataset), next(paths), next(paths), device), port) as (
            app,
            actions,
        ),
        suppress(KeyboardInterrupt),
    ):
        app.announce(browser)
        actions.finished.wait()


def label_in_browser(
    root: Path, chosen: Chosen, name: str, options: dict[str, Any], browser: bool, device: str
) -> LabelResult:
    """Once there are labels, it ends when the user says so, closes the tab, or presses Ctrl-C."""
    with _running(Workspace(root, None, None, device), 0, options, name) as (app, actions):
        actions.shots.clip("label", chosen)
        draft = actions.desk.state.sources.get("label")
        if not (draft and (draft.path, draft.topic) == (chosen.path, chosen.topic)):
            actions.desk.choose("label", chosen)
        app.announce(browser)
        seen = time.monotonic()
        try:
            while not actions.finished.wait(0.2) and time.monotonic() - seen < CLOSED_SECONDS:
                seen = time.monotonic() if app.tabs or not actions.labelled else seen
        except KeyboardInterrupt:
            if not actions.labelled:
                raise
    if not actions.labelled:
        raise InputError("nothing was labelled")
    return actions.labelled
