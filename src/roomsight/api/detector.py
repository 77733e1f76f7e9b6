"""`Detector`: a model of any kind, as a function of a picture."""

from __future__ import annotations

from roomsight.api.calls import StrPath, as_path
from roomsight.registry import loader_for
from roomsight_core.inference.detector import BaseDetector


class Detector(BaseDetector):
    """`Detector(model)(rgb)` gives `Detections`, best first.

    `threshold` replaces the model's own score threshold, and may be changed between calls.
    `device` is `auto`, `cpu` or `cuda`. `threads` sets the CPU threads; 0 chooses by timing.
    Calls from several threads take turns.
    """

    def __init__(
        self,
        model: StrPath,
        *,
        threshold: float | None = None,
        device: str = "auto",
        threads: int = 0,
    ) -> None:
        super().__init__(as_path(model), loader_for, threshold, device, threads)

    def __repr__(self) -> str:
        return (
            f"<Detector: {self.card.kind} for {', '.join(self.card.classes)}; "
            f"threshold {self.threshold:.2f}; {self.model.runtime}, {self.model.graph}>"
        )
