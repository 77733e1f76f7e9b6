"""SAM 2.1 in torch, cut into four networks whose inputs have fixed shapes."""

from __future__ import annotations

import io
import json
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from transformers import Sam2VideoConfig, Sam2VideoModel

from roomsight_core.pretrained.sam import SIDE
from roomsight_core.pretrained.sam_attention import RotaryAttention
from roomsight_core.types.errors import InputError, cause
from roomsight_core.utils.process import quiet_loggers

MEAN, DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
Tensors = tuple[torch.Tensor, ...]


def sam_networks(config: Path, weights: Path) -> dict[str, nn.Module]:
    try:
        settings = json.loads(config.read_bytes())
        settings["image_size"] = settings["prompt_encoder_config"]["image_size"] = SIDE
        settings["memory_attention_rope_feat_sizes"] = [SIDE // 16] * 2
        # Windows of the model's own 14 and 7 cells would be half padding.
        backbone = settings["vision_config"]["backbone_config"]
        backbone["window_size_per_stage"][2:] = [SIDE // 16, SIDE // 32]
        with (
            quiet_loggers("transformers"),
            redirect_stderr(io.StringIO()),
            torch.random.fork_rng([]),
        ):
            model = Sam2VideoModel.from_pretrained(
                None, config=Sam2VideoConfig(**settings), state_dict=load_file(weights)
            )
    except (ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{config.parent}: not SAM 2: {cause(error)[:200]}") from error
    model.requires_grad_(False)
    return {
        "embed": _Embed(model),
        "from_box": _FromBox(model),
        "from_memory": _FromMemory(model),
        "memorise": _Memorise(model),
    }


class _Embed(nn.Module):
    outputs = ("fine", "middle", "features")

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.encoder, decoder = model.vision_encoder, model.mask_decoder
        self.fine, self.middle = decoder.conv_s0, decoder.conv_s1
        # Traced, the making of these would hide every later shape from the graph's compiler.
        positions = self.encoder.backbone._get_pos_embed((SIDE // 4,) * 2)
        self.register_buffer("positions", positions)
        self.encoder.backbone._get_pos_embed = lambda _: self.positions

    def forward(self, image: torch.Tensor) -> Tensors:
        pixels = image.float()
        pixels = (pixels - pixels.new_tensor(MEAN)) / pixels.new_tensor(DEVIATION)
        fine, middle, features = self.encoder(pixels.permute(0, 3, 1, 2)).fpn_hidden_states
        return self.fine(fine), self.middle(middle), features


class _Decode(nn.Module):
    outputs = ("logits", "qualities", "presence", "new_pointers")
    grid: torch.Tensor

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.prompter, self.decoder = model.prompt_encoder, model.mask_decoder
        self.pointer = model.object_pointer_proj
        self.register_buffer("grid", model.get_image_wide_positional_embeddings())

    def decode(
        self, details: Tensors, features: torch.Tensor, points: torch.Tensor, labels: list[int]
    ) -> Tensors:
        kinds = torch.tensor([[labels]], device=points.device)
        sparse, dense = self.prompter(points[None, None], kinds, None, None)
        masks, qualities, tokens, presence = self.decoder(
            features, self.grid, sparse, dense, True, details
        )
        return masks[0, 0], qualities[0, 0], presence[0, 0], self.pointer(tokens[0, 0])


class _FromBox(_Decode):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.no_memory = model.no_memory_embedding

    def forward(
        self, fine: torch.Tensor, middle: torch.Tensor, features: torch.Tensor, box: torch.Tensor
    ) -> Tensors:
        return self.decode((fine, middle), features + self.no_memory.view(1, -1, 1, 1), box, [2, 3])


class _FromMemory(_Decode):
    positions: torch.Tensor
    memory_positions: torch.Tensor

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.attention, self.ages = (
            model.memory_attention,
            model.memory_temporal_positional_encoding,
        )
        for layer in self.attention.layers:
            layer.self_attn = RotaryAttention(layer.self_attn)
            layer.cross_attn_image = RotaryAttention(layer.cross_attn_image)
        self.times = model.temporal_positional_encoding_projection_layer
        shape = (1, model.hidden_dim, SIDE // 16, SIDE // 16)
        for name, owner in (
            ("positions", model.vision_encoder.neck),
            ("memory_positions", model.memory_encoder),
        ):
            codes = owner.position_encoding(shape, torch.device("cpu"), torch.float32)
            self.register_buffer(name, _tokens(codes))

    def forward(
        self,
        fine: torch.Tensor,
        middle: torch.Tensor,
        features: torch.Tensor,
        memories: torch.Tensor,
        pointers: torch.Tensor,
        ages: torch.Tensor,
    ) -> Tensors:
        """`ages` are 0 for the prompted frame, and count back from 1 for the others."""
        # The last of the model's time codes marks a prompted frame.
        positions = self.memory_positions + self.ages.roll(1, 0)[ages]
        pieces = pointers.view(-1, 1, memories.shape[-1])
        steps = torch.where(ages == 0, ages.max() + 1, ages) / 15
        periods = 10000 ** (2 * (torch.arange(128, device=ages.device) // 2) / 128)
        phases = steps[:, None] / periods
        times = self.times(torch.cat([phases.sin(), phases.cos()], 1))
        times = times[:, None].expand(-1, len(pieces) // len(pointers), -1)
        recalled = self.attention(
            _tokens(features),
            torch.cat([memories.flatten(0, 1), pieces]),
            self.positions,
            torch.cat([positions.flatten(0, 1), times.reshape(pieces.shape)]),
            len(pieces),
        )
        recalled = recalled.reshape(-1, features.shape[1]).T.reshape(features.shape)
        return self.decode((fine, middle), recalled, features.new_zeros(1, 2), [-1])


class _Memorise(nn.Module):
    outputs = ("memory",)

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.encoder, self.config = model.memory_encoder, model.config

    def forward(self, features: torch.Tensor, mask: torch.Tensor) -> Tensors:
        values = mask * self.config.sigmoid_scale_for_mem_enc + self.config.sigmoid_bias_for_mem_enc
        return (_tokens(self.encoder(features, values[None, None])[0]),)


def _tokens(features: torch.Tensor) -> torch.Tensor:
    return features.flatten(2).permute(2, 0, 1)
