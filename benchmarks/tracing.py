"""What recording a trace costs, on ImageNet's training pipeline and on tiny samples.

    .venv/bin/python benchmarks/tracing.py FOLDER_OF_JPEGS

Traced and untraced runs take turns, and the table gives their medians. Writing the file is left
out. Run nothing else meanwhile.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from overhead import make_pipeline, microseconds_per_batch
from ray_rate import jpegs_in, training

import stoker


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    files = jpegs_in(options.folder)
    if not files:
        parser.error(f"{options.folder} has no JPEG file")

    # A run must end before the trace is full.
    cases = {
        "ImageNet training": (training(files, "float32", threads=2), 1.0),
        "Ten tiny operators": (make_pipeline("stoker", "Ten operators", 256, threads=2), 0.02),
    }
    print("| Pipeline | Untraced, µs a batch | Traced | Cost |")
    print("|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (pipe, seconds) in cases.items():
            untraced, traced = [], []
            for _ in range(options.rounds):
                untraced.append(microseconds_per_batch(pipe, seconds))
                with stoker.trace(Path(folder) / "trace.json"):
                    traced.append(microseconds_per_batch(pipe, seconds))
            off, on = statistics.median(untraced), statistics.median(traced)
            print(f"| {name} | {off:,.0f} | {on:,.0f} | {on / off - 1:+.0%} |")


if __name__ == "__main__":
    main()
