"""A kind of detector that is no trained graph, as another package would add it."""

from roomsight_core.inference.card import Card
from roomsight_core.types.boxes import mask_box
from roomsight_core.types.detections import Detections


class BrightSpot:
    runtime, graph, takes_depth = "NumPy", "none", False

    def __init__(self, folder, device, threads):
        self.card = Card.read(folder)

    def __call__(self, frame, threshold):
        mask = (frame.rgb[..., 1] > 200).view("u1")
        return (
            Detections(mask_box(mask), [0.9], ["spot"]).above(threshold)
            if mask.any()
            else Detections()
        )
