"""`petfish compare` on synthetic sets as large as ImageNet, made by jittering the wide set's features.

    python benchmarks/scale.py [--uncapped]

The largest set is a 2 GB file in the temporary folder. --uncapped adds a run that scores every held-out
instance, which takes several minutes.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import data_path, run_measured, show

WIDTH, PER_CLASS, JITTER, QUERIES = 384, 1280, 0.3, 50


def write_synthetic(path, per_class):
    wide = np.load(data_path("imagenet/wide-resnet50.npz"))
    features, labels = wide["vectors"].astype(np.float32), wide["labels"]
    features -= features.mean(axis=0)
    features = features @ np.linalg.eigh(features.T @ features)[1][:, -WIDTH:]
    classes, spread, rng = np.unique(labels), JITTER * features.std(axis=0), np.random.default_rng(0)
    vectors = np.lib.format.open_memmap(path, "w+", np.float32, (len(classes) * per_class, WIDTH))
    for block, label in zip(np.split(vectors, len(classes)), classes, strict=True):
        sources = rng.choice(features[labels == label], per_class)
        block[:] = sources + spread * rng.standard_normal(block.shape, np.float32)
    vectors.flush()
    Path(path).with_suffix(".labels.txt").write_text("\n".join(np.repeat(classes, per_class)))


def compare(path, *options):
    command = [sys.executable, "-m", "petfish", "compare", path, "--space", "unit+pca:64"]
    command += ["--theory", "hull", "--theory", "gaussian", "--pairs", data_path("entailment/wbless.tsv")]
    return run_measured([*command, *options])[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uncapped", action="store_true")
    uncapped = parser.parse_args().uncapped
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.npy"), Path(folder, "large.npy")
        for path, per_class in (small, PER_CLASS // 10), (large, PER_CLASS):
            run_measured([sys.executable, __file__, "write", path, per_class])
        print(f"Every task and both protocols, with --max-queries {QUERIES}")
        before, after = (compare(path, "--max-queries", QUERIES) for path in (small, large))
        show("  128,000 synthetic vectors", before[0], " s")
        show("  1,280,000 synthetic vectors", after[0], " s")
        show("  time at ten times the instances", after[0] / before[0], at_most=12)
        show("  memory at ten times the instances", after[1] / before[1], at_most=12)
        show("  peak memory", after[1], " MB", at_most=4000)
        if uncapped:
            print("Entailment under the paper's protocol, with no cap")
            seconds, megabytes = compare(large, "--task", "entailment", "--protocol", "paper")
            show("  1,280,000 synthetic vectors", seconds, " s")
            show("  peak memory", megabytes, " MB", at_most=4000)


if __name__ == "__main__":
    if sys.argv[1:2] == ["write"]:
        write_synthetic(sys.argv[2], int(sys.argv[3]))
    else:
        main()
