"""Reads what people said: word pairs, typicality and conjunctions."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from petfish.base.arrays import Array
from petfish.base.errors import PetfishError, listing, warn
from petfish.base.files import PathLike
from petfish.base.names import name_key
from petfish.data.datasets import DATASETS, fetch
from petfish.data.grid import Table
from petfish.data.headers import (
    Role,
    check_overflow,
    find_body,
    has_roles,
    heading_key,
    match_roles,
    read_columns,
)
from petfish.data.judgements import CategoryRatings, Conjunctions, Pairs, Typicality
from petfish.data.numerals import mostly_numbers, read_numbers
from petfish.data.repeats import as_first_typed, distinct_names, distinct_rows
from petfish.data.table import read_table

PAIR_ROLES = (
    Role("word1", "hyponym hypo w1 child worda"),
    Role("word2", "hypernym hyper w2 parent wordb"),
    Role(
        "judgement", "judgment avgscore label score rating entails entailment gold value mean", numeric=True
    ),
    Role("relation", "type", optional=True),
)
ITEM = Role("item", "exemplar concept word stimulus member items")
CATEGORY = Role("category", "categories class")
RATING = Role("rating", "typicality score value response ratings", numeric=True)
RATER = Role("rater", "participant subject raterid participantid subjectid responseid", optional=True)
MEANS = {"mean", "average", "avg", "m", "meanrating", "meantypicality"}
SUMMARIES = MEANS | {"sd", "std", "stdev", "se", "sem", "median", "n", "count", "rank", "sum", "total", "id"}
CONJUNCTION_ROLES = (
    Role("item", "attribute exemplar feature stimulus"),
    Role("a", "concepta"),
    Role("b", "conceptb"),
    Role("rating_a", numeric=True),
    Role("rating_b", numeric=True),
    Role("rating_ab", numeric=True),
    Role("rating_ba", numeric=True, optional=True),
)


def read_pairs(path_or_name: PathLike, sheet: str | None = None) -> Pairs:
    name = str(path_or_name).lower()
    if name in DATASETS and not Path(path_or_name).is_file():
        pairs = read_pairs(fetch(name))
        return replace(pairs, name=name, source={"name": name} | pairs.source)

    table = _nouns(
        find_body(read_table(path_or_name, sheet, lambda table: has_roles(table, PAIR_ROLES)), PAIR_ROLES)
    )
    columns = match_roles(table, PAIR_ROLES)
    if table.header is None and "relation" in columns and mostly_numbers(table.text(columns["relation"])):
        warn(f"{table.place} has no header: the third column is read as the judgement, and the rest left out")
        del columns["relation"]
    if table.separator == "," and (table.header or not all(table.text(-1))):
        check_overflow(
            table,
            [columns["word1"], columns["word2"], columns["judgement"]]
            if table.header
            else range(table.width),
        )
    words = table.names(columns["word1"]), table.names(columns["word2"])
    values = read_numbers(table, [columns["judgement"]])[:, 0]
    rows = distinct_rows(table, words, values)
    relations = table.text(columns["relation"]) if "relation" in columns else None
    return Pairs(
        name=Path(path_or_name).stem,
        hyponyms=_picked(words[0], rows),
        hypernyms=_picked(words[1], rows),
        values=values[rows],
        graded=not np.isin(values, (0, 1)).all(),
        relations=relations and _picked(relations, rows),
        source=table.source,
    )


def _nouns(table: Table) -> Table:
    """HyperLex's other files mix verbs in, which would be scored as the nouns of the same spelling."""
    column = Role("POS").find([heading_key(heading) for heading in table.header or []])
    if column is None or set(parts := table.text(column)) != {"N", "V"}:
        return table
    warn(f"{table.place}: left out {parts.count('V')} pairs of verbs")
    return table.take([row for row, part in enumerate(parts) if part == "N"])


