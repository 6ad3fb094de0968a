"""The one table reader: delimited text, workbooks, Parquet, and a table in a zip archive."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from petfish.base.errors import PetfishError, listing, warn
from petfish.base.files import PathLike
from petfish.base.limits import MAX_TENSOR_NUMBERS, MAX_WORKBOOK_BYTES, check_unpacked_size
from petfish.base.names import name_key
from petfish.data.delimited import split_rows
from petfish.data.grid import Table
from petfish.data.text import BLANKS, as_text, decode, read_bytes, source_of

ZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
# Of the many tables in HyperLex's archive, the one that is meant.
HYPERLEX_NOUNS = "nouns-verbs/hyperlex-nouns.txt"
# A sheet is held as a full rectangle, at 32 bytes a cell, however few cells are filled.
MAX_SHEET_CELLS = MAX_WORKBOOK_BYTES // 32


def read_table(
    path: PathLike, sheet: str | None = None, suits: Callable[[Table], bool] | None = None
) -> Table:
    """The cells, less empty rows and columns. With no `sheet`, a workbook's first that `suits` is read."""
    content = read_bytes(path)
    place = str(path)
    try:
        if content.startswith(ZIP):
            table = _from_archive(Path(path), content, sheet, suits)
        elif content.startswith(OLD_EXCEL):
            table = _from_workbook(place, content, sheet, suits)
        elif content.startswith(PARQUET) and (content.endswith(PARQUET) or b"\0" in content):
            table = _from_parquet(place, content)
        else:
            table = _from_text(place, content)
    except (
        zipfile.BadZipFile,
        zlib.error,
        CalamineError,
        pa.ArrowException,
        OSError,
        RuntimeError,
        EOFError,
    ):
        raise PetfishError(f"{path} is cut short, damaged or locked with a password") from None
    if not len(table) or not table.width:
        raise PetfishError(f"{table.place} is empty")
    table.source = source_of(path, content) | table.source
    return table


def _from_text(place: str, content: bytes) -> Table:
    separator, rows = split_rows(decode(content, place), place)
    table = _from_rows(place, rows)
    table.separator = separator
    return table


def _from_archive(
    path: Path, content: bytes, sheet: str | None, suits: Callable[[Table], bool] | None
) -> Table:
    check_unpacked_size(path, MAX_WORKBOOK_BYTES)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if "[Content_Types].xml" in names or "content.xml" in names:
            _check_extents(archive, str(path))
            return _from_workbook(str(path), content, sheet, suits)
        files = [name for name in names if not name.endswith("/") and PurePosixPath(name).name[:1] != "."]
        chosen = [name for name in files if name.endswith(HYPERLEX_NOUNS)] or files
        if len(chosen) != 1:
            raise PetfishError(f"{path} holds {len(files)} files ({listing(files)}); unpack it and name one")
        return _from_text(f"{path} ({chosen[0]})", archive.read(chosen[0]))


