"""`petfish.Lexicon`: words and their meanings, and the meaning of any phrase that they make."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from petfish.base.arrays import Array, unit_rows
from petfish.base.errors import PetfishError, did_you_mean, warn
from petfish.base.names import name_key
from petfish.composition import ambiguity, cautions
from petfish.composition.definitions import Definitions, as_tensor, by_key, is_names
from petfish.composition.labelled import feature_order, in_order
from petfish.composition.nouns import Members, Nouns
from petfish.composition.vocabulary import Vocabulary
from petfish.composition.word_tables import resolve_files
from petfish.grammar.network import Contraction
from petfish.grammar.parser import parse
from petfish.grammar.reading import Reading
from petfish.grammar.types import NOUN, SENTENCE, read_type

MOST_PLANS = 1024


class Lexicon:
    """Meanings that grammar composes. Every array is copied.

    nouns: a vector, or a list of member nouns to be summed at unit length.
    adjectives: a matrix; a vector, copied by Δ; a list of argument nouns, summed and copied; or example
        phrases `{noun: vector}`, fitted with the penalty `ridge`.
    verbs: a matrix, subject by object; a (d, S, d) tensor; a vector or a (d, S) matrix if intransitive; or
        rows of `(subject, verb, object[, count])`. An adjective or a verb may also be a file.
    words: the user's own types, as `{word: {type: tensor}}`, with an axis for each simple type.
    density: meanings are density matrices. A noun may then be one, and a list of nouns is their mixture.
    """

    def __init__(
        self,
        nouns: Mapping[str, Any],
        *,
        adjectives: Mapping[str, Any] | None = None,
        verbs: Mapping[str, Any] | None = None,
        words: Mapping[str, Mapping[str, Any]] | None = None,
        ridge: float = 1.0,
        density: bool = False,
    ) -> None:
        nouns = by_key(nouns, "nouns")
        features = feature_order(nouns)
        nouns, adjectives, verbs, words = (
            in_order(one, features) for one in (nouns, adjectives, verbs, words)
        )
        lists = {key: value for key, value in nouns.items() if is_names(value)}
        states = _states({key: value for key, value in nouns.items() if key not in lists}, density)
        table = _table(states, {} if density else lists)
        adjectives, verbs = resolve_files(
            adjectives, verbs, None if features is None else features.to_numpy(str), table.width
        )
        senses = []
        if density:
            states |= {key: ambiguity.mixture(lists[key], states, f"the noun {key!r}") for key in lists}
            senses += [ambiguity.mixed_noun(key, state) for key, state in states.items() if state.ndim == 2]
            for key, names in (lists | adjectives).items():
                if is_names(names):
                    state = ambiguity.mixture(names, states, f"the adjective {key!r}")
                    senses.append(ambiguity.mixed_adjective(key, state))
                    adjectives.pop(key, None)
        define = Definitions(table, ridge)
        senses += define.senses(adjectives, verbs)
        senses += [
            sense for key, value in by_key(words, "words").items() for sense in define.typed(key, value)
        ]
        self._vocabulary = Vocabulary(table, senses, doubled=density)
        self._plans: dict[Any, tuple[Contraction, list[str]]] = {}

    def parse(self, phrase: str, *, reading: int = 1, target: str | None = None) -> Reading:
        """One of the phrase's readings, with their count. `target` is a type: by default `n`, then `s`."""
        targets = (NOUN, SENTENCE) if target is None else (read_type(target),)
        return parse(phrase, self._vocabulary, reading, targets)

    def meaning(
        self, phrase: str, *, reading: int | None = None, target: str | None = None, unit: bool = False
    ) -> Array:
        """A new array with an axis for each wire of the phrase's type. A truth value has no axis.

        With `unit` it has length 1, or trace 1 if it is a density matrix; a zero meaning stays zero.
        """
        contraction, warnings = self._plan(phrase, reading, target)
        for warning in warnings:
            warn(warning)
        result = contraction.run()
        if not unit:
            return result.value()
        digits = np.asarray(result.digits, dtype=np.float64)
        if self._vocabulary.doubled:
            return np.asarray(digits / (np.trace(ambiguity.as_square(digits)) or 1))
        return unit_rows(digits.ravel()).reshape(digits.shape)

    def entropy(self, phrase: str, *, reading: int | None = None) -> float:
        """How ambiguous the phrase is: the von Neumann entropy of its density matrix, in bits."""
        if not self._vocabulary.doubled:
            raise PetfishError("entropy needs density matrices: make the Lexicon with density=True")
        state = self.meaning(phrase, reading=reading, unit=True)
        if not state.any():
            raise PetfishError(f"the meaning of {phrase!r} is zero, so it has no entropy")
        return ambiguity.von_neumann_entropy(state)

    def _plan(self, phrase: str, reading: int | None, target: str | None) -> tuple[Contraction, list[str]]:
        key = repr((phrase, reading, target))
        if (known := self._plans.get(key)) is None:
            parsed = self.parse(phrase, reading=1 if reading is None else reading, target=target)
            contraction, warnings = self._vocabulary.connect(parsed), []
            if reading is None and parsed.count > 1:
                warnings.append(cautions.ambiguous(phrase, parsed, "reading="))
            if contraction.depends_on_basis:
                warnings.append(cautions.basis_dependent(phrase))
            if len(self._plans) >= MOST_PLANS:
                self._plans.clear()
            known = self._plans[key] = contraction, warnings
        return known


def _states(nouns: dict[str, Any], density: bool) -> dict[str, Array]:
    """Each noun's vector or density matrix."""
    if not nouns:
        raise PetfishError("a Lexicon needs at least one noun with a vector")
    states = {key: as_tensor(value, f"the noun {key!r}") for key, value in nouns.items()}
    first = next(iter(states))
    for key, state in states.items():
        what = f"the noun {key!r}"
        if density and state.ndim == 2 and state.shape == state.T.shape:
            ambiguity.check_density(state, what)
        elif state.ndim != 1:
            raise PetfishError(
                f"{what} has the shape {state.shape}, but must be a vector or, if density=True, square"
            )
        if len(state) != len(states[first]):
            raise PetfishError(f"{what} has {len(state)} dimensions, but {first!r} has {len(states[first])}")
    return states


def _table(states: dict[str, Array], lists: dict[str, list[str]]) -> Nouns:
    vectors = {key: state for key, state in states.items() if state.ndim == 1}
    rows = {key: row for row, key in enumerate(vectors)}
    known = {key: Members(row) for key, row in rows.items()}
    for key, names in lists.items():
        for name in names:
            if name_key(name) not in rows:
                near = did_you_mean(name_key(name), rows)
                raise PetfishError(
                    f"the noun {key!r} lists {name!r}, which is not a noun with a vector{near}"
                )
        known[key] = Members(None, tuple(rows[name_key(name)] for name in names))
    width = len(next(iter(states.values())))
    return Nouns(np.array(list(vectors.values())).reshape(-1, width), known)
