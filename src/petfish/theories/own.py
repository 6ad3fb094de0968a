"""A user's own theory: any object with `learn`, whose concepts answer the three questions."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from petfish.base.arrays import Array
from petfish.base.errors import PetfishError
from petfish.theories.protocol import Concept, Context, Product, Theory

QUESTIONS = ("typicality", "membership", "entails")


def import_theory(module: str, name: str, settings: dict[str, Any]) -> "OwnTheory":
    # An installed command doesn't look in the working folder, which is where a user's module is.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return OwnTheory(getattr(import_module(module), name)(**settings))
    except (ImportError, AttributeError, TypeError, SyntaxError) as error:
        raise PetfishError(f"can't make the theory {module}:{name}: {error}") from None


class OwnTheory(Theory):
    def __init__(self, theory: Any) -> None:
        self.theory, self.name = theory, type(theory).__name__
        if not hasattr(theory, "learn"):
            raise PetfishError(f"{self.name} is no theory: it needs the method learn(vectors, context)")

    def learn(self, vectors: Array, context: Context) -> "OwnConcept":
        return OwnConcept(self.theory.learn(vectors, context), vectors, self.name)

    @property
    def pools_instances(self) -> bool:
        return False


class OwnConcept(Concept):
    """Checks each answer, so that a slip in a new theory is named and never scored."""

    def __init__(self, concept: Any, vectors: Array, name: str) -> None:
        self.concept, self.instances, self.name = concept, vectors, name
        if missing := [question for question in QUESTIONS if not hasattr(concept, question)]:
            raise PetfishError(f"what {name}.learn returns needs the method {' and '.join(missing)}")

    def _ask(self, question: str, argument: Any, shape: tuple[int, ...]) -> Array:
        answer = np.asarray(getattr(self.concept, question)(argument), dtype=float)
        if answer.shape != shape or np.isnan(answer).any():
            raise PetfishError(f"{self.name}'s {question} must have the shape {shape}, and no NaN")
        if question != "typicality" and (np.abs(answer - 0.5) > 0.5 + 1e-9).any():
            raise PetfishError(f"{self.name}'s {question} must lie between 0 and 1")
        return answer

    def measure(self, vectors: Array) -> Array:
        return self._ask("typicality", vectors, (len(vectors),))

    def membership(self, vectors: Array) -> Array:
        return self._ask("membership", vectors, (len(vectors),))

    def log_membership(self, vectors: Array) -> Array:
        return np.log(np.maximum(self.membership(vectors), np.finfo(float).tiny))

    def entailment(self, other: Any) -> float:
        return float(self._ask("entails", other.concept if isinstance(other, OwnConcept) else other, ()))

    entails = entailment

    def __and__(self, other: Any) -> Concept:
        if not (hasattr(self.concept, "__and__") and isinstance(other, OwnConcept)):
            return Product(self, other)
        return OwnConcept(
            self.concept & other.concept, np.vstack([self.instances, other.instances]), self.name
        )