def _check_extents(archive: zipfile.ZipFile, place: str) -> None:
    """One stray cell far from the rest would otherwise take all the memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            letters, rows = {b"A"}, {b"1"}
            with archive.open(name) as stream:
                while piece := stream.read(2**22):
                    # A cell that closes at once holds only a style.
                    cells = re.findall(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"[^>/]*>', piece)
                    letters.update(letter for letter, _ in cells)
                    rows.update(row for _, row in cells)
            last = max(letters, key=lambda letter: (len(letter), letter))
            width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last)))
            check_cells(place, max(map(int, rows)), width, MAX_SHEET_CELLS)


def _from_workbook(
    place: str, content: bytes, sheet: str | None, suits: Callable[[Table], bool] | None
) -> Table:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [one for one in workbook.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]

    def read(name: str) -> Table:
        rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
        table = _from_rows(f"{place} (sheet {name})", enumerate(([*map(as_text, row)] for row in rows), 1))
        table.lengths, table.source = None, {"sheet": name}
        return table

    if sheet is not None:
        known = {str(number): one.name for number, one in enumerate(sheets, 1)}
        known |= {name_key(one.name): one.name for one in sheets}
        if name_key(str(sheet)) not in known:
            names = listing((repr(one.name) for one in sheets), 20)
            raise PetfishError(f"{place} has no sheet {sheet!r}; give --sheet one of {names}")
        return read(known[name_key(str(sheet))])

    tables = [
        table for one in sheets if one.visible == SheetVisibleEnum.Visible and len(table := read(one.name))
    ]
    # A sheet of one column is a cover or notes.
    tables = (
        [table for table in tables if suits and suits(table)]
        or [table for table in tables if table.width > 1]
        or tables
    )
    if not tables:
        raise PetfishError(f"{place} is empty")
    if len(tables) > 1:
        others = listing(table.source["sheet"] for table in tables[1:])
        warn(f"read {tables[0].place}, and not {others}; --sheet chooses another")
    return tables[0]


def _from_parquet(place: str, content: bytes) -> Table:
    file = pq.ParquetFile(pa.BufferReader(content))
    check_cells(place, file.metadata.num_rows, file.metadata.num_columns)
    data = file.read()
    # pandas keeps a frame's index, often its labels, in the last columns.
    index = (data.schema.pandas_metadata or {}).get("index_columns", [])
    header, columns = [], []
    for name, chunks in sorted(
        zip(data.column_names, data.columns, strict=True), key=lambda c: c[0] not in index
    ):
        parts = _scalar_columns(chunks.combine_chunks(), f"{place}, column {name!r}")
        heading = "" if name.startswith("__index_level_") else name.strip(BLANKS)
        header += [heading] if len(parts) == 1 else [str(number) for number in range(len(parts))]
        columns += parts
    return Table(place, columns, np.arange(len(data)) + 1, list(range(1, len(columns) + 1)), header)


def _scalar_columns(column: pa.Array, place: str) -> list[pa.Array]:
    if isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        lengths = pc.list_value_length(column).unique().to_pylist()
        if len(lengths) != 1 or not lengths[0]:
            raise PetfishError(f"{place} holds lists that are empty or of unequal lengths")
        check_cells(place, len(column), lengths[0])
        return [
            part for at in range(lengths[0]) for part in _scalar_columns(pc.list_element(column, at), place)
        ]
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return [column]
    return [pc.utf8_trim(pa.array(map(as_text, column.to_pylist()), pa.large_string()), BLANKS)]


def _from_rows(place: str, rows: Iterable[tuple[int, list[str]]]) -> Table:
    numbers: list[int] = []
    pieces = [pa.array([], pa.large_list(pa.large_string()))]
    for batch in _batches(rows):
        numbers += [number for number, _ in batch]
        pieces.append(pa.array([row for _, row in batch], pieces[0].type))
    lists = pa.concat_arrays(pieces)
    del pieces
    bounds = lists.offsets.to_numpy()
    cells = pc.utf8_trim(lists.values, BLANKS)
    del lists
    filled = np.append(0, np.cumsum(pc.not_equal(cells, "").to_numpy(zero_copy_only=False)))
    kept = np.flatnonzero(np.diff(filled[bounds]))
    starts, lengths = bounds[kept], np.diff(bounds)[kept]
    width = int(lengths.max(initial=0))
    check_cells(place, len(kept), width)
    columns = {}
    for column in range(width):
        cell_indices = np.minimum(starts + column, len(cells) - 1)
        if ((filled[cell_indices + 1] > filled[cell_indices]) & (column < lengths)).any():
            columns[column + 1] = cells.take(pa.array(cell_indices, mask=column >= lengths)).fill_null("")
    return Table(
        place, list(columns.values()), np.array(numbers, dtype=int)[kept], list(columns), lengths=lengths
    )


def _batches(rows: Iterable[tuple[int, list[str]]]) -> Iterator[list[tuple[int, list[str]]]]:
    """So that few cells are Python strings at any one time."""
    rest = iter(rows)
    while batch := list(islice(rest, 200)):
        yield batch


def check_cells(place: str, rows: int, columns: int, limit: int = MAX_TENSOR_NUMBERS) -> None:
    if rows * columns > limit:
        raise PetfishError(
            f"{place} spans {rows:,} × {columns:,} cells, past the limit of {limit:,}; "
            "remove stray cells, or save vectors this large as .npy"
        )
