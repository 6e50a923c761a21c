"""Times each operator in Stoker and in DALI, and lists them from Stoker's worst.

    .venv/bin/python benchmarks/compare_operators.py --dali ENVIRONMENT/bin/python [PATTERN]

Each is a pipeline of one operator, fed batches of 16 without copying. The libraries take turns,
and a figure is the median of the rounds. The exit status is 1 if Stoker is slower in any.
"""

import argparse
import importlib
import re
import statistics
import subprocess
import sys
import time
from typing import Any

from operators import BATCH_SIZE, Inputs, all_graphs

LIBRARIES = {"Stoker": "stoker", "DALI": "nvidia.dali"}
WARM_UP_BATCHES = 3


def build(library: str, name: str, threads: int) -> Any:
    def graph() -> Any:
        outputs = all_graphs()[name](Inputs(library))
        return tuple(outputs) if isinstance(outputs, list | tuple) else outputs

    pipeline_def = importlib.import_module(library).pipeline_def
    options = {"batch_size": BATCH_SIZE, "num_threads": threads, "device_id": None, "seed": 1}
    # With nothing made ahead, all work falls within the turn that is timed.
    pipe = pipeline_def(
        graph, prefetch_queue_depth=1, enable_conditionals=name.startswith("policies."), **options
    )()
    pipe.build()
    for _ in range(WARM_UP_BATCHES):
        pipe.run()
    return pipe


def serve(options: argparse.Namespace) -> None:
    """Answers each name on the input with the microseconds that a sample takes."""
    clock = time.process_time if options.cpu_time else time.perf_counter
    built, pipe = "", None
    for name in map(str.strip, sys.stdin):
        if pipe is None or name != built:
            pipe = None
            built, pipe = name, build(options.serve, name, options.threads)
        start, batches = clock(), 0
        while clock() - start < options.seconds:
            pipe.run()
            batches += 1
        print(1e6 * (clock() - start) / (batches * BATCH_SIZE), flush=True)


def ask(server: "subprocess.Popen[str]", name: str) -> float:
    assert server.stdin is not None and server.stdout is not None
    print(name, file=server.stdin, flush=True)
    return float(server.stdout.readline() or sys.exit(f"error: {name} failed"))


def compare(names: list[str], options: argparse.Namespace) -> dict[str, list[float]]:
    """Each operator's time in each library."""
    servers = [
        subprocess.Popen(
            [python, "-B", __file__, *sys.argv[1:], "--serve", library],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for python, library in zip([sys.executable, options.dali], LIBRARIES.values(), strict=True)
    ]
    times = {}
    for name in names:
        rounds = [[ask(server, name) for server in servers] for _ in range(options.rounds)]
        times[name] = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for server in servers:
        server.communicate()
    return times


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for names")
    parser.add_argument("--dali", default=sys.executable, help="an interpreter that has DALI")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5, help="turns of each library")
    parser.add_argument("--seconds", type=float, default=0.06, help="the least length of a turn")
    parser.add_argument("--cpu-time", action="store_true", help="count processor time instead")
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    if options.serve:
        serve(options)
        return 0
    names = [name for name in all_graphs() if re.search(options.pattern, name)]
    if not names:
        sys.exit(f"error: no name matches; they are {', '.join(all_graphs())}")
    times = compare(names, options)
    print("| Operator | Stoker, µs a sample | DALI | Times as fast |\n|---|---:|---:|---:|")
    for name, (own, peer) in sorted(times.items(), key=lambda item: item[1][1] / item[1][0]):
        print(f"| {name} | {own:.1f} | {peer:.1f} | {peer / own:.2f} |")
    slower = sum(own > peer for own, peer in times.values())
    print(f"\nStoker is slower in {slower} of {len(times)}.")
    return int(slower > 0)


if __name__ == "__main__":
    sys.exit(main())
