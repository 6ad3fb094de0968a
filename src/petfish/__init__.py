"""Test theories of concepts against people."""

from importlib import import_module
from typing import Any

from petfish.base.errors import PetfishError, PetfishWarning
from petfish.base.version import __version__

__all__ = ["PetfishError", "PetfishWarning", "__version__"]

# Imported on first use, so that `petfish --help` loads no numerical library.
_HOMES = {
    "load": "api.load",
    "encode": "api.encode",
    "compare": "api.compare",
    "demo": "api.demo",
    "learn": "api.learn",
    "load_model": "api.learn",
    "classify": "api.learn",
    "entails": "api.learn",
    "compose": "api.compose",
    "combine": "api.combine",
    "replicate": "api.replicate",
    "Instances": "data.instances",
    "Concepts": "models.concepts",
    "ConceptClassifier": "models.classifier",
    "Lexicon": "composition.lexicon",
    "Results": "report.results",
}


def __getattr__(name: str) -> Any:
    if name in ("figures", "geometry"):
        return import_module(f"petfish.{name}")
    if name in _HOMES:
        return getattr(import_module(f"petfish.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'petfish' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "figures", "geometry", *_HOMES]
