"""Compares readers.numpy and decoders.audio with DALI's, on files that it generates.

    .venv/bin/python benchmarks/readers/numpy_and_audio.py --dali OTHER_ENVIRONMENT/bin/python

The two take turns, each round in a process of its own, with the files in the page cache. The table
gives the medians of the rounds. Run nothing else meanwhile.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

SECONDS = 0.7
REGION = {"roi_start": [40, 30, 20], "roi_shape": [64, 64, 64]}
# For each case: its folder, its batch size, and the arguments of the reader or the decoder.
CASES: dict[str, tuple[str, int, dict[str, Any]]] = {
    "4 KiB arrays": ("small", 256, {}),
    "588 KiB arrays": ("medium", 32, {}),
    "588 KiB arrays, Fortran order": ("fortran", 32, {}),
    "1 MiB regions of 16 MiB volumes": ("volumes", 8, REGION),
    "WAV": ("wav", 16, {}),
    "FLAC": ("flac", 16, {}),
    "Ogg Vorbis": ("ogg", 16, {}),
    "WAV, downmixed, 44.1 to 16 kHz": ("wav", 16, {"downmix": True, "sample_rate": 16000}),
}
AUDIO = ["wav", "flac", "ogg"]


def write_files(root: Path) -> None:
    rng = np.random.default_rng(0)
    image = rng.random((3, 224, 224), np.float32)
    for name, count, array in [
        ("small", 2000, rng.random(1024, np.float32)),
        ("medium", 128, image),
        ("fortran", 128, np.asfortranarray(image)),
        ("volumes", 8, rng.random((160, 160, 160), np.float32)),
    ]:
        (root / name).mkdir()
        for index in range(count):
            np.save(root / name / f"{index}.npy", array)
    # Five seconds of stereo.
    sound = 0.3 * np.sin(np.arange(220_500)[:, None] * [0.05, 0.07])
    sound += rng.normal(0, 0.02, sound.shape)
    for name in AUDIO:
        (root / name / "class").mkdir(parents=True)
        for index in range(8):
            path = root / name / "class" / f"{index}.{name}"
            importlib.import_module("soundfile").write(path, sound, 44100)


def measure(module: str, root: Path, threads: int) -> dict[str, float]:
    """Samples a second, for each case."""
    library = importlib.import_module(module)

    def graph(folder: str, arguments: dict[str, Any]) -> Any:
        if folder not in AUDIO:
            return library.fn.readers.numpy(file_root=str(root / folder), **arguments)
        files, _ = library.fn.readers.file(file_root=str(root / folder))
        return library.fn.decoders.audio(files, **arguments)[0]

    rates = {}
    for case, (folder, size, arguments) in CASES.items():
        define = library.pipeline_def(graph, batch_size=size, num_threads=threads, device_id=None)
        pipe = define(folder, arguments)
        for _ in range(3):
            pipe.run()
        count, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < SECONDS:
            # DALI may map a file, and reads nothing until its pages are touched.
            for sample in pipe.run()[0]:
                np.asarray(sample).reshape(-1)[::1024].max()
            count += size
        rates[case] = count / elapsed
        del pipe
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dali", help="an interpreter that can import nvidia.dali")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(options.measure[0], Path(options.measure[1]), options.threads)))
        return
    if not options.dali:
        parser.error("--dali is required")
    interpreters = {"stoker": sys.executable, "nvidia.dali": options.dali}
    rounds: dict[str, list[dict[str, float]]] = {module: [] for module in interpreters}
    with tempfile.TemporaryDirectory() as root:
        write_files(Path(root))
        for _ in range(options.rounds):
            for module, python in interpreters.items():
                arguments = [f"--threads={options.threads}", "--measure", module, root]
                output = subprocess.check_output([python, __file__, *arguments])
                rounds[module].append(json.loads(output))
    print("| Samples/s | Stoker | DALI | Ratio |\n|---|---|---|---|")
    for case in CASES:
        ours, theirs = (statistics.median(r[case] for r in rounds[module]) for module in rounds)
        print(f"| {case} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
