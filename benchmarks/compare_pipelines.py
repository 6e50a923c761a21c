"""Runs the pipelines of examples/pipelines with Stoker, and with DALI by changing their imports.

    .venv/bin/python benchmarks/compare_pipelines.py --dali ENVIRONMENT/bin/python [NAME...]

The libraries take turns, each run in a process of its own, and the table gives the medians of the
rounds. The rate counts from the first batch that is asked for. Run nothing else meanwhile.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from loaders import peak_mebibytes

EXAMPLES = Path(__file__).resolve().parent.parent / "examples" / "pipelines"
NAMES = sorted(path.stem for path in EXAMPLES.glob("*.py") if not path.stem.endswith("_data"))
LIBRARIES = {"Stoker": "stoker", "DALI": "nvidia.dali"}


def load(name: str, library: str, scratch: Path) -> Any:
    """The example, with `library` in its imports. Conditionals need its source in a file."""
    source = (EXAMPLES / f"{name}.py").read_text()
    (scratch / f"{name}.py").write_text(re.sub(r"(?m)^from stoker\b", f"from {library}", source))
    sys.path.insert(0, str(scratch))
    return __import__(name)


def measure(name: str, library: str, folder: Path, options: argparse.Namespace) -> list[float]:
    """Samples a second, and peak memory."""
    clock = time.process_time if options.cpu_time else time.perf_counter
    with tempfile.TemporaryDirectory() as scratch:
        example = load(name, library, Path(scratch))
        pipe = example.pipeline(str(folder), num_threads=options.threads, device_id=None, seed=1)
    pipe.build()
    start, samples = clock(), 0
    while samples < options.epochs * pipe.epoch_size("Reader"):
        samples += len(pipe.run()[0])
    return [samples / (clock() - start), peak_mebibytes()]


def write_data(name: str, folder: Path, options: argparse.Namespace) -> None:
    script = EXAMPLES / f"{name}_data.py"
    takes_photographs = options.photographs and "--photographs" in script.read_text()
    photographs = ["--photographs", options.photographs] if takes_photographs else []
    subprocess.run([sys.executable, script, folder, *photographs], check=True)


def compare(name: str, options: argparse.Namespace) -> str:
    """One row of the table."""
    rounds: list[list[list[float]]] = [[], []]
    with tempfile.TemporaryDirectory() as folder:
        write_data(name, Path(folder), options)
        for _ in range(options.rounds):
            pythons = [sys.executable, options.dali]
            for python, library, runs in zip(pythons, LIBRARIES.values(), rounds, strict=True):
                command = [python, "-B", __file__, *sys.argv[1:], "--run", name, library, folder]
                run = subprocess.run(command, capture_output=True, text=True)
                if run.returncode != 0:
                    sys.exit(f"error: {name} failed with {library}:\n{run.stderr}")
                runs.append(json.loads(run.stdout.splitlines()[-1]))
    (rate, memory), (peer_rate, peer_memory) = (
        map(statistics.median, zip(*runs, strict=True)) for runs in rounds
    )
    cells = f"{rate:.0f} | {peer_rate:.0f} | {rate / peer_rate:.2f} | {memory:.0f}"
    return f"| {name} | {cells} | {peer_memory:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(NAMES)}")
    parser.add_argument("--dali", default=sys.executable, help="an interpreter that has DALI")
    parser.add_argument("--photographs", help="a folder of JPEG files; by default they are drawn")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5, help="runs of each library")
    parser.add_argument("--epochs", type=int, default=4, help="epochs in a run")
    parser.add_argument("--cpu-time", action="store_true", help="count processor time instead")
    parser.add_argument("--run", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run:
        name, library, folder = options.run
        print(json.dumps(measure(name, library, Path(folder), options)))
        return
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no pipeline {unknown.pop()}; they are {', '.join(NAMES)}")
    print("| Pipeline | Stoker, samples/s | DALI | Times as fast | Stoker, peak MiB | DALI |")
    print("|---|---:|---:|---:|---:|---:|")
    for name in options.names or NAMES:
        print(compare(name, options), flush=True)


if __name__ == "__main__":
    main()
