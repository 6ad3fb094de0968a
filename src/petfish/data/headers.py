"""Finds a table's header below any title, and which column holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from petfish.base.errors import PetfishError, did_you_mean, listing, warn
from petfish.base.files import PathLike
from petfish.base.names import name_key
from petfish.data.grid import Table
from petfish.data.numerals import is_missing, is_number, mostly_numbers
from petfish.data.table import read_table

# What pandas and readr write for a column of row names that they have read back.
NO_NAME = re.compile(r"|Unnamed: 0(\.\d+)?|\.\.\.1")
LABEL_HEADINGS = {
    "label", "labels", "item", "concept", "exemplar", "word", "stimulus", "name", "class", "category",
    "feature",
}  # fmt: skip


@dataclass(frozen=True)
class Role:
    """A column that a reader looks for. A file with no header has them in the order of its roles."""

    name: str
    # Other headings, as `heading_key` gives them, the likeliest first.
    aliases: str = ""
    numeric: bool = False
    optional: bool = False

    def find(self, keys: list[str]) -> int | None:
        return next(
            (keys.index(key) for key in [heading_key(self.name), *self.aliases.split()] if key in keys), None
        )


def heading_key(heading: str) -> str:
    """`Rating A`, `rating_a` and R's `rating.a` are one heading."""
    return re.sub(r"[\s.#-]", "", name_key(heading))


def read_columns(path: PathLike, sheet: str | None, roles: Sequence[Role]) -> tuple[Table, dict[str, int]]:
    """The rows below the header, and the column of each role that the file has."""
    table = find_body(read_table(path, sheet, lambda table: has_roles(table, roles)), roles)
    columns = match_roles(table, roles)
    check_overflow(table, list(columns.values()))
    return table, columns


def has_roles(table: Table, roles: Sequence[Role]) -> bool:
    return _named_row([table.header] if table.header else table.top(), roles) is not None


def find_body(table: Table, roles: Sequence[Role]) -> Table:
    if table.header is None:
        top = table.top()
        row = _named_row(top, roles)
        if row is not None:
            if any(_filled(above) >= _filled(top[row]) for above in top[:row]):
                warn(f"{table.place}: left out the rows above the header, row {table.row_numbers[row]}")
            table = below_header(table, row)
        elif any(role.numeric and not role.optional for role in roles):
            table = split_at_numbers(table)
        else:
            table = without_title(table)
    if (
        table.header
        and table.width > 1
        and NO_NAME.fullmatch(table.header[0])
        and holds_whole_numbers(table, 0)
    ):
        return table.select(range(1, table.width))
    return table


def match_roles(table: Table, roles: Sequence[Role]) -> dict[str, int]:
    """By heading. Roles that no heading names take the columns left over, in order."""
    keys = [heading_key(table.heading(column)) for column in range(table.width)]
    columns = {role.name: column for role in roles if (column := role.find(keys)) is not None}
    for column in columns.values():
        if keys.count(keys[column]) > 1:
            raise PetfishError(
                f"{table.place} has two columns called {table.column_name(column)}; rename one"
            )
    unnamed = [role for role in roles if role.name not in columns and not (role.optional and table.header)]
    needed = [role.name for role in unnamed if not role.optional]
    spare = [column for column in range(table.width) if column not in columns.values()]
    if needed and (len(spare) < len(needed) or (table.header and len(spare) > len(needed))):
        has = (
            f"its headings are {listing(table.header, 10)}" if table.header else f"it has only {table.width}"
        )
        wanted = ",".join(role.name for role in roles if not role.optional)
        raise PetfishError(f"{table.place} has no column for {listing(needed)}: it needs {wanted}, and {has}")
    guessed = dict(zip((role.name for role in unnamed), spare, strict=False))
    if table.header and guessed:
        taken = ", ".join(f"{table.column_name(column)} as {role}" for role, column in guessed.items())
        warn(f"{table.place}: read {taken}; if that is wrong, give the columns those names")
    return columns | guessed


