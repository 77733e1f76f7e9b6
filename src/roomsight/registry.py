"""The kinds of detector, by the name in their cards."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import metadata
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pydantic import ValidationError

from roomsight_core.inference.model import Loader
from roomsight_core.types.errors import InputError, argument, cause

if TYPE_CHECKING:
    from roomsight_core.training.job import Job
    from roomsight_core.training.recipe import Recipe

ENTRY_POINTS = "roomsight.detectors"
"""The group in which another package names the loader of a kind of its own."""


@dataclass(frozen=True)
class Kind:
    """Its parts are named and not imported, since recipes need torch."""

    loader: str
    presets: dict[str, str]
    """The recipe for each preset of `train`."""


_GRAPH = "roomsight_core.inference.graph_model:GraphModel"
_GP_FASTER = Kind(
    _GRAPH,
    {
        "fast": "gp_detector_ros.fast_recipe:FastRecipe",
        "vgg16": "gp_detector_ros.paper_recipe:PaperRecipe",
        "resnet101": "gp_detector_ros.paper_recipe:PaperRecipe",
    },
)
KINDS = {
    "dunet": Kind(
        _GRAPH,
        {
            "fast": "dunet_ros.fast_recipe:FastRecipe",
            "paper": "dunet_ros.paper_recipe:PaperRecipe",
        },
    ),
    "gp-faster": _GP_FASTER,
    "dgp-faster": _GP_FASTER,
    "taught": Kind("instance_detector_ros.model:TaughtModel", {}),
}


def loader_for(kind: str) -> Loader:
    if kind in KINDS:
        return resolve_name(KINDS[kind].loader)
    others = metadata.entry_points(group=ENTRY_POINTS)
    if kind not in others.names:
        known = ", ".join([*KINDS, *sorted(others.names)])
        raise InputError(f"no installed package runs a {kind!r} model; the known kinds are {known}")
    return others[kind].load()


def recipe_for(job: Job) -> Recipe:
    trainable = [name for name, kind in KINDS.items() if kind.presets]
    if job.kind not in trainable:
        raise InputError(
            f"there is no detector {job.kind!r}; the choices are {', '.join(trainable)}"
        )
    presets = KINDS[job.kind].presets
    if job.preset not in presets:
        choices = ", ".join(presets)
        raise InputError(f"{job.kind} has no preset {job.preset!r}; the choices are {choices}")
    recipe_type = resolve_name(presets[job.preset])
    try:
        return recipe_type(job.kind, job.preset, job.changes)
    except ValidationError as error:
        raise InputError(f"{argument('set')} {cause(error)}") from error
