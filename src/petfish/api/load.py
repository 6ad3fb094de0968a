"""`petfish.load`: instances from a file, or from photographs."""

import os
from collections.abc import Sequence
from pathlib import Path

from petfish.api.encode import encode
from petfish.base.errors import PetfishError
from petfish.base.files import PathLike
from petfish.data.instance_files import read_instances
from petfish.data.instances import Instances
from petfish.spaces.encoders.stimuli import holds_photographs


def load(
    source: PathLike | Instances,
    *,
    columns: str | None = None,
    sheet: str | None = None,
    transpose: bool = False,
    label: str | None = None,
    drop: Sequence[str] | None = None,
    encoder: PathLike | None = None,
    jobs: int | None = None,
) -> Instances:
    """Reads arrays or a table, or encodes photographs with `encoder`. Instances pass through as they are.

    `columns`, `sheet`, `transpose`, `label` and `drop` say how a table is laid out.
    """
    if isinstance(source, Instances):
        return source
    if not isinstance(source, str | os.PathLike) or source == "":
        raise PetfishError("the data must be a path, or petfish.Instances(vectors, labels)")
    if not holds_photographs(Path(source)):
        return read_instances(
            source, columns=columns, sheet=sheet, transpose=transpose, label=label, drop=drop or ()
        )
    if columns or sheet or transpose or label or drop:
        raise PetfishError(
            f"{source} holds images; --columns, --sheet, --transpose, --label and --drop are for tables"
        )
    return encode(source, encoder=encoder, jobs=jobs)
