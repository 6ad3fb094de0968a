"""All that a model holds. Its concepts follow from this and the theory, with nothing left to chance."""

from dataclasses import dataclass
from typing import Any

from petfish.base.arrays import Array
from petfish.data.instances import Instances
from petfish.data.taxonomy import Taxonomy
from petfish.spaces.space import Space, default_space, fit_space
from petfish.stats.conformal import calibration_mask
from petfish.stats.splits import stream
from petfish.theories.protocol import Theory
from petfish.theories.registry import make_theory, theory_name, theory_settings


@dataclass
class Contents:
    settings: dict[str, Any]
    theory: Theory
    space: Space
    taxonomy: Taxonomy
    features: Array | None
    # The instances in the space, each one's label, and whether it is kept back to calibrate on.
    vectors: Array
    codes: Array
    calibrating: Array


def gather(
    instances: Instances, taxonomy: Taxonomy, spec: Any, space_spec: str | None, seed: int
) -> Contents:
    theory = make_theory(spec)
    calibrating = calibration_mask(instances.codes, stream(seed, "calibration"))
    fitting = (~calibrating).nonzero()[0]
    space = fit_space(
        space_spec or default_space(instances, len(fitting)), instances.vectors, fitting, seed=seed
    )
    settings = {
        "theory": theory_name(spec),
        "theory_settings": theory_settings(theory),
        "space": space.spec,
        "encoder": instances.encoder,
        "seed": seed,
        "learned_from": instances.source,
        "taxonomy": taxonomy.sources,
        "senses": taxonomy.senses,
    }
    vectors = space.transform(instances.vectors)
    return Contents(
        settings, theory, space, taxonomy, instances.features, vectors, instances.codes, calibrating
    )
