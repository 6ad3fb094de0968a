"""How the kernels are compiled and cached."""

from collections.abc import Callable
from typing import Any

from numba import njit

# Kernels allocate nothing, so they can do without reference counts, which would dominate small problems.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inner(function: Callable[..., Any]) -> Any:
    """A function that only kernels call."""
    return njit(function, no_cpython_wrapper=True, fastmath={"contract"}, **_OPTIONS)


def summing(function: Callable[..., Any]) -> Any:
    """An inner function whose sum may be taken in any order, and so in vector registers."""
    return njit(function, no_cpython_wrapper=True, fastmath={"contract", "reassoc", "nsz"}, **_OPTIONS)


def kernel(function: Callable[..., Any]) -> Any:
    """A function that Python calls. It is compiled on first use and kept on disk."""
    return njit(function, cache=True, fastmath={"contract"}, **_OPTIONS)
