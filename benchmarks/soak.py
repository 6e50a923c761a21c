"""Mistreats pipelines for half an hour, and fails unless what the process holds stays flat.

    .venv/bin/python benchmarks/soak.py

Each round abandons iterators, drops and rebuilds pipelines, kills workers, resumes from checkpoints
and fails builds, over local and remote datasets with bad files. Five pipelines last throughout.
Every batch is compared with that of a calm run on one thread.

The gauges are read between rounds. The first third of the readings is warm-up. A gauge is flat if
its least reading in the last third exceeds that in the middle third by at most its allowance.
The exit code is 0 only if every batch was right and every gauge flat. Warming up takes some 150
rounds. It needs Linux with glibc 2.33, Pillow and pyarrow.
"""

import argparse
import contextlib
import ctypes
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from soaking import datasets, gauges
from soaking.graphs import Place
from soaking.mishaps import Mishaps

SERVER = Path(__file__).parent / "readers" / "slow_server.py"
# Readings are themselves memory, so there are only so many.
MOST_READINGS = 300


def leak() -> None:
    ctypes.CDLL(None).malloc(4 << 20)
    os.open(os.devnull, os.O_RDONLY)
    threading.Thread(target=threading.Event().wait, daemon=True).start()


@contextlib.contextmanager
def serving(root: Path) -> Iterator[str]:
    command = [sys.executable, str(SERVER), str(root), "0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout is not None
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.kill()


def use_caches_in(scratch: Path) -> None:
    (scratch / "temporary").mkdir()
    os.environ.update(
        TMPDIR=str(scratch / "temporary"),
        no_proxy="127.0.0.1",
        STOKER_SCAN_CACHE_DIRECTORY=str(scratch / "scans"),
        STOKER_JPEG_INDEX_DIRECTORY=str(scratch / "index"),
        STOKER_REMOTE_CACHE_DIRECTORY=str(scratch / "remote"),
        # Too little for all of them, so that downloads and evictions go on.
        STOKER_REMOTE_CACHE_BUDGET="400K",
    )
    tempfile.tempdir = None


def soak(place: Place, scratch: Path, options: argparse.Namespace) -> dict[str, Any]:
    reading = None
    # Filled in place, so that keeping a reading allocates nothing that a gauge would see.
    table = memoryview(bytearray(8 * len(gauges.ALLOWANCES) * (MOST_READINGS + 1))).cast("q")
    width, count = len(gauges.ALLOWANCES), 0
    with contextlib.closing(Mishaps(place, options.seed)) as mishaps:
        start, cpu_start = time.monotonic(), sum(os.times()[:4])
        progress = 0.0
        while progress < 1 or count < gauges.FEWEST_READINGS:
            mishaps.round()
            if options.plant:
                leak()
            seconds = time.monotonic() - start
            progress = (
                mishaps.counts["rounds"] / options.rounds
                if options.rounds
                else seconds / (60 * options.minutes)
            )
            if count <= min(progress, 1) * MOST_READINGS:
                reading = gauges.read_at_rest(scratch / "temporary", reading)
                for column, gauge in enumerate(gauges.ALLOWANCES):
                    table[count * width + column] = reading[gauge]
                count += 1
                if count % 10 == 0:
                    print(f"{seconds:.0f} s: {reading}", file=sys.stderr, flush=True)
        cpu_seconds = sum(os.times()[:4]) - cpu_start
    rows = (table[row * width : (row + 1) * width] for row in range(count))
    return {
        "seconds": round(seconds),
        "cpu_seconds": round(cpu_seconds),
        "counts": mishaps.counts,
        "readings": [dict(zip(gauges.ALLOWANCES, row, strict=True)) for row in rows],
    }


def report(result: dict[str, Any], with_memory: bool) -> bool:
    """Whether every gauge is flat."""
    counts = ", ".join(f"{count:,} {what}" for what, count in sorted(result["counts"].items()))
    print(f"{result['seconds']} s, {result['cpu_seconds']} s of CPU time: {counts}\n")
    print("| Gauge | Floor, first third | Middle | Last | Allowed rise | Peak | Verdict |")
    print("|---|---:|---:|---:|---:|---:|---|")
    verdicts = gauges.judge(result["readings"], with_memory)
    for verdict in verdicts:
        numbers = [*verdict.floors, gauges.ALLOWANCES[verdict.gauge], verdict.peak]
        cells = " | ".join(f"{number:,}" for number in numbers)
        print(f"| {verdict.gauge} | {cells} | {'flat' if verdict.is_flat else 'GROWS'} |")
    return all(verdict.is_flat for verdict in verdicts)


def positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=positive, default=30)
    parser.add_argument("--rounds", type=positive, help="end after these, whatever the time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plant", action="store_true", help="leak on purpose, to try the gauges")
    parser.add_argument("--skip-memory", action="store_true", help="for a run too short to warm up")
    parser.add_argument("--json", type=Path, help="a file for all the readings")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        use_caches_in(scratch)
        datasets.write_all(scratch / "data", options.seed)
        with serving(scratch / "data") as url:
            result = soak(Place(str(scratch / "data"), url), scratch, options)
    is_flat = report(result, with_memory=not options.skip_memory)
    if options.json:
        options.json.write_text(json.dumps(result))
    return 0 if is_flat else 1


if __name__ == "__main__":
    sys.exit(main())
