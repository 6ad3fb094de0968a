"""Meanings given as pandas objects, whose features are matched by name and not by place."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from petfish.base.errors import PetfishError


def feature_order(nouns: Mapping[str, Any]) -> pd.Index | None:
    """That of the first noun which names its features."""
    indexes = (value.index for value in nouns.values() if isinstance(value, pd.Series | pd.DataFrame))
    return next((index for index in indexes if not isinstance(index, pd.RangeIndex)), None)


def in_order(value: Any, features: pd.Index | None, word: str = "") -> Any:
    """The value, or each value of a mapping, with every named axis of features in their order."""
    if isinstance(value, Mapping):
        return {key: in_order(item, features, word or key) for key, item in value.items()}
    if features is not None and isinstance(value, pd.Series | pd.DataFrame):
        for axis, names in enumerate(value.axes):
            if len(names) != len(features) or isinstance(names, pd.RangeIndex) or names.equals(features):
                continue
            if not names.is_unique or set(names) != set(features):
                raise PetfishError(f"{word!r} doesn't name the same features as the first noun")
            value = value.reindex(features, axis=axis)
    return value
