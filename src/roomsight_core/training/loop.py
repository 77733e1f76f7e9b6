"""The one training loop."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing

import numpy as np
import torch

from roomsight_core.training.budget import Budget
from roomsight_core.training.checkpoint import Checkpoint, History
from roomsight_core.training.distributed import ProcessGroup
from roomsight_core.training.gradients import Gradients
from roomsight_core.training.recipe import Recipe
from roomsight_core.types.errors import InputError, argument
from roomsight_core.utils.logs import Progress, logger

CHECKPOINT_SECONDS = 10.0
CHECKPOINT_SHARE = 0.02  # of the time, at most
LOSS_POINTS = 200  # on the curve, over the whole training
VALIDATION_POINTS = 10  # the same
VALIDATION_SHARE = 0.03  # of the time, at most
VALIDATION_STEPS = 8  # about what one validation costs, in training steps
MAX_SKIPPED_STEPS = 20  # in a row, for a gradient that is not finite
MAX_GRADIENT_NORM = 10.0


def fit(
    recipe: Recipe,
    budget: Budget,
    seed: int,
    group: ProcessGroup,
    checkpoint: Checkpoint,
    validate: Callable[[], dict[str, float]],
) -> History:
    """Train `recipe.network` in place, from the checkpoint if there is one."""
    device = group.device
    network = recipe.network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizers = recipe.optimizers()
    peaks = [[each["lr"] for each in optimizer.param_groups] for optimizer in optimizers]
    history = checkpoint.restore(network, optimizers, group)
    if history.step and group.is_main_process:
        logger.info(f"Resuming at step {history.step}, {history.seconds:.0f} s in.")
    start, validating = time.monotonic() - history.seconds, 0.0
    next_save, last_sound = history.seconds + CHECKPOINT_SECONDS, history.step
    recent: list[dict[str, float]] = []
    network.train()
    with closing(Progress("Training")) as display, closing(Gradients(recipe, group)) as gradients:
        while (progress := budget.progress(history.step, history.seconds)) < 1:
            for optimizer, rates in zip(optimizers, peaks, strict=True):
                for settings, peak in zip(optimizer.param_groups, rates, strict=True):
                    settings["lr"] = peak * recipe.rate(history.step, progress)
            terms = gradients(seed, history.step, progress)
            seconds = group.main_clock(time.monotonic() - start)
            if torch.nn.utils.clip_grad_norm_(
                gradients.weights, MAX_GRADIENT_NORM, foreach=True
            ).isfinite():
                for optimizer in optimizers:
                    optimizer.step()
                last_sound = history.step
            elif history.step - last_sound > MAX_SKIPPED_STEPS:
                checkpoint.path.unlink(missing_ok=True)
                raise InputError(
                    f"training diverged at step {last_sound}; try another {argument('seed')}"
                )
            for optimizer in optimizers:
                optimizer.zero_grad()
            history.step += 1
            history.seconds = seconds
            if not group.is_main_process:
                continue
            recent.append({name: term.item() for name, term in terms.items()})
            if progress * LOSS_POINTS >= len(history.losses):
                means = {name: float(np.mean([step[name] for step in recent])) for name in terms}
                history.losses.append((history.seconds, means))
                recent.clear()
            due = progress * VALIDATION_POINTS >= len(history.validation) + 1
            cost = VALIDATION_STEPS * history.seconds / history.step
            if due and validating + cost < VALIDATION_SHARE * history.seconds:
                network.eval()
                history.validation.append((history.seconds, validate()))
                network.train()
                validating += time.monotonic() - start - history.seconds
            if history.seconds >= next_save:
                before = time.monotonic()
                checkpoint.save(network, optimizers, history)
                pause = max(CHECKPOINT_SECONDS, (time.monotonic() - before) / CHECKPOINT_SHARE)
                next_save = history.seconds + pause
            _report(display, history, budget.progress(history.step, history.seconds))
    group.close()
    if group.is_main_process:
        checkpoint.save(network, optimizers, history)
    network.eval()
    return history


def _report(display: Progress, history: History, progress: float) -> None:
    progress = min(progress, 1)
    minutes, seconds = divmod(round(history.seconds * (1 - progress) / progress), 60)
    text = f"{progress:4.0%}  {minutes}:{seconds:02} left  step {history.step}"
    text += f"  loss {sum(history.losses[-1][1].values()):.2f}"
    if history.validation:
        text += f"  mAP50 {history.validation[-1][1]['map50']:.2f}"
    display.update(progress, text)
