"""Results as JSON and CSV text."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_json(document: dict[str, Any]) -> str:
    """Strict JSON: what is undefined is null."""
    return json.dumps(_plain(document), allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    return None if value is pd.NA else value


def to_csv(table: pd.DataFrame) -> str:
    safe = table.rename(columns=_inert)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].astype(object).map(_inert)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet would run gets a leading apostrophe."""
    runs = isinstance(cell, str) and (cell.startswith(FORMULA_STARTS) or cell.lstrip().startswith("="))
    return f"'{cell}" if runs else cell
