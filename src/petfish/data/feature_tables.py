"""Instances from a table: wide, with a column a feature, or long, with a row for each item's feature."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from petfish.base.errors import PetfishError, did_you_mean, listing, warn
from petfish.base.names import name_key
from petfish.data.grid import Table
from petfish.data.headers import (
    NO_NAME,
    Role,
    check_overflow,
    find_body,
    has_roles,
    heading_key,
    holds_row_numbers,
    split_at_numbers,
)
from petfish.data.instances import Instances
from petfish.data.matrix_layout import LABEL_HEADINGS, counts_up, is_text, matrix_body, turned
from petfish.data.numerals import is_number, read_numbers
from petfish.data.repeats import distinct_names, warn_of_repeats
from petfish.data.table import check_cells, read_table

FEATURE_HEADINGS = {"feature", "features", "attribute", "property", "variable"}


def read_wide(
    path: Path, sheet: str | None, transpose: bool, label: str | None, drop: Sequence[str]
) -> Instances:
    table = read_table(path, sheet)
    table = turned(table) if transpose else matrix_body(table, label)
    dropped = {_find_column(table, name, "--drop") for name in drop}
    kept = [column for column in range(table.width) if column not in dropped]
    if len(kept) < 2:
        raise PetfishError(
            f"{table.place} needs a column of labels, and a column of numbers for each feature"
        )
    label_column = _label_column(table, kept) if label is None else _find_column(table, label, "--label")
    others = [column for column in kept if column != label_column]
    naming = [column for column in others if _names_rows(table, column)]
    text = [column for column in others if column not in naming and is_text(table, column)]
    numeric = sorted(set(others) - {*naming, *text})
    labels = table.names(label_column)
    if label is None:
        _refuse_long(table, labels, label_column, text, numeric)
    if not numeric:
        found = f"; these hold text: {listing(map(table.column_name, text))}" if text else ""
        raise PetfishError(f"{table.place} has no {table.column_word} of numbers{found}")
    if table.header:
        check_overflow(
            table,
            [column for column in range(table.width) if table.heading(column) or column in dropped] or [0],
        )
    if text:
        names = listing(map(table.column_name, text), 20)
        warn(
            f"{table.place}: left out the text {table.column_word}s {names}; "
            "--label makes one the label, and --drop leaves one out with no warning"
        )
    vectors = read_numbers(table, numeric, way_out=f"leave the {table.column_word} out with --drop")
    id_columns = [
        column for column in naming if table.heading(column) or not holds_row_numbers(table, column)
    ]
    ids = (
        table.names(id_columns[-1])
        if id_columns and not NO_NAME.fullmatch(table.heading(id_columns[-1]) or "-")
        else None
    )

    firsts: dict[tuple[object, ...], int] = {}
    tags = list(
        zip(map(name_key, labels), *(table.text(column) for column in text), ids or labels, strict=True)
    )
    seen = [
        firsts.setdefault((*tag[: None if ids else -1], vectors[row].tobytes()), row)
        for row, tag in enumerate(tags)
    ]
    repeats = [(row, first) for row, first in enumerate(seen) if row != first]
    warn_of_repeats(table, repeats, "remove them, or tell them apart under the heading id")
    rows = list(firsts.values())
    return Instances(
        vectors[rows] if repeats else vectors,
        np.array(labels)[rows],
        np.array(ids)[rows] if ids else np.array([]),
        _feature_names(table, numeric),
        name=path.stem,
        source=table.source,
    )


def _names_rows(table: Table, column: int) -> bool:
    heading = table.heading(column)
    return heading_key(heading) == "id" or bool(
        table.header and NO_NAME.fullmatch(heading) and (heading or column == 0)
    )


def _label_column(table: Table, columns: list[int]) -> int:
    """The first column, unless it plainly holds row names or a feature."""
    first = columns[0]
    headed = [column for column in columns if heading_key(table.heading(column)) in LABEL_HEADINGS]
    if first in headed:
        return first
    if _names_rows(table, first) and headed and (headed[0] == columns[1] or is_text(table, headed[0])):
        return headed[0]
    if is_text(table, first):
        return first
    if text := [column for column in columns if is_text(table, column)]:
        chosen = next((column for column in text if column in headed), text[0])
        if not _names_rows(table, first):
            warn(f"{table.place}: the labels are from {table.column_name(chosen)}; --label chooses others")
        return chosen
    fractions = any(is_number(cell) and not cell.lstrip("-").isdecimal() for cell in table.text(first))
    if fractions and headed:
        return headed[0]
    numbered = _names_rows(table, first) and heading_key(table.heading(first)) != "id"
    if (
        fractions
        or headed
        or (numbered and counts_up(table.text(first)) and holds_row_numbers(table, columns[1]))
    ):
        raise PetfishError(
            f"{table.place}: can't tell which {table.column_word} holds the labels; "
            "give --label its heading or number (--label 1 for the first)"
        )
    return first


def _refuse_long(table: Table, labels: list[str], label: int, text: list[int], numeric: list[int]) -> None:
    for column in text:
        cells = table.text(column)
        crossed = len(numeric) == 1 and len(set(cells)) < len(set(zip(labels, cells, strict=True))) == len(
            cells
        )
        if len(set(labels)) < len(labels) and (
            crossed or heading_key(table.heading(column)) in FEATURE_HEADINGS
        ):
            chosen = [label, column, *numeric[:1]]
            example = ",".join(table.heading(at) or str(table.column_numbers[at]) for at in chosen)
            raise PetfishError(
                f"{table.place} is a long table, with a row for each feature of an item; "
                f"name its columns with --columns ITEM,FEATURE,VALUE, as in --columns {example}"
            )


def _feature_names(table: Table, columns: list[int]) -> np.ndarray | None:
    names = [table.heading(column) for column in columns]
    if not any(names) or counts_up(names):
        return None
    firsts: dict[str, int] = {}
    for column, name in zip(columns, names, strict=True):
        number = table.column_numbers[column]
        place = f"{table.place}, {table.column_word} {number}"
        if not name:
            raise PetfishError(f"{place} has no heading; give it one, or use --drop {number}")
        if firsts.setdefault(name_key(name), column) != column:
            raise PetfishError(f"{place} repeats the heading {name!r}; rename it, or use --drop {number}")
    return np.array(names)


def _find_column(table: Table, name: str, option: str) -> int:
    """By its heading or, failing that, its number in the file."""
    headings = table.header or []
    for key in str, name_key, heading_key:
        if key(name) and key(name) in (keys := [key(heading) for heading in headings]):
            return keys.index(key(name))
    if name in (numbers := [str(number) for number in table.column_numbers]):
        return numbers.index(name)
    known = did_you_mean(name, headings) or (
        f"; it has {listing(headings)}" if headings else "; with no header, give a number"
    )
    raise PetfishError(f"{option}: {table.place} has no {table.column_word} {name!r}{known}")


def read_long(path: Path, sheet: str | None, columns: Sequence[str]) -> Instances:
    """A feature that an item has no row for is 0."""
    roles = [Role(name) for name in columns]
    table = read_table(path, sheet, lambda table: has_roles(table, roles))
    if table.header is None:
        table = (
            find_body(table, roles)
            if has_roles(table, roles) and not "".join(columns).isdecimal()
            else split_at_numbers(table)
        )
    item, feature, value = used = [_find_column(table, name, "--columns") for name in columns]
    if len(set(used)) < 3:
        raise PetfishError("--columns must name three different columns: ITEM,FEATURE,VALUE")
    check_overflow(table, used if table.header else range(table.width))
    (items, item_of), (features, feature_of) = (
        distinct_names(table.names(item)),
        distinct_names(table.names(feature)),
    )
    values = read_numbers(table, [value])[:, 0]
    check_cells(table.place, len(items), len(features))

    vectors = np.zeros((len(items), len(features)))
    rows_of: dict[tuple[int, int], list[int]] = {}
    repeats, added = [], []
    for row, cell in enumerate(zip(item_of, feature_of, strict=True)):
        earlier = rows_of.setdefault(cell, [])
        if same := [before for before in earlier if values[before] == values[row]]:
            repeats.append((row, same[0]))
            continue
        if earlier:
            rows = f"rows {table.row_numbers[earlier[0]]} and {table.row_numbers[row]}"
            added.append(f"{rows} ({items[cell[0]]}, {features[cell[1]]})")
        earlier.append(row)
        vectors[cell] += values[row]
    warn_of_repeats(table, repeats, "remove them")
    if added:
        warn(
            f"{table.place}: {listing(added)} repeat a feature of an item. Their values under "
            f"{table.column_name(value)} are added, as counts; keep one row of each if they are not counts"
        )
    return Instances(
        vectors, np.array(items), features=np.array(features), name=path.stem, source=table.source
    )
