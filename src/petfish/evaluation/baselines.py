"""What a theory must beat. All but `similarity` see no stimulus."""

from dataclasses import dataclass

import numpy as np

from petfish.base.arrays import Array, unit_rows
from petfish.evaluation.study import Sample
from petfish.theories.protocol import Concept, Context, Theory

MAJORITY = "baseline:majority"
OVERLAP = "baseline:label-overlap"
SIZE = "baseline:size"
SIMILARITY = "baseline:similarity"
CEILING = "ceiling"


def is_baseline(name: str) -> bool:
    return name.startswith("baseline:")


def is_theory(name: str) -> bool:
    return not is_baseline(name) and name != CEILING


def from_labels(pairs: list[tuple[Sample, Sample]]) -> dict[str, Array]:
    overlap = [len(set(one.labels) & set(two.labels)) / len(one.labels) for one, two in pairs]
    size = [len(two.labels) / len(one.labels) for one, two in pairs]
    return {MAJORITY: np.zeros(len(pairs)), OVERLAP: np.array(overlap), SIZE: np.log(size)}


class _Mean(Concept):
    def __init__(self, vectors: Array) -> None:
        self.direction = unit_rows(vectors.mean(axis=0))

    def measure(self, vectors: Array) -> Array:
        return np.asarray(unit_rows(vectors) @ self.direction)

    def entailment(self, other: "_Mean") -> float:
        # Summed in one fixed order, so that the two directions tie exactly.
        return float((self.direction * other.direction).sum())


@dataclass(frozen=True)
class Similarity(Theory):
    """The cosine of two concepts' means: relatedness, with no direction."""

    def learn(self, vectors: Array, context: Context) -> Concept:
        return _Mean(vectors)

    @property
    def pools_instances(self) -> bool:
        return False
