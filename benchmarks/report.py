"""What the report costs on 1,000 ImageNet classes: its size, and its time beside that of the same run."""

import tempfile
import time
from pathlib import Path

import numpy as np
from common import data_path, show

import petfish


def clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def main() -> None:
    pairs = [data_path(f"entailment/{name}") for name in ("wbless.tsv", "hyperlex-nouns.txt")]
    start = clocks()
    results = petfish.compare(data_path("imagenet/wide-resnet50.npz"), pairs=pairs, spaces="unit+pca:64")
    compared = clocks()
    with tempfile.TemporaryDirectory() as folder:
        # All that -o adds, matplotlib's import included.
        results.save(folder)
        run, saving = compared - start, clocks() - compared
        show("report.html", Path(folder, "report.html").stat().st_size / 1e6, " MB", at_most=10)
    show("the comparison", run[0], " s")
    show("saving, as a share of the comparison's time", saving[0] / run[0], "", at_most=0.25)
    show("saving, as a share of its processor time", saving[1] / run[1], "")


if __name__ == "__main__":
    main()
