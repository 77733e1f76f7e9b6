import pytest
from hypothesis import given
from hypothesis import strategies as st

from layouts import MUG, write
from roomsight_core.datasets.dataset import Sample
from roomsight_core.datasets.holdout import hold_out
from roomsight_core.types.ground_truth import GroundTruth


def pictures(*names):
    return dict.fromkeys(names)


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    names = [f"{index}.png" for index in range(300)]
    return [write(tmp_path_factory.getbasetemp(), {name: None}) / name for name in names]


def samples_of(paths, classes=1):
    return [
        Sample(path, 80, 40, GroundTruth([MUG[1]], [str(index * classes // len(paths))]))
        for index, path in enumerate(paths)
    ]


def nearest(samples, train, held):
    return min(abs(samples.index(a) - samples.index(b)) for a in held for b in train)


@given(count=st.integers(10, 150), classes=st.integers(1, 2))
def test_hold_out_leaves_a_gap_and_every_class(stills, count, classes):
    samples = samples_of(stills[:count], classes)
    train, held = hold_out(samples)
    assert nearest(samples, train, held) > 1
    assert 0.08 * count <= len(held) <= 0.22 * count
    assert len(train) >= 0.6 * count
    assert len({sample.truth.names[0] for sample in train}) == classes


def test_hold_out_widens_the_gap_for_video(stills):
    samples = samples_of([stills[index // 100] for index in range(400)])
    samples = [Sample(s.image.parent / f"v{i}.png", 80, 40, s.truth) for i, s in enumerate(samples)]
    for index, sample in enumerate(samples):
        sample.image.symlink_to(stills[index // 100])
    assert nearest(samples, *hold_out(samples)) > 30


def test_hold_out_keeps_augmented_copies_together(tmp_path):
    names = [f"p{photo}_jpg.rf.{copy}.png" for photo in range(20) for copy in "abc"]
    write(tmp_path, pictures(*names))
    train, held = hold_out(samples_of([tmp_path / name for name in names]))
    photos = [{sample.image.name.split("_")[0] for sample in part} for part in (train, held)]
    assert photos[1] and not photos[0] & photos[1]
