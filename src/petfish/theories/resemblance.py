"""Family resemblance: a feature counts for as many members as share it (Rosch and Mervis 1975)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from petfish.base.arrays import Array
from petfish.theories.protocol import Concept, Context, Theory


class Resemblance(Concept):
    def __init__(self, vectors: Array, weights: Array, context: Context) -> None:
        self.instances, self.weights, self.context = vectors, weights, context

    def measure(self, vectors: Array) -> Array:
        """The weighted sum of features, less that of the average instance, in units of the space's radius."""
        length = np.linalg.norm(self.weights) or 1.0
        return np.asarray((vectors - self.context.mean) @ self.weights / (length * self.context.radius))

    def to_unit(self, scores: Array) -> Array:
        return np.asarray(expit(scores))

    def log_membership(self, vectors: Array) -> Array:
        return np.asarray(log_expit(self.typicality(vectors)))

    def __and__(self, other: "Resemblance") -> "Resemblance":
        """Hampton's composite prototype: a feature weighs the mean of its weights in the parts."""
        both = np.vstack([self.instances, other.instances])
        return Resemblance(both, (self.weights + other.weights) / 2, self.context)


@dataclass(frozen=True)
class ResemblanceTheory(Theory):
    contrast: bool = False

    def learn(self, vectors: Array, context: Context) -> Resemblance:
        # The members' mean less the background's is a positive multiple of the members' less the others'.
        weights = vectors.mean(axis=0) - (context.mean if self.contrast else 0)
        return Resemblance(vectors, weights, context)
