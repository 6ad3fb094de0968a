import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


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
