"""Compares the rate of JPEGs from Parquet with that of the same files in a folder.

    .venv/bin/python benchmarks/readers/parquet_rate.py FOLDER

The folder's JPEGs are repeated, and written as Hugging Face writes images: 100 rows a group, with
Snappy. Each run is a fresh process that crops, resizes and normalizes two epochs. The cases take
turns, and each figure is a median.
"""

import argparse
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

import stoker
from stoker import fn

BATCH_SIZE, GROUP_ROWS, FILE_ROWS = 100, 100, 1000
CASES: dict[str, dict[str, Any]] = {
    "folder, shuffled": {"random_shuffle": True},
    "parquet, in order": {},
    "parquet, shuffled": {"random_shuffle": True},
}


def write_datasets(jpegs: list[Path], folder: Path, count: int) -> None:
    (folder / "files").mkdir()
    sources = itertools.cycle(jpegs)
    for first in range(0, count, FILE_ROWS):
        images = []
        for number in range(first, min(first + FILE_ROWS, count)):
            # The tail makes each one new to the JPEG index.
            data = next(sources).read_bytes() + number.to_bytes(4, "big")
            (folder / "files" / f"{number:07}.jpg").write_bytes(data)
            images.append({"bytes": data, "path": f"{number:07}.jpg"})
        table = pa.table({"image": images, "label": [0] * len(images)})
        pq.write_table(table, folder / f"{first:07}.parquet", row_group_size=GROUP_ROWS)


def measure(case: str, folder: Path, count: int) -> None:
    def graph() -> Any:
        if case.startswith("folder"):
            jpegs, labels = fn.readers.file(file_root=folder / "files", **CASES[case])
        else:
            jpegs, labels = fn.readers.parquet(
                folder / "*.parquet", ["image", "label"], **CASES[case]
            )
        images = fn.resize(fn.decoders.image_random_crop(jpegs), size=[224, 224])
        return fn.crop_mirror_normalize(images, mean=[128.0], std=[64.0]), labels

    pipe = stoker.pipeline_def(graph, batch_size=BATCH_SIZE, seed=1)()
    pipe.build()
    for _ in range(2):
        start = time.perf_counter()
        for _ in range(count // BATCH_SIZE):
            pipe.run()
        print(count / (time.perf_counter() - start))
    print(int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=10_000, help="images in an epoch")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure, options.folder, options.count)
        return

    jpegs = sorted(p for p in options.folder.rglob("*") if p.suffix.lower() in (".jpg", ".jpeg"))
    runs: dict[str, list[list[float]]] = {case: [] for case in CASES}
    with tempfile.TemporaryDirectory() as folder:
        write_datasets(jpegs, Path(folder), options.count)
        for _, case in itertools.product(range(options.rounds), CASES):
            command = [
                sys.executable,
                __file__,
                folder,
                f"--count={options.count}",
                "--measure",
                case,
            ]
            runs[case].append(list(map(float, subprocess.check_output(command).split())))
    medians = [list(map(statistics.median, zip(*run, strict=True))) for run in runs.values()]
    for case, (first, second, megabytes) in zip(CASES, medians, strict=True):
        print(
            f"{case:18} first epoch {first:5.0f}/s ({first / medians[0][0]:.2f})   "
            f"second {second:5.0f}/s ({second / medians[0][1]:.2f})   peak {megabytes:.0f} MB"
        )


if __name__ == "__main__":
    main()
