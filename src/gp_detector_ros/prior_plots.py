"""The priors, drawn as the paper's figures 1, 3 and 5."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gp_detector_ros.anchors import RATIOS, mesh
from gp_detector_ros.priors import Priors

MAX_CLASSES = 35  # with the anchors, a grid of 6 x 6
PANEL = 2.6  # inches


def draw_priors(priors: Priors, sides: list[float], path: Path) -> None:
    count = min(len(priors.classes), MAX_CLASSES) + 1
    columns = math.ceil(count**0.5)
    rows = math.ceil(count / columns)
    figure = Figure((PANEL * columns + 1, PANEL * rows))
    figure.subplots_adjust(0.07, 0.07, 0.98, 0.96, 0.22, 0.3)
    every_shape = np.concatenate(priors.shapes)
    limits = 1.05 * every_shape.max(0)
    panels = [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
    _draw_anchors(panels[0], every_shape, sides, limits[0])
    for index, axes in enumerate(panels[1:]):
        hull, limit = priors.hulls[index], priors.depth_limits[index]
        margin = shapely.get_coordinates(hull.buffer(priors.tolerances[index]))
        axes.fill(*margin.T, color="tab:red", alpha=0.12, linewidth=0)
        axes.plot(*shapely.get_coordinates(hull).T, color="tab:red", linewidth=1)
        axes.plot(*priors.shapes[index].T, "k.", markersize=2)
        title = priors.classes[index] + (f", to {limit:.1f} m" if limit < np.inf else "")
        axes.set_title(title, parse_math=False)
    for axes in panels:
        axes.set(xlim=(0, limits[0]), ylim=(0, limits[1]))
    figure.supxlabel("box width, with the picture's shorter side at 600")
    figure.supylabel("box height")
    figure.savefig(path)


def _draw_anchors(axes: Axes, shapes: np.ndarray, sides: list[float], widest: float) -> None:
    widths = np.linspace(1, widest, 400)
    axes.plot(*shapes.T, ".", color="grey", markersize=1)
    for ratio in RATIOS:
        axes.plot(widths, ratio * widths, "k", linewidth=0.7)
    for side in sides:
        axes.plot(widths, side**2 / widths, color="tab:blue", linewidth=0.7)
    axes.plot(*mesh(sides).T, "o", color="tab:red", markersize=3)
    axes.set_title("anchors, on every box")
