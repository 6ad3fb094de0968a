"""How soon `petfish --help` answers, beside a bare import of Typer.

python benchmarks/startup.py
"""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from common import best_seconds, show


def main():
    commands = [Path(sys.executable).with_name("petfish"), "--help"], [sys.executable, "-c", "import typer"]
    jobs = (partial(subprocess.run, command, check=True, capture_output=True) for command in commands)
    ours, bare = best_seconds(*jobs, repeats=10, clock=time.perf_counter)
    show("petfish --help", ours, " s")
    show('as a multiple of python -c "import typer"', ours / bare, at_most=5)


if __name__ == "__main__":
    main()
