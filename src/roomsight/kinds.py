"""The detectors, by name."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from roomsight_core.errors import InputError

if TYPE_CHECKING:
    from roomsight_core.training.recipe import Recipe


@dataclass(frozen=True)
class Kind:
    node: str
    """The module that runs its node."""
    presets: dict[str, str]
    """Where each preset's recipe is. They are not imported here, since they need torch."""


KINDS = {
    "dunet": Kind(
        "dunet_ros.node",
        {
            "fast": "dunet_ros.fast_recipe:FastRecipe",
            "paper": "dunet_ros.paper_recipe:PaperRecipe",
        },
    ),
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(f"there is no detector {name!r}; the choices are {', '.join(KINDS)}")
    return KINDS[name]


def recipe_for(kind: str, preset: str) -> type[Recipe]:
    presets = kind_named(kind).presets
    if preset not in presets:
        raise InputError(f"{kind} has no preset {preset!r}; the choices are {', '.join(presets)}")
    return resolve_name(presets[preset])
