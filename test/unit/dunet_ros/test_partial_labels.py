import numpy as np
import torch

from collected import collected
from dunet_ros.fast_recipe import FastRecipe
from roomsight_core.datasets.examples import TrainingData, load_examples
from roomsight_core.datasets.load import load_dataset
from roomsight_core.inference.input_size import InputSize
from roomsight_core.training.pipeline import _closed


def test_no_recipe_teaches_another_captures_surroundings_as_background(tmp_path, monkeypatch):
    collected(tmp_path, "a", "mug", filters="none")
    examples = load_examples(load_dataset(tmp_path).splits["train"], 128)
    for example in _closed(examples[:3], ["mug", "jar"], 0):
        assert (np.abs(example.frame.rgb - np.array([30, 90, 140])).max(2) < 8).mean() < 0.05
        assert example.frame.rgb[45, 32, 0] > 150

    # DUNet's `fast` keeps the surroundings, and leaves the other class's scores alone on them.
    recipe = FastRecipe("dunet", "fast", {})
    recipe.prepare(
        TrainingData(["mug", "jar"], examples, []), InputSize(long_side=128, multiple=64), 0
    )
    predict, outputs = recipe.network.predict, []

    def watched(images):
        outputs.extend(predict(images))
        outputs[1].retain_grad()
        return outputs

    monkeypatch.setattr(recipe.network, "predict", watched)
    recipe.losses(np.random.default_rng(0), torch.device("cpu"))["class"].backward()
    mug, jar = (outputs[1].grad == 0).float().mean((0, 2))
    assert mug < 0.1 and 0.2 < jar < 0.8
