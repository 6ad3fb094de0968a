"""Checks of the options that the public functions share."""

import os
from collections.abc import Sequence
from numbers import Integral
from typing import Any

from petfish.base.errors import PetfishError
from petfish.base.files import PathLike

Paths = PathLike | Sequence[PathLike] | None
Names = str | Sequence[str] | None


def as_list(value: Any) -> list[Any]:
    """A repeatable option's values, each once. None is no value, and a lone value is one."""
    values = list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
    return [item for index, item in enumerate(values) if item not in values[:index]]


def as_paths(what: str, value: Any) -> list[Any]:
    for item in value if isinstance(value, list | tuple) else [value]:
        if not isinstance(item, str | os.PathLike | None):
            raise PetfishError(f"{what} must be the path of a file, not a {type(item).__name__}")
    return as_list(value)


def check_choices(what: str, value: Any, choices: Sequence[str]) -> list[str]:
    chosen = as_list([str(item).strip().lower() for item in as_list(value)])
    for item in chosen:
        if item not in choices:
            raise PetfishError(f"unknown {what} {item!r}; choose from {', '.join(choices)}")
    return chosen


def check_count(what: str, value: Any, least: int) -> None:
    if value is not None and not (isinstance(value, Integral) and int(value) >= least):
        raise PetfishError(f"{what} must be a whole number, {least} or more, not {value!r}")
