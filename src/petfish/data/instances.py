"""Labelled vectors: what concepts are learned from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from petfish.base.arrays import Array


@dataclass(eq=False)
class Instances:
    # n × d, in the type that they were stored in. They may be memory-mapped: never convert them whole.
    vectors: Array
    labels: Array
    ids: Array = field(default_factory=lambda: np.array([], dtype=str))
    features: Array | None = None
    name: str = "data"
    encoder: str | None = None
    # A small JPEG of each instance, where they are photographs: `thumbnails[i]` is bytes.
    thumbnails: Any = None
    # For the results' settings: {"path", "sha256"} and the options that the file was read with.
    source: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def classes(self) -> list[str]:
        """The distinct labels, as first typed, sorted by `name_key`."""
        return [str(label) for label in np.unique(self.labels)]

    @cached_property
    def codes(self) -> Array:
        """Each instance's index into `classes`."""
        return np.unique(self.labels, return_inverse=True)[1]
