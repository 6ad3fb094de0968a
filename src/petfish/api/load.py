"""`petfish.load`: instances from a file, or from a folder of photographs."""

from collections.abc import Sequence

from petfish.base.files import PathLike
from petfish.data.instance_files import read_instances
from petfish.data.instances import Instances


def load(
    source: PathLike | Instances,
    *,
    columns: str | None = None,
    sheet: str | None = None,
    transpose: bool = False,
    label: str | None = None,
    drop: Sequence[str] | None = None,
    encoder: str | None = None,
    jobs: int | None = None,
) -> Instances:
    if isinstance(source, Instances):
        return source
    return read_instances(
        source, columns=columns, sheet=sheet, transpose=transpose, label=label, drop=drop or ()
    )
