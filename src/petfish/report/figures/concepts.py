"""Ebert and Pavlick's two figures: a pair of concepts in a plane, and one concept's centre and edge."""

import io
import textwrap
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse, Polygon
from PIL import Image

from petfish.report.comparison import Comparison
from petfish.report.explorer.extremes import SHOWN, extremes, instance_name
from petfish.report.explorer.plane import plane_name, project
from petfish.report.explorer.specimen import Specimen
from petfish.report.figures.canvas import SMALL, WIDTH, canvas, finish, look

if TYPE_CHECKING:
    from petfish.report.results import Results

MOST_POINTS = 400


def concepts(results: "Results", first: str, second: str, *, ax: Axes | None = None) -> Axes:
    """Two concepts' training instances, hulls, and Gaussian contours at 1 and 2 standard deviations.

    They are drawn in a two-dimensional projection of the last space that was compared.
    """
    comparison = Comparison(results)
    specimens = [Specimen.of(comparison, word) for word in (first, second)]
    ax, key = canvas(ax, WIDTH + 0.8, WIDTH), {}
    for index, (specimen, shape) in enumerate(zip(specimens, project(*specimens, MOST_POINTS), strict=True)):
        colour, count = look(index)["color"], specimen.available
        drawn = f"{len(shape.points):,} of {count:,}" if len(shape.points) < count else f"{count:,}"
        (key[f"{specimen.name} ({drawn})"],) = ax.plot(
            *shape.points.T, linestyle="none", markersize=2.5, alpha=0.7, markeredgewidth=0, **look(index)
        )
        hull = ax.add_patch(Polygon(shape.hull, fill=False, edgecolor=colour, linewidth=1.2))
        for spread in (1, 2):
            width, height = 2 * spread * shape.radii
            contour = Ellipse(tuple(shape.centre), width, height, angle=shape.angle, linestyle="--")
            contour.set(facecolor=(colour, 0.07), edgecolor=colour, linewidth=0.7)
            ax.add_patch(contour)
    key |= {"convex hull": hull, "Gaussian, 1 and 2 SD": contour}
    ax.set(xticks=[], yticks=[])
    ax.set_aspect("equal", adjustable="datalim")
    ax.autoscale_view()
    return finish(ax, plane_name(comparison).replace(" of ", "\nof ", 1), key=key, drop=6)


def photographs(results: "Results", concept: str, *, ax: Axes | None = None) -> Axes:
    """A concept's most prototypical instances above some on its boundary. With no photographs, their names."""
    comparison = Comparison(results)
    specimen, thumbnails = Specimen.of(comparison, concept), comparison.design.instances.thumbnails
    ax = canvas(ax, WIDTH + 1, 1.5 if thumbnails is not None else 2.2)
    ax.set_axis_off()
    groups = dict(
        zip(
            ("most prototypical", "on the boundary"),
            extremes(specimen, comparison.study.context()),
            strict=True,
        )
    )
    for index, (heading, rows) in enumerate(groups.items()):
        if thumbnails is None:
            names = [textwrap.fill(instance_name(comparison, row), 80) for row in rows]
            for line, words in enumerate([heading, *names]):
                weight = "normal" if line else "bold"
                ax.text(0, index * 1.4 + line * 0.19, words, fontsize=SMALL, fontweight=weight, va="top")
            continue
        ax.text(0, index * 1.4 + 0.2, heading, fontsize=SMALL)
        for place, row in enumerate(rows):
            with Image.open(io.BytesIO(thumbnails[row])) as image:
                width, height = 0.95 * np.array(image.size) / max(image.size)
                top = index * 1.4 + 0.3
                extent = place, place + width, top + height, top
                ax.imshow(np.asarray(image.convert("RGB")), extent=extent, interpolation="none")
    ax.set(xlim=(0, SHOWN), ylim=(2.7, 0))
    return finish(ax, specimen.name)
