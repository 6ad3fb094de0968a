"""What people said."""

from dataclasses import dataclass, field
from typing import Any

from petfish.base.arrays import Array


@dataclass(eq=False)
class Pairs:
    """Whether, or how far, each hyponym is a kind of its hypernym."""

    name: str
    hyponyms: list[str]
    hypernyms: list[str]
    # 0 or 1 unless `graded`.
    values: Array
    graded: bool
    relations: list[str] | None = None
    source: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class CategoryRatings:
    category: str
    items: list[str]
    # Items × raters, NaN where a rater gave none. One column where the file holds means. High is typical.
    ratings: Array


@dataclass(eq=False)
class Typicality:
    name: str
    categories: list[CategoryRatings]
    source: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Conjunctions:
    """One entry a row, on the file's own scale."""

    name: str
    items: list[str]
    a: list[str]
    b: list[str]
    rating_a: Array
    rating_b: Array
    rating_ab: Array
    rating_ba: Array | None = None
    source: dict[str, Any] = field(default_factory=dict)
