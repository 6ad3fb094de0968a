"""Loops over one vector, for use inside kernels."""

from petfish.base.arrays import Array
from petfish.geometry.compiling import inner, summing


@summing
def dot(left: Array, right: Array) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inner
def add(target: Array, factor: float, vector: Array) -> None:
    for i in range(len(target)):
        target[i] += factor * vector[i]


# An edge is `tip - base`. Subtracting first keeps the digits that a far origin would take.


@summing
def edge_dot(tip: Array, base: Array, vector: Array) -> float:
    total = 0.0
    for i in range(len(tip)):
        total += (tip[i] - base[i]) * vector[i]
    return total


@summing
def edge_square(tip: Array, base: Array) -> float:
    total = 0.0
    for i in range(len(tip)):
        total += (tip[i] - base[i]) ** 2
    return total


@inner
def set_edge(target: Array, tip: Array, base: Array) -> None:
    for i in range(len(target)):
        target[i] = tip[i] - base[i]


@inner
def add_edge(target: Array, factor: float, tip: Array, base: Array) -> None:
    for i in range(len(target)):
        target[i] += factor * (tip[i] - base[i])
