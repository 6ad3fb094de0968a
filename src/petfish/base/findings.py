"""What a command found, before it is laid out."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

Row = dict[str, Any]


@dataclass
class Findings:
    rows: list[Row]
    # Each becomes a top-level key of the JSON, and a CSV file of that name.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    # Sentences: the answer, and what a reader must know to trust it.
    verdict: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What only the report draws. It is not part of the JSON.
    exhibits: dict[str, Any] = field(default_factory=dict)
