"""Split conformal calibration: a threshold that a stated share of new members pass, whatever the theory."""

import math

import numpy as np

from petfish.base.arrays import Array
from petfish.base.errors import PetfishError
from petfish.stats.splits import rows_by_label

# Labels of this many instances calibrate well on a third of them. Smaller ones need half.
PLENTY = 30


def calibration_mask(codes: Array, rng: np.random.Generator) -> Array:
    """The same share of every label, rounded at random, so a concept of many labels is sampled evenly."""
    labels = rows_by_label(codes)
    share = 1 / 3 if np.median([len(rows) for rows in labels]) >= PLENTY else 1 / 2
    mask = np.zeros(len(codes), bool)
    for rows in labels:
        mask[rng.permutation(rows)[: int(share * len(rows) + rng.random())]] = True
    return mask & ~mask.all()


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise PetfishError(f"the level must lie between 0 and 1, as 0.9 does, not {level}")


def highest_level(count: int) -> float:
    return count / (count + 1)


def threshold(scores: Array, level: float) -> float:
    """A new member's score is at least this with chance `level`, or `highest_level` if that is less."""
    may_refuse = math.floor((1 - level) * (len(scores) + 1) + 1e-9)
    return float(np.sort(scores)[min(max(may_refuse, 1), len(scores)) - 1])
