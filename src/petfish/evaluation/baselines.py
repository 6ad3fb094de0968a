"""What a theory must beat. All but `similarity` see no stimulus."""

from dataclasses import dataclass

import numpy as np

from petfish.base.arrays import Array
from petfish.evaluation.study import Sample
from petfish.theories.protocol import Concept, Context, Theory

MAJORITY = "baseline:majority"
OVERLAP = "baseline:label-overlap"
SIZE = "baseline:size"
SIMILARITY = "baseline:similarity"
CEILING = "ceiling"


def is_baseline(name: str) -> bool:
    return name.startswith("baseline:")


def from_labels(pairs: list[tuple[Sample, Sample]]) -> dict[str, Array]:
    overlap = [len(set(one.labels) & set(two.labels)) / len(one.labels) for one, two in pairs]
    size = [len(two.labels) / len(one.labels) for one, two in pairs]
    return {MAJORITY: np.zeros(len(pairs)), OVERLAP: np.array(overlap), SIZE: np.log(size)}


class _Mean(Concept):
    def __init__(self, vectors: Array) -> None:
        mean = vectors.mean(axis=0)
        self.direction = mean / (np.linalg.norm(mean) or 1)

    def measure(self, vectors: Array) -> Array:
        lengths = np.linalg.norm(vectors, axis=1)
        return np.asarray(vectors @ self.direction / np.where(lengths > 0, lengths, 1))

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
