"""Cells to numbers. What could be read in two ways is refused."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petfish.base.arrays import Array
from petfish.base.errors import PetfishError
from petfish.data.grid import SAMPLE_ROWS, TEXT, Table

TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
MISSING = {"", "na", "n/a", "nan", "null", "none", "#n/a", ".", "-", "–", "—", "?"}
PLAIN = r"[-+−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+−]?[0-9]+)?"
# 1,234 and 1.234 are either a little over one or over a thousand.
DOUBTFUL = r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}"
GROUPED = re.compile(
    r"(?P<whole>[-+−]?[1-9][0-9]{0,2}(?P<mark>[.,' \xa0\u202f])[0-9]{3}(?:(?P=mark)[0-9]{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<fraction>[0-9]+))?"
)
NUMBER = re.compile(f"{PLAIN}|{GROUPED.pattern}")


def is_number(cell: str) -> bool:
    return cell.lower() in TRUTHS or NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def mostly_numbers(cells: Sequence[str]) -> bool:
    """Also true where every cell is missing: such a column is a fault to name, not text."""
    given = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, given)) >= len(given)


def is_text(table: Table, column: int) -> bool:
    return not mostly_numbers(table.text(column, slice(SAMPLE_ROWS))) and not mostly_numbers(
        table.text(column)
    )


def read_numbers(table: Table, columns: Sequence[int], *, gaps: bool = False, way_out: str = "") -> Array:
    """Rows × columns of finite numbers, with NaN for a missing one if `gaps` are allowed."""
    values = np.full((len(columns), len(table)), np.nan)
    unusual = {}
    for index, column in enumerate(columns):
        with suppress(pa.ArrowInvalid):
            values[index] = (
                table.columns[column].cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            )
        if not np.isfinite(values[index]).all():
            unusual[index] = column
    if any(
        pc.any(pc.match_substring(cells, ",")).as_py()
        for _, cells in _text_columns(table, [*unusual.values()])
    ):
        _check_marks(table, columns)

    for index, column in unusual.items():
        cells = table.columns[column].cast(TEXT).fill_null("")
        plain = pc.match_substring_regex(cells, f"^({PLAIN})$")
        pointed = pc.replace_substring(pc.replace_substring(cells, ",", "."), "−", "-")
        values[index] = pc.if_else(plain, pointed, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
        for row in np.flatnonzero(~np.isfinite(values[index])).tolist():
            cell = cells[row].as_py()
            values[index, row] = _unusual_number(cell)
            if np.isnan(values[index, row]) and not (gaps and is_missing(cell)):
                fault = f"holds {cell[:40]!r}, which is not a finite number" if cell else "is empty"
                way_out = way_out or f"remove the {table.row_word}"
                raise PetfishError(f"{table.where(row, column)} {fault}; type a number there, or {way_out}")
    return np.ascontiguousarray(values.T)


def _unusual_number(cell: str) -> float:
    if grouped := GROUPED.fullmatch(cell):
        whole = grouped["whole"].replace(grouped["mark"], "").replace("−", "-")
        value = float(f"{whole}.{grouped['fraction'] or 0}")
        return value if np.isfinite(value) else np.nan
    return TRUTHS.get(cell.lower(), np.nan)


def _text_columns(table: Table, columns: Sequence[int]) -> list[tuple[int, pa.Array]]:
    return [(column, table.columns[column]) for column in columns if table.columns[column].type == TEXT]


def _check_marks(table: Table, columns: Sequence[int]) -> None:
    """A doubtful cell's mark is decimal only if other cells show that mark, and not the other, to be."""

    def first(pattern: str, unless: str = "^$") -> tuple[int, int] | None:
        for column, cells in _text_columns(table, columns):
            found = pc.and_not(
                pc.match_substring_regex(cells, pattern), pc.match_substring_regex(cells, unless)
            )
            if (row := pc.index(found, True).as_py()) >= 0:
                return row, column
        return None

    shown = {mark for mark in ".," if first(f"^[^{mark}]*[{mark}][0-9]+([eE].*)?$", unless=f"^{DOUBTFUL}$")}
    for mark in ",.":
        settled = shown == {mark} or (mark == "." and not shown)
        if not settled and (doubtful := first(f"^{DOUBTFUL.replace('.,', mark)}$")):
            cell = table.columns[doubtful[1]][doubtful[0]].as_py()
            raise PetfishError(
                f"{table.where(*doubtful)} holds {cell}, where {mark!r} may mark decimals or thousands; "
                "save the numbers with decimal points and no thousands separators"
            )
