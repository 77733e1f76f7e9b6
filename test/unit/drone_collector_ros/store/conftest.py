import pytest

import roomsight
from squares import BOXES, ByColour, write_squares


@pytest.fixture(scope="session")
def videos(tmp_path_factory):
    return [write_squares(tmp_path_factory.mktemp("video") / "a.mp4", seed) for seed in (0, 1)]


@pytest.fixture
def label(videos, tmp_path, monkeypatch):
    """`roomsight.label` into `tmp_path`, with masks from colours and not from SAM."""
    monkeypatch.setattr("drone_collector_ros.labelling.refining.MaskPropagator", ByColour)
    monkeypatch.setattr("drone_collector_ros.labelling.refining.segmenter", lambda *_: object)
    monkeypatch.setattr("roomsight.api.collecting._learner", lambda _: None)

    def run(colour, name, video=0, shift=0, **options):
        return roomsight.label(
            videos[video], tmp_path, box=BOXES[colour] + shift, name=name, **options
        )

    return run
