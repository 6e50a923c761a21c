"""Times importing Stoker against importing NumPy, which it includes.

    python benchmarks/import_time.py [--rounds COUNT]

The statements take turns, each in a new process, and the table gives the medians. The time that
Python takes to start is left out. Run nothing else meanwhile.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile

STATEMENTS = [
    "import numpy",
    "import stoker",
    "from stoker import Loader, fn, pipeline_def, types; fn.readers.file, fn.resize",
]
TIMED = "import time; start = time.perf_counter(); {}; print(time.perf_counter() - start)"


def seconds(statement: str, bytecode_folder: str) -> float:
    # Bytecode is kept, as pip keeps it, whatever the environment says.
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": bytecode_folder}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-c", TIMED.format(statement)]
    return float(subprocess.check_output(command, env=environment))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=30)
    count = max(1, parser.parse_args().rounds)

    with tempfile.TemporaryDirectory() as folder:
        rounds = [
            [seconds(statement, folder) for statement in STATEMENTS] for _ in range(count + 1)
        ]
    # The first round fills the caches.
    medians = [statistics.median(times) for times in zip(*rounds[1:], strict=True)]
    print("| Statement | ms | Multiple of NumPy's |\n|---|---|---|")
    for statement, median in zip(STATEMENTS, medians, strict=True):
        print(f"| `{statement}` | {median * 1000:.1f} | {median / medians[0]:.2f} |")


if __name__ == "__main__":
    main()
