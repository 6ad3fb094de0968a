"""Rebuilds the bundled nouns of WordNet 3.0 from Debian's wordnet-base.

    python tools/build_wordnet.py [FOLDER]

WordNet 3.1 won't do: its offsets are not ImageNet's. The file formats are those of wndb(5).
"""

import sys
from pathlib import Path

import numpy as np

TARGET = Path(__file__).resolve().parents[1] / "src/petfish/data/bundled/wordnet.npz"


def records(path):
    # The licence at the top of a file is indented.
    return [line.split() for line in path.read_text().splitlines() if not line.startswith(" ")]


def packed(lines):
    return np.frombuffer("\n".join(lines).replace("_", " ").encode(), dtype=np.uint8)


def main(folder="/usr/share/wordnet"):
    folder = Path(folder)
    synsets = records(folder / "data.noun")
    index = {fields[0]: position for position, fields in enumerate(synsets)}
    assert synsets[index["01443537"]][4] == "goldfish", "these are not ImageNet's offsets"

    parents, individuals = [], []
    for fields in synsets:
        start = 5 + 2 * int(fields[3], 16)
        pointers = [fields[at : at + 2] for at in range(start, start + 4 * int(fields[start - 1]), 4)]
        parents.append([index[offset] for symbol, offset in pointers if symbol in ("@", "@i")])
        individuals.append(any(symbol == "@i" for symbol, _ in pointers))

    lemmas = records(folder / "index.noun")
    senses = [[index[offset] for offset in fields[-int(fields[2]) :]] for fields in lemmas]
    np.savez_compressed(
        TARGET,
        offset_steps=np.diff([0, *map(int, index)]).astype(np.uint16),
        names=packed(fields[4] for fields in synsets),
        kinds=np.array([int(fields[1]) for fields in synsets], dtype=np.uint8),
        individuals=np.array(individuals),
        parent_counts=np.array([len(row) for row in parents], dtype=np.uint8),
        parents=np.array([parent for row in parents for parent in row], dtype=np.int32),
        lemmas=packed(fields[0] for fields in lemmas),
        sense_counts=np.array([len(row) for row in senses], dtype=np.uint8),
        senses=np.array([sense for row in senses for sense in row], dtype=np.int32),
        plurals=packed("\t".join(fields) for fields in records(folder / "noun.exc")),
    )
    print(f"{TARGET}: {len(synsets)} synsets, {len(lemmas)} words, {TARGET.stat().st_size} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
