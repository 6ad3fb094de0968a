"""Adjectives and verbs that are given as files."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from petfish.base.arrays import Array
from petfish.base.errors import PetfishError
from petfish.base.files import PathLike, checksum
from petfish.base.names import name_key
from petfish.composition.definitions import by_key
from petfish.data.columns import Role, read_columns
from petfish.data.headers import heading_key
from petfish.data.numerals import is_number
from petfish.data.repeats import distinct_rows
from petfish.data.table import read_table
from petfish.data.word_files import read_matrix, read_triples, read_words

EXAMPLE_ROLES = Role("noun"), Role("phrase")


def resolve_files(
    adjectives: Mapping[str, Any] | None, verbs: Mapping[str, Any] | None, features: Array | None, width: int
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The same words, with each file replaced by what it holds."""

    def read(value: Any, is_verb: bool) -> Any:
        if not isinstance(value, str | os.PathLike):
            return value
        kind = _kind(value)
        if kind == "matrix":
            return read_matrix(value, features, width)
        if is_verb:
            return read_triples(value)
        return _read_examples(value) if kind == "examples" else read_words(value)

    return (
        {key: read(value, False) for key, value in by_key(adjectives, "adjectives").items()},
        {key: read(value, True) for key, value in by_key(verbs, "verbs").items()},
    )


def describe(words: Mapping[str, Any] | None) -> dict[str, Any]:
    """For the settings: a file's path and checksum, an array's checksum, or the names as they are."""

    def source(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: item if isinstance(item, str) else source(item) for key, item in value.items()}
        if isinstance(value, str | os.PathLike):
            return {"path": str(value), "sha256": checksum(value)}
        if isinstance(value, list | tuple):
            return value
        array = np.ascontiguousarray(value, dtype=np.float64)
        return {"shape": array.shape, "sha256": hashlib.sha256(array.data).hexdigest()}

    return {word: source(value) for word, value in (words or {}).items()}


def _kind(path: PathLike) -> str:
    """Headings say what a table is. Without them, a matrix is what has numbers after its first column."""
    if Path(path).suffix.lower() == ".npy":
        return "matrix"
    table = read_table(path)
    for row in [table.header or [], *table.top()]:
        headings = set(map(heading_key, row))
        if {"noun", "phrase"} <= headings:
            return "examples"
        if {"subject", "object"} <= headings:
            return "words"
    cells = [cell for cell in table.row(len(table) - 1)[1:] if cell]
    return "matrix" if 2 * sum(map(is_number, cells)) > len(cells) else "words"


def _read_examples(path: PathLike) -> dict[str, str]:
    table, columns = read_columns(path, None, EXAMPLE_ROLES)
    nouns, phrases = table.names(columns["noun"]), table.names(columns["phrase"])
    examples: dict[str, str] = {}
    for row in distinct_rows(table, [nouns, phrases]):
        if name_key(nouns[row]) in examples:
            raise PetfishError(
                f"{table.where(row, columns['noun'])} gives {nouns[row]!r} a second phrase; keep one"
            )
        examples[name_key(nouns[row])] = phrases[row]
    return examples
