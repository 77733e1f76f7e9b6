import numpy as np

from instance_detector_ros.teaching import objects
from roomsight_core.datasets.dataset import Sample
from roomsight_core.io.images import write_image
from roomsight_core.types.ground_truth import Annotation, GroundTruth


def test_a_mask_is_made_only_for_a_box_that_becomes_a_view(tmp_path, monkeypatch):
    monkeypatch.setattr(objects, "MAX_VIEWS", 4)
    rows = [Annotation([x, 0, x + 8, 8], name) for x, name in [(0, "a"), (10, "b"), (20, "a")]]
    samples, asked = [], []
    for shade in range(6):
        write_image(path := tmp_path / f"{shade}.png", np.full((20, 30, 3), shade, np.uint8))
        samples.append(Sample(path, 30, 20, GroundTruth.of(rows)))

    def segment(rgb, box):
        asked.append((rgb[0, 0, 0], box[0]))
        mask = np.zeros(rgb.shape[:2], np.uint8)
        mask[:8, int(box[0]) : int(box[2])] = 1
        return mask

    views = objects.object_views(samples, "a", segment)
    assert asked == [(0, 0), (1, 20), (3, 0), (4, 20)]
    assert [(view.mask[0].argmax(), view.others[0].argmax()) for view in views] == [
        (0, 20),
        (20, 0),
    ] * 2
