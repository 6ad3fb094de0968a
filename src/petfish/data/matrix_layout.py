"""Finds the header of a table that has a column a feature, where headings may be numbers too."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from petfish.base.errors import PetfishError, warn
from petfish.data.grid import Table
from petfish.data.headers import LABEL_HEADINGS, NO_NAME, below_header, heading_key, split_at_numbers
from petfish.data.numerals import is_number, is_text

# Data seldom count up by chance over this many columns.
SURE_COUNT = 6


def matrix_body(table: Table, label: str | None = None) -> Table:
    if table.header is None:
        body = _below_row_names_header(table) or split_at_numbers(table)
        if body.header is None and len(body) > 1 and _starts_with_header(body, label):
            return below_header(body, 0)
        return body
    return table


def turned(table: Table) -> Table:
    """A table with a row for each feature, and labels in its first row, as one with a row for each label."""
    body = table if table.header else _below_row_names_header(table) or split_at_numbers(table)
    body = body if body.header else below_header(body, 0)
    if body.width > 1 and NO_NAME.fullmatch(body.heading(0)) and not is_text(body, 0) and is_text(body, 1):
        body = body.select(range(1, body.width))
    named = (
        is_text(body, 0)
        or NO_NAME.fullmatch(body.heading(0))
        or heading_key(body.heading(0)) in LABEL_HEADINGS
    )
    flipped = body.transpose(max(body.row_numbers[0] - 1, 1))
    if not named:
        return flipped
    if len(flipped) < 2:
        raise PetfishError(f"{table.place} has only one column")
    return replace(
        flipped.take(np.arange(1, len(flipped))), header=[flipped.row(0)[0] or "label", *flipped.row(0)[1:]]
    )


def counts_up(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..., which number things but don't name them."""
    return any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))


def _below_row_names_header(table: Table) -> Table | None:
    """R's header over one feature is one cell, like a title."""
    if table.width == 2 and table.separator == " " and table.lengths is not None and len(table) > 1:
        return below_header(table, 0) if table.lengths[0] == 1 and is_number(table.row(1)[1]) else None
    return None


def _starts_with_header(body: Table, label: str | None) -> bool:
    first = body.row(0)
    corner, *rest = first
    if label and not label.isdecimal() and heading_key(label) in map(heading_key, first):
        return True
    if NO_NAME.fullmatch(corner):
        return len(set(rest)) == len(rest)
    numbers = [cell for cell in rest if is_number(cell)]
    rising = all(cell.isdecimal() and len(cell) < 10 for cell in numbers) and all(
        int(left) < int(right) for left, right in pairwise(numbers)
    )
    if any(heading_key(cell) in LABEL_HEADINGS | {"id"} for cell in first if cell not in body.row(1)[1:]):
        return rising or len(numbers) < len(rest)
    if not rising or len(numbers) < 3:
        return False
    columns = [column for column in range(1, body.width) if is_number(first[column])]
    fractions = not all(row[column].isdecimal() for row in body.top()[1:] for column in columns)
    if (counts_up(numbers) or counts_up(first)) and (fractions or len(numbers) >= SURE_COUNT):
        return True
    warn(f"{body.place}: row {body.row_numbers[0]} is read as data; a header starts with `label`")
    return False
