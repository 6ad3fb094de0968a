import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def pytest_configure(config):
    # Side by side, the workers' own threads would spin against each other.
    if config.getoption("numprocesses", None):
        os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the research data in ../shared/data is absent")
    return SHARED


@pytest.fixture(scope="session")
def run():
    """Runs the command line as a user does, and checks its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "petfish", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def run_json(run):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return lambda *arguments: json.loads(run(*arguments, "--json").stdout, parse_constant=refuse)


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """Simulated: 8 kinds of 5 species of 20 instances, with their taxonomy and four raters' typicality."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("world")
    offsets = rng.normal(size=(8, 5, 12)) * np.linspace(0.4, 1.6, 5)[:, None]
    centres = (3 * rng.normal(size=(8, 1, 12)) + offsets).reshape(40, 12)
    species = [f"species {kind}{letter}" for kind in range(8) for letter in "abcde"]
    kinds = [f"kind {kind}" for kind in range(8) for _ in range(5)]
    vectors, labels = centres.repeat(20, axis=0) + 0.6 * rng.normal(size=(800, 12)), np.repeat(species, 20)
    ratings = 0.3 * rng.normal(size=(40, 4)) - np.linalg.norm(offsets, axis=2).reshape(40, 1)

    files = SimpleNamespace(
        data=folder / "world.npz", taxonomy=folder / "kinds.csv", ratings=folder / "ratings.csv"
    )
    np.savez(files.data, vectors=vectors, labels=labels)
    links = [f"{child},{parent}" for child, parent in zip(species, kinds, strict=True)]
    files.taxonomy.write_text("\n".join(["child,parent", *links]))
    rated = [",".join([link, *map(str, row)]) for link, row in zip(links, ratings, strict=True)]
    files.ratings.write_text("\n".join(["item,category,r1,r2,r3,r4", *rated]))
    return SimpleNamespace(vectors=vectors, labels=labels, species=species, kinds=kinds, **vars(files))


@pytest.fixture
def dask_cluster(tmp_path):
    """A real scheduler and two worker processes, on loopback."""
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    card = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", str(card)]

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *common]
        return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    scheduler = start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
    workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        with distributed.Client(scheduler_file=str(card), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield SimpleNamespace(address=client.scheduler.address, workers=workers, client=client)
    finally:
        for process in [*workers, scheduler]:
            process.kill()
            process.wait()
