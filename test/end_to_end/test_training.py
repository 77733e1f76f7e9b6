import json
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from commands import command, refusal, run, run_json
from layouts import MUG, PEN, voc, write
from roomsight.registry import recipe_for
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.sources import read_frames
from roomsight_core.export import deploying
from roomsight_core.io.video import DEFAULT_FPS, write_video
from roomsight_core.training import loop, pipeline
from roomsight_core.training.budget import Budget
from roomsight_core.training.distributed import ProcessGroup
from roomsight_core.training.job import MODEL_FILES, PRIORS_FILE, Job


@pytest.fixture
def photos(tmp_path):
    """A LabelImg folder with no splits."""
    files = {f"{index}.jpg": None for index in range(12)}
    return write(tmp_path / "photos", files | {f"{i}.xml": voc(MUG, PEN) for i in range(12)})


def train(dataset, out, steps, **options):
    job = Job("dunet", "fast", dataset, out, Budget(steps=steps), **options)
    return pipeline.train(job, recipe_for(job))


def test_the_model_learns_rooms_that_it_has_not_seen(model, rooms):
    assert {path.name for path in model.iterdir()} == MODEL_FILES - {PRIORS_FILE}
    assert [path.name for path in model.parent.iterdir()] == [model.name]
    scores = run_json("eval", model, rooms)
    assert (scores["split"], scores["images"]) == ("test", 24)
    assert min(scores["map50"], scores["precision"], scores["recall"]) > 0.7
    assert sorted(scores["classes"]) == sorted(load_dataset(rooms).classes)


def test_a_resumed_training_equals_an_unbroken_one(photos, tmp_path, monkeypatch):
    train(photos, tmp_path / "unbroken", 6)
    show = loop._report

    def interrupted(display, history, progress):
        if history.step == 3:
            raise KeyboardInterrupt
        show(display, history, progress)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(loop, "_report", interrupted)
        train(photos, tmp_path / "resumed", 6)
    with pytest.raises(ValueError, match="other data or settings"):
        train(photos, tmp_path / "resumed", 6, seed=1)
    train(photos, tmp_path / "resumed", 6)
    first, second = (
        load_file(tmp_path / n / "weights.safetensors") for n in ("unbroken", "resumed")
    )
    assert all(torch.equal(first[name], second[name]) for name in first)


def test_a_killed_command_resumes_and_eval_finds_its_validation_images(photos, tmp_path):
    out = tmp_path / "model"
    arguments = ["train", "dunet", photos, "--out", out]
    with subprocess.Popen(command(*arguments), stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "model.checkpoint").exists():
            assert process.poll() is None
            time.sleep(0.1)
        process.kill()
    assert not out.exists()
    done = run(*arguments, "--minutes", 0.2, "--json")
    trained = json.loads(done.stdout)
    assert "Resuming at step" in done.stderr
    assert trained["fit_seconds"] >= 12
    again = run_json("eval", out, photos)
    assert (again["split"], again["images"]) == ("val", trained["images"])
    assert again["map50"] == pytest.approx(trained["map50"])


def test_backgrounds_come_from_folders_videos_and_bags(photos, tmp_path):
    video, bag = tmp_path / "room.mp4", tmp_path / "room.mcap"
    write_video((frame.rgb for frame in read_frames(photos)), video, DEFAULT_FPS)
    run_json("bag", "make", video, "--out", bag)
    card = train(photos, tmp_path / "model", 2, backgrounds=(photos, video, bag)).card
    assert card.recipe["background_images"] == 3 * 11


def test_a_costly_quantisation_falls_back_to_float(model, rooms, tmp_path, monkeypatch, caplog):
    def trained(recipe, *_):
        recipe.network.load_state_dict(load_file(model / "weights.safetensors"))
        checkpoint = tmp_path / "model.checkpoint"
        checkpoint.touch()
        return loop.History()

    caplog.set_level("INFO", "roomsight")
    quantize = deploying.quantize
    monkeypatch.setattr(pipeline, "fit", trained)
    monkeypatch.setattr(
        deploying,
        "quantize",
        lambda a, inputs, *rest: quantize(a, [{"image": inputs[0]["image"] * 0 + 128}], *rest),
    )
    card = train(rooms, tmp_path / "model", 1).card
    assert card.graph == "float"
    assert card.scores["map50"] == card.scores["map50_by_graph"]["float"] > 0.7
    assert "uses the float graph" in caplog.text


def test_a_diverged_training_writes_no_model(photos, tmp_path, monkeypatch):
    def losses(recipe, *_):
        return {"class": next(recipe.network.parameters()).sum() * torch.nan}

    monkeypatch.setattr("dunet_ros.fast_recipe.FastRecipe.losses", losses)
    with pytest.raises(ValueError, match="diverged"):
        train(photos, tmp_path / "model", 100)
    assert not list(tmp_path.glob("model*"))


def test_nothing_at_out_is_lost(model, photos, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    assert "--overwrite" in refusal("train", "dunet", photos, "--out", copy)
    assert "more than a model" in refusal("train", "dunet", photos, "--out", photos, "--overwrite")
    train(photos, copy, 1, overwrite=True)
    assert json.loads((copy / "model.json").read_text())["classes"] == [PEN[0], MUG[0]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["yolo"], "the choices are dunet"),
        (["dunet", "--preset", "huge"], "fast, paper"),
        (["dunet", "--minutes", "0"], "--minutes must be above 0"),
        (["dunet", "--set", "long_side=100"], "--set long_side: "),
        (["dgp-faster"], "dgp-faster needs depth"),
        (["gp-faster", "--set", "hul=false"], "--set hul: "),
        (["gp-faster", "--set", "weights=nowhere.pth"], "nowhere.pth: no such file"),
        (["dunet", "--device", "gpu"], "auto, cpu, cuda"),
        (["dunet", "--background", "nowhere.mp4"], "nowhere.mp4: no such file"),
    ],
)
def test_mistakes_are_named(photos, tmp_path, arguments, cause):
    assert cause in refusal("train", *arguments, photos, "--out", tmp_path / "model")


def test_two_processes_train_one_model_under_torchrun(photos, tmp_path):
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--standalone",
        "--local-addr=127.0.0.1",
    ]
    arguments = [
        "-m",
        "roomsight",
        "train",
        "dunet",
        photos,
        "--out",
        tmp_path / "two",
        "--minutes=0.02",
        "--json",
    ]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(
        [*torchrun, *arguments], capture_output=True, text=True, env=environment, timeout=200
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["steps"] > 1 and "in 2 processes" in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"photos", "two"}


def average_in_a_group(rank, port):
    os.environ.update(
        RANK=str(rank),
        WORLD_SIZE="2",
        MASTER_ADDR="127.0.0.1",
        MASTER_PORT=str(port),
        GLOO_SOCKET_IFNAME="lo",
    )
    group, layer = ProcessGroup(torch.device("cpu")), torch.nn.Linear(2, 1)
    shared = group.synchronized(layer)
    shared(torch.tensor([1.0, 2.0]) * (1 + 2 * rank)).backward()
    assert layer.weight.grad.tolist() == [[2, 4]]
    assert group.main_clock(5.0 + rank) == 5
    assert group.broadcast(b"" if rank else b"checkpoint") == b"checkpoint"
    assert group.all_equal("same") and not group.all_equal(str(rank))
    group.close()


def test_a_process_group_shares_gradients_time_and_checkpoint():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torch.multiprocessing.spawn(average_in_a_group, (port,), 2)
