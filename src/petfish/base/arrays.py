"""What every layer does with arrays: check a user's vectors, scale them, and page through them."""

import mmap
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from petfish.base.errors import PetfishError

Array = NDArray[Any]


def as_matrix(values: ArrayLike, what: str, width: int | None = None) -> Array:
    """Finite float64 rows. One vector counts as one row."""
    try:
        matrix = np.atleast_2d(np.asarray(values))
    except ValueError:
        raise PetfishError(f"{what} must be rows of equal length") from None
    if matrix.dtype.kind not in "biuf":
        raise PetfishError(f"{what} must be real numbers, not {matrix.dtype}")
    if matrix.ndim != 2 or matrix.size == 0:
        raise PetfishError(f"{what} must be one or more rows of numbers, not the shape {np.shape(values)}")
    if width is not None and matrix.shape[1] != width:
        raise PetfishError(f"{what} have {matrix.shape[1]} numbers each, but {width} are needed")
    finite = np.isfinite(matrix).all(axis=1)
    if not finite.all():
        raise PetfishError(
            f"{what} must be finite, but the row at index {finite.argmin()} has NaN or infinity"
        )
    return matrix.astype(np.float64, copy=False)


def unit_rows(rows: Array) -> Array:
    """Each vector at length 1. A zero vector has no direction, and stays zero."""
    # Dividing by the largest entry first keeps the squares from overflowing or vanishing.
    peaks = np.maximum(rows.max(axis=-1, keepdims=True), -rows.min(axis=-1, keepdims=True))
    scaled = rows / np.where(peaks > 0, peaks, 1)
    scaled /= np.sqrt(np.maximum(np.einsum("...i,...i->...", scaled, scaled), 1))[..., None]
    return scaled


def release_pages(vectors: Array) -> None:
    """Keeps a pass over a read-only memory map from leaving the whole file resident."""
    if isinstance(vectors, np.memmap) and vectors.mode == "r" and hasattr(mmap, "MADV_DONTNEED"):
        owner: Any = vectors
        while isinstance(owner, np.ndarray):
            owner = owner.base
        if isinstance(owner, mmap.mmap):
            owner.madvise(mmap.MADV_DONTNEED)
