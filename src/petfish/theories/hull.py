"""The classical theory: a concept is a region, the convex hull of its instances (Ebert and Pavlick 2019)."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from petfish.base.arrays import Array
from petfish.geometry.hull import Hull
from petfish.geometry.intersection import Intersection
from petfish.theories.protocol import Concept, Context, Theory


class GradedHull(Concept):
    """Log membership is minus the distance to the region, in units of the space's radius."""

    def __init__(self, clouds: list[Array], radius: float) -> None:
        self.clouds, self.radius = clouds, radius

    @cached_property
    def region(self) -> Any:
        if len(self.clouds) == 1:
            return Hull(self.clouds[0])
        return Intersection(self.clouds)

    @cached_property
    def instances(self) -> Array:  # type: ignore[override]
        if len(self.clouds) == 1:
            return self.clouds[0]
        # An intersection stands on its points that are nearest to its parts' instances.
        return np.asarray(self.region.nearest(np.vstack(self.clouds)))

    @property
    def empty(self) -> bool:  # type: ignore[override]
        return len(self.clouds) > 1 and bool(self.region.empty)

    def measure(self, vectors: Array) -> Array:
        distances = self.region.distance(vectors)
        return np.where(self.region.is_inside(distances), 0.0, -distances / self.radius)

    def __and__(self, other: "GradedHull") -> "GradedHull":
        return type(self)(self.clouds + other.clouds, self.radius)


class SoftHull(GradedHull):
    """Eq. 6: inside or not. Eq. 3: entailment is the share of the instances that are inside."""

    def grade(self, measures: Array) -> Array:
        return (measures == 0).astype(float)

    def typicality(self, vectors: Array) -> Array:
        if len(self.clouds) > 1:
            return super().typicality(vectors)
        # With no distance to share, the search can stop as soon as the side is certain.
        return np.asarray(self.region.contains(vectors), dtype=float)

    def to_unit(self, scores: Array) -> Array:
        return scores


class StrictHull(SoftHull):
    """Eq. 2: entailment needs every instance inside."""

    def pool(self, typicalities: Array) -> float:
        return float(typicalities.all())


@dataclass(frozen=True)
class HullTheory(Theory):
    concept: ClassVar[type[GradedHull]] = GradedHull

    def learn(self, vectors: Array, context: Context) -> GradedHull:
        return self.concept([vectors], context.radius)

    @property
    def measure_key(self) -> Hashable:
        return HullTheory


class SoftHullTheory(HullTheory):
    concept = SoftHull
    crisp_membership = True


class StrictHullTheory(SoftHullTheory):
    concept = StrictHull
    crisp_entailment = True
