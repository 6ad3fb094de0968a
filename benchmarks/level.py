"""How many new members and non-members a concept accepts at the level 0.9, on the deep set.

python benchmarks/level.py
"""

import numpy as np
from common import data_path, show

import petfish


def main():
    deep, rng = petfish.load(data_path("imagenet/deep-dinov2.npz")), np.random.default_rng(0)
    held_out = np.zeros(len(deep.labels), bool)
    for code in range(len(deep.classes)):
        rows = rng.permutation(np.flatnonzero(deep.codes == code))
        held_out[rows[: len(rows) // 4]] = True
    # Plain numbers as labels leave out WordNet's broader concepts.
    old, new = (petfish.Instances(deep.vectors[at], deep.codes[at]) for at in (~held_out, held_out))
    for theory in "hull", "gaussian", "exemplar":
        rows = petfish.classify(petfish.learn(old, theory=theory), new, level=0.9).to_frame()
        own = rows.concept.to_numpy() == new.labels.repeat(len(old.classes))
        show(f"{theory}: members accepted", 100 * rows.member[own].mean(), "%", at_least=87, at_most=96)
        show(f"{theory}: non-members accepted", 100 * rows.member[~own].mean(), "%")


if __name__ == "__main__":
    main()
