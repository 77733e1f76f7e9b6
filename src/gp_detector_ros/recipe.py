"""What the presets share: the anchors, the priors, and the losses of both stages."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torchvision.models.detection.roi_heads import fastrcnn_loss

from gp_detector_ros import anchors
from gp_detector_ros.backbones import load_backbone
from gp_detector_ros.network import BOX_CODER, FasterRcnn
from gp_detector_ros.prior_plots import draw_priors
from gp_detector_ros.priors import Priors
from gp_detector_ros.proposals import Proposals
from gp_detector_ros.roi_sampling import DROPPED, RoiSampler
from gp_detector_ros.settings import GpSettings, settings_for
from gp_detector_ros.views import View
from roomsight_core.datasets.examples import Example, TrainingData
from roomsight_core.inference.input_size import InputSize
from roomsight_core.training.job import PRIORS_FILE
from roomsight_core.training.recipe import Recipe

BACKGROUND_SHARE = 0.15  # of views, if the user gave backgrounds


class GpRecipe(Recipe):
    settings: GpSettings
    network: FasterRcnn

    def __init__(self, kind: str, preset: str, changes: dict[str, Any]) -> None:
        self.settings = settings_for(kind, preset, changes)
        self.needs_depth = self.settings.depth_limit or self.settings.depth_input

    def choose_input_size(self, fractions: np.ndarray, long_side: int) -> InputSize:
        settings = self.settings
        self.backbone, self.trunk = load_backbone(settings.backbone, settings.weights)
        return InputSize(
            long_side=settings.long_side,
            short_side=settings.short_side,
            multiple=self.backbone.stride,
            depth_stride=self.backbone.stride // 2 if settings.depth_input else None,
        )

    def prepare(self, data: TrainingData, input_size: InputSize, seed: int) -> None:
        settings, self.data, self.input_size = self.settings, data, input_size
        by_shape = sorted(data.examples, key=lambda example: example.width / example.height)
        usual = by_shape[len(by_shape) // 2]
        self.usual_size = input_size.content(usual.width, usual.height)
        self.priors = Priors.fit(data, settings.hull_tolerance)
        self.roi_sampler = RoiSampler(
            self.priors, settings.hull, settings.depth_limit, settings.roi_batch
        )
        self.network = self.build()

    @abstractmethod
    def build(self) -> FasterRcnn: ...

    def proposal_network(self, channels: int, stride: int) -> Proposals:
        to_paper = anchors.to_paper_frame(*self.usual_size)
        self.anchor_sides = anchors.FASTER_RCNN_SIDES
        if self.settings.anchors:
            short_side = min(self.usual_size) * to_paper
            scales = self.settings.anchor_scales
            self.anchor_sides = anchors.mesh_sides(scales, stride * to_paper, short_side)
        shapes = anchors.mesh(self.anchor_sides) / to_paper
        return Proposals(channels, stride, shapes, self.settings.rpn_batch)

    def background(self, rng: np.random.Generator) -> Example | None:
        """Now and then, one of the user's pictures with no object."""
        pool = self.data.backgrounds
        return pool[rng.integers(len(pool))] if pool and rng.random() < BACKGROUND_SHARE else None

    def stage_losses(
        self, rng: np.random.Generator, features: torch.Tensor, views: list[View]
    ) -> dict[str, torch.Tensor]:
        proposals, device = self.network.proposals, features.device
        objectness, offsets, grid = proposals(features)
        top_n = self.settings.train_proposals
        with torch.autocast(device.type, enabled=False):
            truths = [torch.from_numpy(view.boxes).to(device) for view in views]
            terms = proposals.losses(objectness, offsets, grid, truths)
            samples = []
            for view, scores, moves in zip(
                views, objectness.detach(), offsets.detach(), strict=True
            ):
                found = proposals.select(scores, moves, grid, view.image.shape[:2], *top_n)
                samples.append(self.roi_sampler.sample(rng, found.cpu().numpy(), view))
        rois, labels, matched = (
            torch.from_numpy(np.stack(column)).to(device) for column in zip(*samples, strict=True)
        )
        logits, moves = self.network.head(features, rois)
        kept = labels.flatten() != DROPPED
        targets = BOX_CODER.encode_single(matched.flatten(0, 1)[kept], rois.flatten(0, 1)[kept])
        terms["class"], terms["box"] = fastrcnn_loss(
            logits[kept].float(), moves[kept].float(), [labels.flatten()[kept]], [targets]
        )
        return terms

    def report_priors(self, folder: Path) -> dict[str, Any]:
        draw_priors(self.priors, self.anchor_sides, folder / PRIORS_FILE)
        return {"anchor_sides": self.anchor_sides, "classes": self.priors.to_json()}
