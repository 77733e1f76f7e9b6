"""The detectors, by name."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pydantic import ValidationError

from roomsight_core.types.errors import InputError, cause

if TYPE_CHECKING:
    from roomsight_core.training.job import Job
    from roomsight_core.training.recipe import Recipe


@dataclass(frozen=True)
class Kind:
    node: str
    """The module that runs its node."""
    presets: dict[str, str]
    """Where each preset's recipe is. They are not imported here, since they need torch."""


_GP_FASTER = Kind(
    "gp_detector_ros.node",
    {
        "fast": "gp_detector_ros.fast_recipe:FastRecipe",
        "vgg16": "gp_detector_ros.paper_recipe:PaperRecipe",
        "resnet101": "gp_detector_ros.paper_recipe:PaperRecipe",
    },
)
KINDS = {
    "dunet": Kind(
        "dunet_ros.node",
        {
            "fast": "dunet_ros.fast_recipe:FastRecipe",
            "paper": "dunet_ros.paper_recipe:PaperRecipe",
        },
    ),
    "gp-faster": _GP_FASTER,
    "dgp-faster": _GP_FASTER,
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(f"there is no detector {name!r}; the choices are {', '.join(KINDS)}")
    return KINDS[name]


def recipe_for(job: Job) -> Recipe:
    presets = kind_named(job.kind).presets
    if job.preset not in presets:
        choices = ", ".join(presets)
        raise InputError(f"{job.kind} has no preset {job.preset!r}; the choices are {choices}")
    recipe_type = resolve_name(presets[job.preset])
    try:
        return recipe_type(job.kind, job.preset, job.changes)
    except ValidationError as error:
        raise InputError(f"--set {cause(error)}") from error
