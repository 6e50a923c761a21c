"""Times the opening of large datasets, and weighs what they keep in memory.

    .venv/bin/python benchmarks/readers/listing.py [--files 1000000] [--dali ENVIRONMENT/bin/python]

The folder has 1,000 classes of hard links with names like ImageNet's. The list names the same
files. Each run has a process of its own, and the table gives medians of the rounds.
"""

import argparse
import importlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLASSES = 1000


def make_dataset(folder: Path, count: int) -> None:
    with (folder / "list.txt").open("w") as listed:
        for label in range(CLASSES):
            name = f"n{label:08}"
            (folder / "root" / name).mkdir(parents=True)
            paths = [f"root/{name}/{name}_{number}.JPEG" for number in range(count // CLASSES)]
            (folder / paths[0]).write_bytes(b"x")
            for path in paths[1:]:
                os.link(f"{folder}/{paths[0]}", f"{folder}/{path}")
            listed.writelines(f"{path} {label}\n" for path in paths)


def kibibytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(module: str, argument: str, path: str) -> None:
    library = importlib.import_module(module)
    fn = importlib.import_module(f"{module}.fn")

    def build(**arguments: object) -> object:
        options = {"batch_size": 1, "num_threads": 2, "device_id": None}
        pipe = library.pipeline_def(lambda: fn.readers.file(**arguments)[0], **options)()
        pipe.build()
        return pipe

    pipes = [build(files=[__file__])]  # So that starting up is not counted.
    before, start = kibibytes("VmRSS"), time.perf_counter()
    pipes.append(build(**{argument: path}))
    seconds = time.perf_counter() - start
    print(json.dumps([seconds, *(1024 * (kibibytes(f) - before) for f in ("VmRSS", "VmHWM"))]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--files", type=int, default=1_000_000)
    parser.add_argument("--dali", help="an interpreter that has DALI")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.files < CLASSES:
        parser.error(f"--files must be at least {CLASSES}")
    loaders = {"stoker": sys.executable} | ({"nvidia.dali": options.dali} if options.dali else {})

    print("| Loader | Argument | Seconds | Bytes a file, kept | At the peak |")
    print("|---|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        make_dataset(Path(scratch), options.files)
        for argument, name in [("file_root", "root"), ("file_list", "list.txt")]:
            results: dict[str, list[list[float]]] = {module: [] for module in loaders}
            for module, python in [*loaders.items()] * options.rounds:
                command = [python, __file__, "--measure", module, argument, f"{scratch}/{name}"]
                output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
                results[module].append(json.loads(output.splitlines()[-1]))
            for module, rounds in results.items():
                seconds, kept, peak = map(statistics.median, zip(*rounds, strict=True))
                memory = f"{kept / options.files:.0f} | {peak / options.files:.0f}"
                print(f"| {module} | {argument} | {seconds:.2f} | {memory} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(*sys.argv[2:])
    else:
        main()
