"""What every theory must do, whatever its formula."""

import numpy as np
import pytest

from petfish.theories.protocol import Context
from petfish.theories.registry import THEORIES, make_theory

SPECS = [
    *THEORIES,
    "gaussian:entailment=mean",
    "gaussian:entailment=kl",
    "gaussian:shrinkage=0",
    "resemblance:contrast",
    "exemplar:metric=cityblock",
    "exemplar:contrast,sharpness=3",
    "density:entailment=loewner-balance",
    "density:entailment=loewner-error,rank=3",
]
CLOUDS = {
    "many in few dimensions": lambda rng: rng.normal(size=(80, 3)),
    "few in many dimensions": lambda rng: rng.normal(size=(4, 300)),
    "one instance": lambda rng: rng.normal(size=(1, 5)),
    "one dimension": lambda rng: rng.normal(size=(12, 1)),
    "repeated": lambda rng: np.tile(rng.normal(size=4), (9, 1)),
    "zeros": lambda rng: np.zeros((3, 4)),
    "binary": lambda rng: (rng.random((10, 30)) < 0.2).astype(float),
    "tiny": lambda rng: 1e-30 * rng.normal(size=(20, 4)),
    "far off": lambda rng: 1e9 + rng.normal(size=(20, 4)),
}


@pytest.mark.parametrize("cloud", CLOUDS)
@pytest.mark.parametrize("spec", SPECS)
def test_the_contract(spec, cloud):
    rng = np.random.default_rng(0)
    ours, theirs, new = (CLOUDS[cloud](rng) for _ in range(3))
    queries, untouched = np.vstack([ours, theirs, new]), ours.copy()
    theory, context = make_theory(spec), Context(np.vstack([ours, theirs]))
    first, second = theory.learn(ours, context), theory.learn(theirs, context)

    for concept in first, first & second:
        typicality, membership = concept.typicality(queries), concept.membership(queries)
        assert typicality.shape == membership.shape == (len(queries),)
        assert concept.empty or np.isfinite(typicality).all()
        assert ((membership >= 0) & (membership <= 1)).all()
        assert (np.diff(membership[np.argsort(typicality)]) >= 0).all()
        assert 0 <= concept.entails(second) <= 1 and 0 <= second.entails(concept) <= 1

    alone = [first.membership(query[None])[0] for query in queries[:3]]
    assert alone == pytest.approx(first.membership(queries)[:3], abs=1e-5)
    assert np.array_equal(theory.learn(ours, context).typicality(queries), first.typicality(queries))
    assert np.array_equal(ours, untouched)
    if theory.pools_instances:
        assert first.entailment(second) == pytest.approx(second.pool(second.typicality(ours)))


@pytest.mark.parametrize("spec", SPECS)
def test_members_score_above_strangers_and_a_part_entails_its_whole(spec):
    rng = np.random.default_rng(0)
    owls, hens, cars = (8 * centre + rng.normal(size=(200, 3)) for centre in np.eye(3))
    theory, context = make_theory(spec), Context(np.vstack([owls[100:], hens, cars]))
    owl, bird, car = (theory.learn(one, context) for one in (owls[100:], np.vstack([owls[100:], hens]), cars))
    assert owl.typicality(owls[:100]).mean() > owl.typicality(cars).mean()
    assert owl.entails(bird) > owl.entails(car)


@pytest.mark.parametrize("spec", SPECS)
def test_conjunction_is_the_same_in_either_order(spec):
    first, second, queries = np.random.default_rng(0).normal(1, 1, size=(3, 30, 3))
    theory, context = make_theory(spec), Context(np.vstack([first, second]))
    a, b = theory.learn(first, context), theory.learn(second, context)
    assert (a & b).membership(queries) == pytest.approx((b & a).membership(queries), abs=1e-6)
