"""Measures the decoding of each image format on one thread, against Pillow and DALI.

    .venv/bin/python benchmarks/readers/image_formats.py FOLDER [--dali PYTHON]

The folder's first pictures are saved in each format. The programs take turns, each in a process of
its own, and rates are medians of images per second of processor time.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image

COUNT, ROUNDS, SECONDS = 8, 3, 0.25
FORMATS: dict[str, dict[str, Any]] = {
    "png": {},
    "lossy.webp": {"quality": 85},
    "lossless.webp": {"lossless": True, "method": 1},
    "plain.tif": {},
    "lzw.tif": {"compression": "tiff_lzw"},
    "gif": {},
    "bmp": {},
    "ppm": {},
    "avif": {"speed": 10},
    "jp2": {"quality_layers": [10], "irreversible": True},
}


def decoder(program: str, files: list[str]) -> Callable[[], object]:
    """Each call decodes all the files to RGB."""
    if program == "pillow":
        return lambda: [Image.open(file).convert("RGB") for file in files]
    module = importlib.import_module(program)

    def graph() -> Any:
        return module.fn.decoders.image(module.fn.readers.file(files=files)[0])

    options = {"num_threads": 1, "device_id": None, "prefetch_queue_depth": 1}
    pipe = module.pipeline_def(graph, batch_size=len(files), **options)()
    return lambda: pipe.run()


def rate(program: str, files: list[str]) -> float:
    """0 if the program refuses the files."""
    try:
        decode = decoder(program, files)
        decode()
    except Exception:
        return 0
    time.sleep(SECONDS)  # The batch that is being prefetched does not count, and the last does.
    start, batches = time.process_time(), 0
    while time.process_time() - start < SECONDS:
        decode()
        batches += 1
    time.sleep(SECONDS)
    return batches * len(files) / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dali", help="an interpreter that has DALI")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        files = {kind: [f"{arguments.folder}/{n}.{kind}" for n in range(COUNT)] for kind in FORMATS}
        print(json.dumps({kind: rate(arguments.measure, files[kind]) for kind in FORMATS}))
        return

    programs = {"stoker": sys.executable, "pillow": sys.executable}
    if arguments.dali:
        programs["nvidia.dali"] = arguments.dali
    rounds: dict[str, list[dict[str, float]]] = {program: [] for program in programs}
    with tempfile.TemporaryDirectory() as folder:
        pictures = sorted(path for path in arguments.folder.rglob("*") if path.is_file())
        for number, path in enumerate(pictures[:COUNT]):
            for kind, options in FORMATS.items():
                Image.open(path).convert("RGB").save(f"{folder}/{number}.{kind}", **options)
        for program, python in [*programs.items()] * ROUNDS:
            command = [python, __file__, folder, "--measure", program]
            rounds[program].append(json.loads(subprocess.check_output(command)))
    for kind in FORMATS:
        ours, *peers = (statistics.median(r[kind] for r in rounds[name]) for name in programs)
        ratios = [
            f"{ours / peer:.2f} x {name}" if peer else f"{name} refuses"
            for name, peer in zip([*programs][1:], peers, strict=True)
        ]
        print(f"{kind:14} {ours:7.0f} images/s  ", ", ".join(ratios))


if __name__ == "__main__":
    main()
