from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import pytest
import torch
from transformers import Sam2VideoConfig
from transformers.models.sam2_video.modeling_sam2_video import Sam2VideoMemoryAttention

from roomsight_core.export.graphs import Eager
from roomsight_core.pretrained.sam import Sam
from roomsight_core.pretrained.sam_attention import RotaryAttention
from roomsight_core.pretrained.sam_loading import load_sam, sam_files
from roomsight_core.pretrained.sam_networks import sam_networks
from roomsight_core.scene.room import products
from roomsight_core.scene.shots import snapshots


@torch.no_grad()
def test_the_rewritten_attention_gives_what_the_models_own_does():
    torch.manual_seed(0)
    original = Sam2VideoMemoryAttention(Sam2VideoConfig(memory_attention_rope_feat_sizes=[4, 4]))
    rewritten = deepcopy(original.eval())
    for layer in rewritten.layers:
        layer.self_attn = RotaryAttention(layer.self_attn)
        layer.cross_attn_image = RotaryAttention(layer.cross_attn_image)
    inputs = [5 * torch.randn(shape) for shape in [(16, 1, 256), (3 * 16 + 4, 1, 64)] * 2]
    torch.testing.assert_close(rewritten(*inputs, 4), original(*inputs, 4), atol=1e-4, rtol=0)


def test_the_graphs_give_the_masks_that_torch_does(sam_weights):
    frame = next(
        each for each in snapshots(np.random.default_rng(0), products()) if each.truth.names
    )
    box = frame.truth.boxes[
        np.prod(frame.truth.boxes[:, 2:] - frame.truth.boxes[:, :2], 1).argmax()
    ]
    window = (box + np.repeat([-30, 30], 2)).clip(0, frame.size * 2).astype(int)

    def masks(sam):
        view = sam.embed(frame.rgb, window)
        drawn = max(sam.from_box(view, box), key=lambda each: each.quality)
        memory = sam.encode_memory(view, drawn.logits > 0, drawn)
        recalled = max(sam.from_memory(view, [memory]), key=lambda each: each.quality)
        return drawn.logits > 0, recalled.logits > 0

    graphs = masks(sam := load_sam(None, "cpu"))
    with ThreadPoolExecutor(4) as pool:  # As the app calls it.
        for again in pool.map(masks, [sam] * 4):
            np.testing.assert_array_equal(again, graphs)
    eager = Sam({name: Eager(each) for name, each in sam_networks(*sam_files()).items()})
    for ours, theirs in zip(graphs, masks(eager), strict=True):
        assert (ours & theirs).sum() / (ours | theirs).sum() == pytest.approx(1, abs=0.05)
