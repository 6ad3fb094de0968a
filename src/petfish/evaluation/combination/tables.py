"""The tables that stand behind the scores. Every rating in them is on the scale of 0 to 1."""

import numpy as np
import pandas as pd

from petfish.base.arrays import Array
from petfish.composition.phenomena import Found
from petfish.composition.rules.ratings import ORDERS, Ratings, positions
from petfish.evaluation.combination.scores import cosine
from petfish.evaluation.combination.trials import Trial


def predictions_table(ratings: Ratings, trials: list[Trial]) -> pd.DataFrame:
    entries = _entries(ratings)
    return _by_rule(
        {
            trial.rule.name: entries.assign(fitted=trial.fit.predicted, held_out=trial.held_out)
            for trial in trials
        }
    )


def phenomena_table(sources: dict[str, Ratings], found: dict[str, dict[str, Found]]) -> pd.DataFrame:
    """Every counted case, the largest first."""
    tables = {}
    for rule, ratings in sources.items():
        entries = _entries(ratings)
        tables[rule] = pd.concat([_cases(name, cases, entries) for name, cases in found[rule].items()])
    return _by_rule(tables)


def cosines_table(ratings: Ratings, trials: list[Trial], shuffled: Array) -> pd.DataFrame:
    """For each pair and order, as in Coecke and Lewis's Tables 5 and 6."""
    groups = positions(2 * ratings.pair + ratings.order)
    rows = [
        (
            trial.rule.name,
            *ratings.pair_names[ratings.pair[where[0]]],
            ORDERS[ratings.order[where[0]]],
            float(cosine(trial.fit.predicted[where], ratings.rated[where])),
            float(cosine(trial.on_shuffled[:, where], shuffled[:, where]).mean()),
            len(where),
        )
        for trial in trials
        for where in groups
    ]
    return pd.DataFrame(rows, columns=["rule", "a", "b", "order", "cosine", "shuffled", "n"])


def weights_table(ratings: Ratings, trials: list[Trial]) -> pd.DataFrame:
    rows = [
        (
            trial.rule.name,
            *((None, None) if pair is None else ratings.pair_names[pair]),
            None if order is None else ORDERS[order],
            term,
            weight,
        )
        for trial in trials
        for (pair, order, term), weight in trial.fit.weights.items()
    ]
    return pd.DataFrame(rows, columns=["rule", "a", "b", "order", "term", "weight"])


def _entries(ratings: Ratings) -> pd.DataFrame:
    a, b = np.array(ratings.pair_names, dtype=object)[ratings.pair].T
    item = np.array(ratings.item_names, dtype=object)[ratings.item]
    names = pd.DataFrame({"item": item, "a": a, "b": b, "order": np.take(ORDERS, ratings.order)})
    return names.assign(rating_a=ratings.a, rating_b=ratings.b, rating=ratings.rated)


def _cases(phenomenon: str, found: Found, entries: pd.DataFrame) -> pd.DataFrame:
    cases = entries.iloc[found.entries].assign(size=found.sizes)
    cases.insert(0, "phenomenon", phenomenon)
    # An order effect belongs to a whole row, and dominance to a whole pair.
    blank = {
        "order-effect": ["order", "rating"],
        "dominance": ["item", "order", "rating_a", "rating_b", "rating"],
    }
    cases.loc[:, blank.get(phenomenon, [])] = np.nan
    return cases.sort_values("size", key=lambda sizes: -sizes.abs().round(9), kind="stable")


def _by_rule(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["rule"]).reset_index("rule").reset_index(drop=True)