def read_typicality(path: PathLike, reverse_scale: bool = False, sheet: str | None = None) -> Typicality:
    """A reversed scale is mirrored within its range, so that high is always typical."""
    roles = ITEM, CATEGORY, RATING, RATER
    table = read_table(path, sheet, lambda table: has_roles(table, roles[:2]))
    table = find_body(table, roles[:2] if has_roles(table, roles[:2]) else roles)
    keys = [heading_key(heading) for heading in table.header or []]
    if RATING.find(keys) is not None or RATER.find(keys) is not None or table.width <= 3:
        columns = match_roles(table, roles)
        rated, rater = [columns["rating"]], columns.get("rater")
    else:
        columns = match_roles(table, roles[:2])
        rated, rater = _rater_columns(table, [at for at in range(table.width) if at not in columns.values()])
    check_overflow(table, [*columns.values(), *rated, *([] if rater is None else [rater])])

    names = [
        table.names(column) for column in (columns["item"], columns["category"], rater) if column is not None
    ]
    values = read_numbers(table, rated, gaps=True)
    rows = distinct_rows(
        table, names, values, "keep one of them, or tell them apart in a column called rater"
    )
    unrated = np.isnan(values).all(axis=1)
    if unrated.all():
        raise PetfishError(f"{table.place} holds no ratings")
    if unrated.any():
        first = table.where(int(unrated.argmax()), rated[0])
        warn(f"{first} has no rating; such rows are left out ({unrated.sum()})")
    if reverse_scale:
        values = np.nanmin(values) + np.nanmax(values) - values
    by_category = defaultdict(list)
    for row in rows:
        if not unrated[row]:
            by_category[name_key(names[1][row])].append(row)
    categories = [
        _category(values[rows], *(_picked(n, rows) for n in names)) for rows in by_category.values()
    ]
    return Typicality(Path(path).stem, categories, table.source | {"reverse_scale": reverse_scale})


def _rater_columns(table: Table, rest: list[int]) -> tuple[list[int], int | None]:
    """The columns of ratings where none is called `rating`, and the column that names raters, if any."""
    numeric = [column for column in rest if mostly_numbers(table.text(column))]
    text = [column for column in rest if column not in numeric]
    if table.header is None and len(rest) == 2:
        if len(text) == 1:
            return numeric, text[0]
        raise PetfishError(
            f"{table.place} needs a header to tell a rater from a rating: item,category,rating,rater"
        )
    means = [column for column in numeric if heading_key(table.heading(column)) in MEANS][:1]
    raters = [
        column
        for column in numeric
        if heading_key(table.heading(column)) not in SUMMARIES and (table.heading(column) or not table.header)
    ]
    if means and not (raters and _is_their_mean(table, raters, means)):
        raters = means
    if not raters:
        raise PetfishError(f"{table.place} has no column of numbers; it needs item,category,rating")
    if rest := [table.column_name(column) for column in rest if column not in raters]:
        warn(f"{table.place}: left out the columns {listing(rest)}, which are not a rater's ratings")
    if len(raters) > 1 and any(table.heading(column).replace(" ", "").isalpha() for column in raters):
        taken = listing(map(table.column_name, raters))
        warn(f"{table.place}: read each of {taken} as a rater; to read one column alone, call it rating")
    return raters, None


def _is_their_mean(table: Table, raters: list[int], means: list[int]) -> bool:
    values = np.ma.masked_invalid(read_numbers(table, raters + means, gaps=True))
    return bool(np.ma.allclose(values[:, :-1].mean(axis=1), values[:, -1], atol=0.051))


def _category(
    values: Array, items: list[str], category: list[str], raters: list[str] | None = None
) -> CategoryRatings:
    if raters is None:
        return CategoryRatings(category[0], items, values[:, ~np.isnan(values).all(axis=0)])
    (items, rows), (raters, columns) = distinct_names(items), distinct_names(raters)
    ratings = np.full((len(items), len(raters)), np.nan)
    ratings[rows, columns] = values[:, 0]
    return CategoryRatings(category[0], items, ratings)


def read_conjunctions(path: PathLike, sheet: str | None = None) -> Conjunctions:
    table, columns = read_columns(path, sheet, CONJUNCTION_ROLES)
    names = [table.names(columns[role.name]) for role in CONJUNCTION_ROLES if not role.numeric]
    rated = [columns[role.name] for role in CONJUNCTION_ROLES if role.numeric and role.name in columns]
    values = read_numbers(table, rated[:3] if not any(table.text(rated[-1])) else rated)
    rows = distinct_rows(table, names, values, "keep one of them, or give each item's mean")
    items, a, b = (_picked(as_first_typed(column), rows) for column in names)
    return Conjunctions(Path(path).stem, items, a, b, *values[rows].T.copy(), source=table.source)


def _picked(names: list[str], rows: list[int]) -> list[str]:
    return [names[row] for row in rows]
