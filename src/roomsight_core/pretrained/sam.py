"""SAM 2.1 on a small crop, with a memory that its caller keeps.

The model is made for whole frames at 1024 px. One object needs far less: a crop a few times its
size, at a fraction of the pixels.
"""

from __future__ import annotations

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers import Sam2VideoConfig, Sam2VideoModel

from roomsight_core.io.images import resized
from roomsight_core.pretrained.device import has_bf16, training_device
from roomsight_core.types.errors import InputError, cause
from roomsight_core.utils.process import quiet_loggers

SIDE = 320  # with less, masks of real objects leak into what touches them
MEAN, DEVIATION = torch.tensor([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]])


@dataclass(frozen=True)
class ImageEmbedding:
    """The encoded part of a frame."""

    window: np.ndarray
    """x1, y1, x2, y2, in whole pixels of the frame."""
    details: list[torch.Tensor]
    features: torch.Tensor
    positions: torch.Tensor


@dataclass(frozen=True)
class MaskPrediction:
    logits: np.ndarray
    """Of the mask, at a quarter of the view's side."""
    quality: float
    """The IoU that the model expects of it."""
    presence: float
    """A logit: above 0, the object is in view."""
    pointer: torch.Tensor


@dataclass(frozen=True)
class Memory:
    features: torch.Tensor
    positions: torch.Tensor
    pointer: torch.Tensor


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    with quiet_loggers("transformers"), redirect_stderr(io.StringIO()), torch.random.fork_rng([]):
        yield


class Sam:
    def __init__(self, config: Path, weights: Path, device: str = "auto") -> None:
        self._device = training_device(device)
        self._type = torch.bfloat16 if has_bf16(self._device) else torch.float32
        try:
            settings = json.loads(config.read_bytes())
            settings["image_size"] = settings["prompt_encoder_config"]["image_size"] = SIDE
            settings["memory_attention_rope_feat_sizes"] = [SIDE // 16] * 2
            # Windows of the model's own 14 and 7 cells would be half padding.
            backbone = settings["vision_config"]["backbone_config"]
            backbone["window_size_per_stage"][2:] = [SIDE // 16, SIDE // 32]
            with _quiet_transformers():
                self._model = Sam2VideoModel.from_pretrained(
                    None,
                    config=Sam2VideoConfig(**settings),
                    state_dict=load_file(weights),
                    dtype=self._type,
                ).to(self._device)
        except (ValueError, KeyError, RuntimeError, SafetensorError) as error:
            raise InputError(f"{config.parent}: not SAM 2: {cause(error)[:200]}") from error
        self._grid = self._model.get_image_wide_positional_embeddings()

    def _tensor(self, values: object) -> torch.Tensor:
        return torch.as_tensor(values).to(self._device, self._type)

    @torch.inference_mode()
    def embed(self, rgb: np.ndarray, window: np.ndarray) -> ImageEmbedding:
        x1, y1, x2, y2 = window
        crop = torch.tensor(resized(rgb[y1:y2, x1:x2], SIDE, SIDE))
        pixels = self._tensor((crop - MEAN) / DEVIATION).permute(2, 0, 1)[None]
        encoded = self._model.vision_encoder(pixels)
        fine, middle, features = encoded.fpn_hidden_states
        decoder = self._model.mask_decoder
        details = [decoder.conv_s0(fine), decoder.conv_s1(middle)]
        return ImageEmbedding(window, details, features, encoded.fpn_position_encoding[-1])

    @torch.inference_mode()
    def predict(
        self, view: ImageEmbedding, box: np.ndarray | None, memories: Sequence[Memory] = ()
    ) -> list[MaskPrediction]:
        """From a box in the frame's pixels, or from memories: the drawn one, then the newest."""
        model = self._model
        if box is None:
            points, labels = np.zeros((1, 2)), [-1]
        else:
            low, high = view.window.reshape(2, 2)
            points, labels = (box.reshape(2, 2) - low) / (high - low) * SIDE, [2, 3]
        sparse, dense = model.prompt_encoder(
            input_points=self._tensor(points)[None, None],
            input_labels=torch.tensor([[labels]], device=self._device),
            input_boxes=None,
            input_masks=None,
        )
        masks, qualities, tokens, presence = model.mask_decoder(
            image_embeddings=self._recalled(view, memories),
            image_positional_embeddings=self._grid,
            sparse_prompt_embeddings=sparse,
            dense_prompt_embeddings=dense,
            multimask_output=True,
            high_resolution_features=view.details,
        )
        pointers = model.object_pointer_proj(tokens[0, 0])
        return [
            MaskPrediction(mask.float().cpu().numpy(), quality.item(), presence.item(), pointer)
            for mask, quality, pointer in zip(masks[0, 0], qualities[0, 0], pointers, strict=True)
        ]

    def _recalled(self, view: ImageEmbedding, memories: Sequence[Memory]) -> torch.Tensor:
        model = self._model
        if not memories:
            return view.features + model.no_memory_embedding.view(1, -1, 1, 1)
        # The last of the model's time codes marks a prompted frame; the others count back.
        codes = model.memory_temporal_positional_encoding
        positions = [each.positions + codes[age - 1] for age, each in enumerate(memories)]
        pointers = torch.stack([each.pointer for each in memories]).view(-1, 1, model.mem_dim)
        ages = torch.tensor([len(memories), *range(1, len(memories))]) / 15
        phases = ages[:, None] / 10000 ** (2 * (torch.arange(128) // 2) / 128)
        times = model.temporal_positional_encoding_projection_layer(
            self._tensor(torch.cat([phases.sin(), phases.cos()], 1))
        ).repeat_interleave(len(pointers) // len(memories), 0)
        recalled = model.memory_attention(
            current_vision_features=_tokens(view.features),
            current_vision_position_embeddings=_tokens(view.positions),
            memory=torch.cat([*(each.features for each in memories), pointers]),
            memory_posision_embeddings=torch.cat([*positions, times[:, None]]),
            num_object_pointer_tokens=len(pointers),
        )
        return recalled.reshape(-1, model.hidden_dim).T.reshape(view.features.shape)

    @torch.inference_mode()
    def encode_memory(
        self, view: ImageEmbedding, mask: np.ndarray, prediction: MaskPrediction
    ) -> Memory:
        """`mask` covers the view's window."""
        config = self._model.config
        shares = cv2.resize(mask.astype(np.float32), (SIDE, SIDE))
        values = shares * config.sigmoid_scale_for_mem_enc + config.sigmoid_bias_for_mem_enc
        features, positions = self._model.memory_encoder(
            view.features, self._tensor(values)[None, None]
        )
        return Memory(_tokens(features), _tokens(positions), prediction.pointer)


def _tokens(features: torch.Tensor) -> torch.Tensor:
    return features.flatten(2).permute(2, 0, 1)
