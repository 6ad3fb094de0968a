"""The generalized context model: a concept is all of its instances (Nosofsky 1986)."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from petfish.base.arrays import Array
from petfish.theories.protocol import Concept, Context, Theory

BLOCK_NUMBERS = 2**22
# Sensitivity needs only the spread of distances, which this many instances give to about a percent.
SENSITIVITY_SAMPLE = 1000


def distances(rows: Array, exemplars: Array, metric: str) -> Array:
    if metric == "cityblock":
        return np.asarray(cdist(rows, exemplars, "cityblock"))
    squares = (rows**2).sum(axis=1)[:, None] - 2 * rows @ exemplars.T + (exemplars**2).sum(axis=1)
    return np.sqrt(np.maximum(squares, 0))


class Exemplars(Concept):
    def __init__(self, vectors: Array, theory: "ExemplarTheory", context: Context) -> None:
        self.instances, self.theory, self.context = vectors, theory, context
        self.sensitivity = theory.sharpness / _spread_of_distances(context, theory.metric)

    def _log_summed_similarity(self, vectors: Array, exemplars: Array) -> Array:
        # Centred, so that the Euclidean product loses no digits to a far origin.
        vectors, exemplars = vectors - self.context.mean, exemplars - self.context.mean
        sums = []
        for block in np.array_split(vectors, 1 + len(vectors) * len(exemplars) // BLOCK_NUMBERS):
            decay = self.sensitivity * distances(block, exemplars, self.theory.metric)
            nearest = decay.min(axis=1)
            sums.append(np.log(np.exp(nearest[:, None] - decay).sum(axis=1)) - nearest)
        return np.concatenate(sums)

    def _log_total_similarity(self, vectors: Array) -> Array:
        """To the whole background. It is the same for every concept, so each vector's is kept."""
        known = self.context._memo.setdefault(self.theory, {})
        keys = [hash(row.tobytes()) for row in vectors]
        new = [index for index, key in enumerate(keys) if key not in known]
        if new:
            totals = self._log_summed_similarity(vectors[new], self.context.background)
            known.update(zip((keys[index] for index in new), totals, strict=True))
        return np.array([known[key] for key in keys])

    def measure(self, vectors: Array) -> Array:
        own = self._log_summed_similarity(vectors, self.instances)
        return own - (
            self._log_total_similarity(vectors) if self.theory.contrast else np.log(len(self.instances))
        )


def _spread_of_distances(context: Context, metric: str) -> float:
    key = "spread", metric
    if key not in context._memo:
        rng = np.random.default_rng(context.seed)
        sample = (
            context.background[rng.permutation(len(context.background))[:SENSITIVITY_SAMPLE]] - context.mean
        )
        between = distances(sample, sample, metric)[np.triu_indices(len(sample), 1)]
        spread = between.std() if len(between) else 0.0
        context._memo[key] = spread if spread > 1e-6 * context.radius else context.radius
    return float(context._memo[key])


@dataclass(frozen=True)
class ExemplarTheory(Theory):
    metric: Literal["euclidean", "cityblock"] = "euclidean"
    sharpness: float = field(default=1.0, metadata={"least": 1e-6})
    contrast: bool = False

    def learn(self, vectors: Array, context: Context) -> Exemplars:
        return Exemplars(vectors, self, context)
