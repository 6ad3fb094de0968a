"""What every command returns."""

from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from petfish.base.files import PathLike, write_text
from petfish.base.findings import Findings
from petfish.base.version import __version__
from petfish.report import exports, terminal
from petfish.report.view import View

JSON_FORMAT = 1


class Results:
    """Scores, and the settings that reproduce them."""

    def __init__(self, command: str, settings: dict[str, Any], findings: Findings) -> None:
        self.settings = {"command": command, "version": __version__, **settings}
        self.rows = findings.rows
        self.verdict = findings.verdict
        self.notes = findings.notes
        self._findings = findings

    def to_frame(self, table: str = "rows") -> pd.DataFrame:
        """The rows, or the table under another top-level key of the JSON."""
        return pd.DataFrame(self.rows) if table == "rows" else self._findings.tables[table].copy()

    def to_json(self) -> str:
        head = {"format": JSON_FORMAT, "settings": self.settings, "rows": self.rows}
        return exports.to_json(head | {"verdict": self.verdict, "notes": self.notes} | self._findings.tables)

    def save(self, folder: PathLike) -> None:
        write_text(Path(folder, "results.json"), self.to_json())
        for name, table in {"results": self.to_frame(), **self._findings.tables}.items():
            write_text(Path(folder, f"{name}.csv"), exports.to_csv(table))

    def __repr__(self) -> str:
        return terminal.to_text(self._views(), self._findings)

    def _views(self) -> list[View]:
        layout = import_module(f"petfish.report.views.{self.settings['command']}")
        return list(layout.views(self._findings))
