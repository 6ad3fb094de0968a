from typing import Annotated

import typer

import petfish
from petfish.cli import options


def command(
    model: options.Model,
    data: options.Data,
    level: Annotated[float, typer.Option(help="The share of a concept's new members that it accepts.")] = 0.9,
    theory: options.OwnTheory = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    transpose: options.Transpose = False,
    label: options.Label = None,
    drop: options.Drop = None,
    as_json: options.Json = False,
    out: options.Out = None,
    jobs: options.Jobs = None,
) -> None:
    """Say which of a model's concepts each new item belongs to."""
    from petfish.api.learn import load_for

    concepts = petfish.load_model(model, theory=theory)
    items = load_for(
        concepts, data, columns=columns, sheet=sheet, transpose=transpose, label=label, drop=drop, jobs=jobs
    )
    options.finish(petfish.classify(concepts, items, level=level, jobs=jobs), as_json, out)
