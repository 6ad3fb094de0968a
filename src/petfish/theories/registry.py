"""From a spec such as `exemplar:metric=cityblock` to a theory."""

import dataclasses
import json
import math
from typing import Any, get_args

from petfish.base.errors import PetfishError, did_you_mean
from petfish.theories.box import BoxTheory
from petfish.theories.density import DensityTheory
from petfish.theories.exemplar import ExemplarTheory
from petfish.theories.gaussian import GaussianTheory
from petfish.theories.hull import HullTheory, SoftHullTheory, StrictHullTheory
from petfish.theories.mixture import MixtureTheory
from petfish.theories.own import OwnTheory, import_theory
from petfish.theories.protocol import Theory
from petfish.theories.resemblance import ResemblanceTheory

THEORIES: dict[str, Any] = {
    "hull-strict": StrictHullTheory,
    "hull-soft": SoftHullTheory,
    "hull": HullTheory,
    "gaussian": GaussianTheory,
    "resemblance": ResemblanceTheory,
    "exemplar": ExemplarTheory,
    "mixture": MixtureTheory,
    "box": BoxTheory,
    "density": DensityTheory,
}
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
LARGEST_SETTING = 1e9


def make_theory(spec: Any) -> Theory:
    """`name[:key=value,...]`, `module:Class[:key=value,...]`, or a user's own theory object."""
    if not isinstance(spec, str):
        return spec if isinstance(spec, Theory) else OwnTheory(spec() if isinstance(spec, type) else spec)
    head, _, rest = (part.strip() for part in spec.partition(":"))
    if head.lower() in THEORIES:
        return _built_in(head.lower(), _split_settings(rest.lower(), spec))
    name, _, rest = rest.partition(":")
    if name.isidentifier() and all(part.isidentifier() for part in head.split(".")):
        settings = {key: _number_or_text(text) for key, text in _split_settings(rest, spec).items()}
        return import_theory(head, name, settings)
    hint = did_you_mean(head, THEORIES) or f"; choose from {', '.join(THEORIES)}, or give module:Class"
    raise PetfishError(f"unknown theory {head!r}{hint}")


def theory_name(spec: Any) -> str:
    """As typed, or an object's class."""
    return spec if isinstance(spec, str) else (spec if isinstance(spec, type) else type(spec)).__name__


def named_theories(specs: list[Any]) -> dict[str, Theory]:
    named: dict[str, Theory] = {}
    for spec in specs:
        name = theory_name(spec)
        named[f"{name} {len(named) + 1}" if name in named else name] = make_theory(spec)
    return named


def theory_settings(theory: Theory) -> dict[str, Any]:
    """Defaults too, so that a result records every setting that it rests on."""
    return dataclasses.asdict(theory) if dataclasses.is_dataclass(theory) else {}


def _split_settings(text: str, spec: str) -> dict[str, str]:
    settings = {}
    for part in text.split(",") if text else []:
        key, equals, value = (piece.strip() for piece in part.partition("="))
        if key in settings:
            raise PetfishError(f"the theory {spec!r} sets {key!r} twice")
        settings[key] = value if equals else "true"
    return settings


def _built_in(name: str, texts: dict[str, str]) -> Theory:
    fields = {field.name: field for field in dataclasses.fields(THEORIES[name])}
    for key in texts.keys() - fields:
        offer = f"its settings are {', '.join(fields)}" if fields else "it has none"
        raise PetfishError(f"the theory {name} has no setting {key!r}; {offer}")
    theory: Theory = THEORIES[name](**{key: _setting(name, fields[key], text) for key, text in texts.items()})
    return theory


def _setting(name: str, field: Any, text: str) -> Any:
    choices = TRUTHS if field.type is bool else {choice: choice for choice in get_args(field.type)}
    if choices:
        if text not in choices:
            raise PetfishError(f"{name}'s {field.name} is one of {', '.join(choices)}, not {text!r}")
        return choices[text]
    least, most = field.metadata["least"], field.metadata.get("most", LARGEST_SETTING)
    try:
        value = field.type(text)
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        kind = "a whole number" if field.type is int else "a number"
        raise PetfishError(f"{name}'s {field.name} is {kind} from {least:g} to {most:g}, not {text!r}")
    return value


def _number_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
