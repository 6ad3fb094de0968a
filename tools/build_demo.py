"""Rebuilds the demo's photographs from Debian's dataset-fashion-mnist: 200 test images a class.

python tools/build_demo.py [FOLDER]
"""

import gzip
import sys
from pathlib import Path

import numpy as np

TARGET = Path(__file__).resolve().parents[1] / "src/petfish/data/bundled/fashion.npz"
PER_CLASS = 200


def read_idx(path, header_bytes):
    return np.frombuffer(gzip.decompress(path.read_bytes()), dtype=np.uint8, offset=header_bytes)


def main(folder="/usr/share/datasets/fashion-mnist"):
    images = read_idx(Path(folder, "t10k-images-idx3-ubyte.gz"), 16).reshape(-1, 28, 28)
    classes = read_idx(Path(folder, "t10k-labels-idx1-ubyte.gz"), 8)
    rows = np.concatenate([np.flatnonzero(classes == number)[:PER_CLASS] for number in range(10)])
    np.savez_compressed(TARGET, images=images[rows], classes=classes[rows], rows=rows.astype(np.uint16))
    print(f"{TARGET}: {len(rows)} photographs, {TARGET.stat().st_size} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