def find_column(table: Table, name: str, option: str) -> int:
    """By its heading or, failing that, its number in the file."""
    headings = table.header or []
    for key in str, name_key, heading_key:
        if key(name) and key(name) in (keys := [key(heading) for heading in headings]):
            return keys.index(key(name))
    if name in (numbers := [str(number) for number in table.column_numbers]):
        return numbers.index(name)
    has = f"; it has {listing(headings)}" if headings else "; with no header, give a number"
    near = did_you_mean(name, headings)
    raise PetfishError(f"{option}: {table.place} has no {table.column_word} {name!r}{near or has}")


def check_overflow(table: Table, used: Sequence[int]) -> None:
    """Cells past the last column in use are likely a name or a decimal, split at its separator."""
    last = max(column for column in range(table.width) if table.heading(column) or column in used)
    if last in used:
        for column in range(last + 1, table.width):
            for row, cell in enumerate(table.text(column)):
                if cell:
                    raise PetfishError(
                        f"{table.where(row, column)} holds {cell[:40]!r}, past the last column; remove "
                        "it, give its column a heading, or quote the cell that holds the separator"
                    )


def split_at_numbers(table: Table) -> Table:
    """The header is the row that best fits the columns, of those above the first row of numbers."""
    top = table.top()
    lower = top[len(top) // 2 :] if len(top) > 6 else top[-1:]
    cells = [[row[column] for row in lower if not is_missing(row[column])] for column in range(table.width)]
    numeric = [column for column in range(1, table.width) if cells[column] and mostly_numbers(cells[column])]

    full = max(map(_filled, lower))

    def misfit(row: list[str]) -> tuple[bool, int]:
        return heading_key(row[0]) not in LABEL_HEADINGS | {""}, abs(_filled(row) - full)

    def is_data(row: list[str]) -> bool:
        numbers = sum(is_number(row[column]) for column in numeric)
        return numbers > 0 and 2 * numbers >= sum(not is_missing(row[column]) for column in numeric)

    def is_full(row: list[str]) -> bool:
        return 2 * _filled(row) >= full and (_filled(row) > 1 or table.width == 2)

    first = next((index for index, row in enumerate(top) if is_data(row) and is_full(row)), None)
    if first is None:
        first = next((index + 1 for index, row in enumerate(top) if _filled(row) > 1), len(top))
    above = [index for index in range(first) if is_full(top[index]) and any(top[index][1:])]
    if above:
        return below_header(table, min(above, key=lambda index: misfit(top[index])))
    return without_title(table)


def without_title(table: Table) -> Table:
    start = next((index for index, row in enumerate(table.top()) if _filled(row) > 1), 0)
    return _tidy(table.take(np.arange(start, len(table))))


def below_header(table: Table, row: int) -> Table:
    header, start = table.row(row), row + 1
    # Qualtrics follows the header with each question's text, and then with its identifier.
    for extra in range(start, min(start + 2, len(table))):
        if any(cell.startswith('{"ImportId"') for cell in table.row(extra)):
            start = extra + 1
    if start >= len(table):
        raise PetfishError(f"{table.place} has a header, but no rows below it")
    body = replace(table.take(np.arange(start, len(table))), header=header)
    short = table.lengths is not None and bool((table.lengths[start:] == table.lengths[row] + 1).all())
    # R's write.table leaves out the heading of its row names.
    if short and not header[-1] and table.column_numbers[-1] == table.width and _has_row_names(body):
        body.header = ["", *header[:-1]]
    return _tidy(body)


def holds_whole_numbers(table: Table, column: int) -> bool:
    return all(cell.removeprefix("-").isdecimal() for cell in table.text(column))


def _has_row_names(body: Table) -> bool:
    names = body.text(0)
    # In comma-separated text, the extra cell may be the second half of a decimal.
    return len(set(names)) == len(names) and (body.separator != "," or not holds_whole_numbers(body, -1))


def _named_row(top: list[list[str]], roles: Sequence[Role]) -> int | None:
    for index, row in enumerate(top):
        keys = [heading_key(cell) for cell in row]
        if all(role.optional or role.find(keys) is not None for role in roles):
            return index
    return None


def _tidy(table: Table) -> Table:
    """Drops the columns that only a title filled."""
    columns = range(table.width)
    return table.select(
        [at for at in columns if table.heading(at) or any(cell.as_py() for cell in table.columns[at])]
    )


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))
