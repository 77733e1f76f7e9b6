"""What the pages can ask for. Each public method is one request."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import numpy as np

import roomsight
from drone_collector_ros.store.review import NOT_REFINED
from roomsight.api.collecting import LabelResult
from roomsight.app import views
from roomsight.app.jobs import Jobs
from roomsight.app.shots import Shot, Shots
from roomsight.app.state import Box, Chosen, Desk, Slot
from roomsight.app.workspace import Workspace
from roomsight_core.inference.card import CARD_FILE
from roomsight_core.io.atomic import scratch
from roomsight_core.io.bags.storage import is_bag
from roomsight_core.io.images import read_image, write_image
from roomsight_core.types.boxes import to_xywh
from roomsight_core.types.errors import InputError

ModelKind = Literal["teach", "train"]


class Actions:
    """`label_options` are the `label` command's, if that opened the app."""

    def __init__(
        self, workspace: Workspace, desk: Desk, label_options: dict[str, Any] | None, name: str
    ) -> None:
        self.workspace, self.desk, self.jobs, self.shots = workspace, desk, Jobs(desk), Shots()
        self._root, self._device = workspace.root, workspace.device
        self._label_options, self._name = label_options, name
        self.labelled: LabelResult | None = None
        self.finished = threading.Event()

    def overview(self) -> dict[str, Any]:
        catalogue, workspace = self.workspace.catalogue, self.workspace
        return {
            "dataset": self._root.resolve().name,
            "objects": views.objects(catalogue),
            "editable": catalogue.editable,
            "undo": catalogue.last_edit,
            "waiting": sum(each.split == NOT_REFINED for each in catalogue.frames),
            "models": [
                kind for kind, path in workspace.models.items() if (path / CARD_FILE).exists()
            ],
            "map": workspace.map.exists(),
            "draft": "label" in self.desk.state.sources,
            "command": self._label_options is not None,
            "name": self._name,
        }

    def frames(
        self, name: str = "", capture: str = "", dropped: bool = True, page: int = 0
    ) -> dict[str, Any]:
        return views.frames(self.workspace.catalogue, name, capture, dropped, page)

    def outlines(self, file: str) -> list[Any]:
        return views.frame_outlines(self.workspace.frame(file))

    def rename(self, old: str, new: str) -> str:
        return roomsight.dataset_rename(self._root, old, new).done

    def remove(self, which: str) -> str:
        return roomsight.dataset_remove(self._root, which).done

    def remove_frames(self, files: list[str], name: str | None = None) -> str:
        return roomsight.dataset_remove_frames(self._root, files, name).done

    def relabel(self, file: str, labels: list[tuple[str, Box]]) -> str:
        return roomsight.dataset_relabel(self._root, file, labels, device=self._device).done

    def undo(self) -> str:
        return roomsight.dataset_undo(self._root).done

    def choose(self, slot: Slot, batch: str = "", topic: str = "") -> None:
        """The files that were uploaded as `batch`, or else a live topic."""
        chosen = Chosen(name=topic, topic=topic or None)
        if batch:
            files = sorted(self.desk.uploads(batch).iterdir())
            chosen.path, chosen.name = (
                (str(files[0]), files[0].name)
                if len(files) == 1
                else (str(files[0].parent), f"{len(files)} files")
            )
        try:
            self.shots.take(self.shots.clip(slot, chosen), 0, rough=True)
        except InputError as error:
            self.desk.discard(chosen)
            raise InputError(str(error).replace(chosen.path or "\0", chosen.name)) from error
        self.desk.choose(slot, chosen)

    def _source(self, slot: Slot) -> Chosen:
        if not (chosen := self.desk.state.sources.get(slot)):
            raise InputError("choose a video, photos or a bag first")
        return chosen

    def source(self, slot: Slot) -> dict[str, Any] | None:
        if not (chosen := self.desk.state.sources.get(slot)):
            return None
        seconds = self.shots.clip(slot, chosen).seconds
        return chosen.model_dump(exclude={"path"}) | {
            "seconds": seconds,
            "bag": bool(chosen.path and is_bag(Path(chosen.path))),
        }

    def forget(self, slot: Slot) -> None:
        self.desk.choose(slot, None)

    def look(self, slot: Slot, index: int, rough: bool = False) -> dict[str, Any]:
        return self.shots.take(self.shots.clip(slot, self._source(slot)), index, rough)

    def draft(self, index: int, boxes: list[tuple[str, Box]]) -> None:
        chosen = self._source("label")
        chosen.index, chosen.boxes = index, boxes
        self.desk.save()

    def mask(self, box: Box, shot: int = 0, file: str = "") -> list[Any]:
        """In a frame that was looked at, or in one of the dataset's."""
        frame = self.workspace.frame(file) if file else None
        seen = Shot(read_image(self._root / frame.file), frame.size) if frame else self.shots[shot]
        mask = roomsight.segment(seen.rgb, [each * seen.scale for each in box], device=self._device)
        return views.outlines(mask, seen.size)

    def detect(self, shot: int, model: ModelKind) -> list[dict[str, Any]]:
        seen = self.shots[shot]
        found = self.workspace.detector(model)(seen.rgb)
        return found.with_boxes(found.boxes / seen.scale).to_json()

    def reject(self, shot: int, name: str, box: Box) -> str:
        seen = self.shots[shot]
        roomsight.reject(
            self._root,
            seen.rgb,
            roomsight.Detections(np.multiply(box, seen.scale), np.ones(1), [name]),
        )
        return f"That is not {name}. Teach again to see the change."

    def add(self, shot: int, name: str, box: Box) -> str:
        seen = self.shots[shot]
        with scratch(self.desk.folder) as folder:
            write_image(photo := folder / "photo.png", seen.rgb)
            drawn = to_xywh(np.array([box]) * seen.scale)[0]
            result = roomsight.label(
                photo, self._root, box=drawn, name=name, filters="none", device=self._device
            )
        if not result.kept:
            raise InputError("no object fits that box: draw it more tightly")
        return f"Added a view of {name}. Teach again to see the change."

    def start(self, kind: Literal["label", "refine", "teach", "train", "map"]) -> None:
        root, models, device = self._root, self.workspace.models, self._device
        work: dict[str, Callable[[], object]] = {
            "label": self._label,
            "refine": lambda: roomsight.refine(root, device=device),
            "teach": lambda: roomsight.teach(root, models["teach"], device=device),
            "train": lambda: roomsight.train(
                "dunet", root, models["train"], device=device, overwrite=True
            ),
            "map": lambda: roomsight.make_map(
                models["teach"],
                self._source("try").path or "",
                self.workspace.map,
                topic=self._source("try").topic,
                device=device,
            ),
        }
        self.jobs.start(kind, work[kind])

    def _label(self) -> LabelResult:
        chosen = self._source("label")
        if not chosen.boxes:
            raise InputError("draw a box first")
        names, boxes = zip(*chosen.boxes, strict=True)
        options: dict[str, Any] = {
            "first": chosen.index,
            "topic": chosen.topic,
            "device": self._device,
        } | (self._label_options or {})
        self.labelled = roomsight.label(
            chosen.path or "",
            self._root,
            box=to_xywh(np.array(boxes)).tolist(),
            name=names,
            **options,
        )
        if self.desk.state.sources.get("label") is chosen:
            self.desk.choose("label", None)
        return self.labelled

    def collect(self, sim: bool = False, topic: str = "") -> None:
        def work() -> object:
            roomsight.collect(self._root, sim=sim, topic=topic or None, browser=False)
            return roomsight.refine(self._root, device=self._device)

        self.jobs.start("collect", work)

    def dismiss(self) -> None:
        self.jobs.dismiss()

    def finish(self) -> None:
        self.finished.set()
