import fcntl
import os
import platform
from itertools import islice

import numpy as np
import pytest
from hypothesis import settings

from roomsight_core.datasets.writing import write_split
from roomsight_core.io.locks import locked
from roomsight_core.ros.isolation import isolate
from roomsight_core.scene.room import products
from roomsight_core.scene.shots import snapshots

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # Spinning would take the other worker's core.
isolate()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
pytest.register_assert_rewrite("browser", "commands")

# The ROS wheels exist for x86_64 only. There, a missing rclpy is a failure and not a skip.
if platform.machine() != "x86_64" and "ROS_DISTRO" not in os.environ:
    collect_ignore = ["end_to_end/nodes"]


def in_real_time(item):
    return item.path.parent.name == "nodes"


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Those come last, so that their models are trained while the other worker is busy too."""
    items.sort(key=in_real_time)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """No other worker's test runs beside one that is in real time."""
    with open(__file__) as file:
        fcntl.flock(file, fcntl.LOCK_EX if in_real_time(item) else fcntl.LOCK_SH)
        return (yield)


@pytest.fixture(autouse=True, scope="session")
def little_clutter():
    """A training in this process lasts a few steps, and would never get through the usual heap."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("roomsight_core.augment.collage.CLUTTER_PICTURES", 30)
        yield


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Gives a path that all workers share. The first to ask for it makes it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def path_of(name, make):
        (folder := shared / f"made-{name}").mkdir(exist_ok=True)
        with locked(folder, wait=True):
            if not (path := folder / name).exists():
                make(path)
        return path

    return path_of


@pytest.fixture(scope="session")
def rooms(made_once):
    """A rendered dataset."""

    def render(root):
        things, rng = products(), np.random.default_rng(1)
        for split, count in {"train": 100, "val": 16, "test": 24}.items():
            frames = islice(snapshots(rng, things), count)
            write_split(frames, [thing.name for thing in things], root / split)

    return made_once("rooms", render)


@pytest.fixture(scope="session")
def model(rooms, made_once):
    """DUNet, really trained on `rooms`."""
    from commands import run_json

    return made_once(
        "a model: yes", lambda out: run_json("train", "dunet", rooms, "--out", out, "--steps", 500)
    )


@pytest.fixture(scope="session")
def photo(rooms, model):
    """A test picture in which the model finds at least two classes."""
    import roomsight
    from roomsight_core.io.images import read_image

    detector = roomsight.Detector(model)
    pictures = [read_image(path) for path in sorted(rooms.glob("test/*.jpg"))]
    best = max(pictures, key=lambda rgb: detector(rgb).scores.sum())
    assert len(set(detector(best).names)) >= 2
    return best


@pytest.fixture(scope="session")
def sam_weights():
    """`make setup` downloads them: tests never do."""
    from huggingface_hub import try_to_load_from_cache

    from roomsight_core.pretrained.sam_loading import REPOSITORY

    if not isinstance(try_to_load_from_cache(REPOSITORY, "model.safetensors"), str):
        (pytest.fail if "CI" in os.environ else pytest.skip)("run: roomsight download")


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """The `--set` options for a backbone with random weights in a file: tests never download."""
    import timm
    import torch
    from safetensors.torch import save_model

    def options(name):
        torch.manual_seed(0)
        path = tmp_path_factory.mktemp("weights") / "model.safetensors"
        save_model(timm.create_model(name), path)
        return [f"--set=backbone={name}", f"--set=weights={path}"]

    return options


@pytest.fixture(scope="session")
def dgp_model(rooms, backbone, made_once):
    """DGP-Faster's fast preset on a tiny ViT, really trained on `rooms`."""
    from commands import run_json

    options = [*backbone("test_vit"), "--set=long_side=384", "--steps=300"]
    return made_once(
        "dgp", lambda out: run_json("train", "dgp-faster", rooms, "--out", out, *options)
    )


@pytest.fixture(scope="module")
def browser():
    from browser import chromium

    with chromium() as launched:
        yield launched
