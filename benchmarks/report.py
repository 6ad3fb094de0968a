"""What the report costs on 1,000 ImageNet classes: its size, and its time beside the run's own."""

import sys
import tempfile
from pathlib import Path

from common import data_path, run_measured, show

REPEATS = 3


def main() -> None:
    command = [sys.executable, "-m", "petfish", "compare", data_path("imagenet/wide-resnet50.npz")]
    for name in "wbless.tsv", "hyperlex-nouns.txt":
        command += ["--pairs", data_path(f"entailment/{name}")]
    command += ["--space", "unit+pca:64"]
    with tempfile.TemporaryDirectory() as folder:
        # The two take turns, so that a busy spell slows both alike.
        runs = [[run_measured([*command, *out])[1:] for out in ([], ["-o", folder])] for _ in range(REPEATS)]
        size = Path(folder, "report.html").stat().st_size
    (alone, alone_peak), (reported, reported_peak) = map(min, zip(*runs, strict=True))
    show("report.html", size / 1e6, " MB", at_most=10)
    show("the run without -o", alone, " s")
    show("time that -o adds, as a share of the run's", reported / alone - 1, "", at_most=0.25)
    show("peak memory with -o, against without", reported_peak / alone_peak)


if __name__ == "__main__":
    main()
