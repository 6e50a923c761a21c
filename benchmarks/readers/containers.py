"""Compares the rate of JPEGs from each kind of container with their rate from a folder.

    .venv/bin/python benchmarks/readers/containers.py FOLDER [--dali ENVIRONMENT/bin/python]

The JPEGs under FOLDER are packed each way, and go through ImageNet's training pipeline, shuffled,
on two threads. Each run has a process of its own, and the table gives medians of the rounds.
"""

import argparse
import ctypes.util
import importlib
import json
import os
import statistics
import struct
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path
from typing import Any

BATCH_SIZE = 50
EPOCHS = 6
DALI_KINDS = ["folder", "tar", "TFRecord", "RecordIO"]
KINDS = [*DALI_KINDS, "zip", "tar.gz", "tar.gz in blocks"]


def counted(field: int, data: bytes) -> bytes:
    size = len(data)
    groups = [size >> shift & 0x7F for shift in range(0, max(size.bit_length(), 1), 7)]
    return bytes([field << 3 | 2, *(group | 0x80 for group in groups[:-1]), groups[-1]]) + data


def write_records(pictures: list[bytes], into: Path) -> None:
    """With the indexes that DALI needs."""
    crc32c = ctypes.CDLL(ctypes.util.find_library("isal")).crc32_iscsi

    def checked(data: bytes) -> bytes:
        crc = ~crc32c(data, len(data), -1) & 0xFFFFFFFF
        return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)

    with (into / "a.tfrecord").open("wb") as file, (into / "tf.idx").open("w") as index:
        for picture in pictures:
            entry = counted(1, b"image") + counted(2, counted(1, counted(1, picture)))
            example = counted(1, counted(1, entry))
            print(file.tell(), len(example) + 16, file=index)
            file.write(checked(struct.pack("<Q", len(example))) + checked(example))
    with (into / "a.rec").open("wb") as file, (into / "rec.idx").open("w") as index:
        for key, picture in enumerate(pictures):
            print(key, file.tell(), sep="\t", file=index)
            file.write(struct.pack("<II24x", 0xCED7230A, 24 + len(picture)))
            file.write(picture + bytes(-len(picture) % 4))


def pack(pictures: list[bytes], into: Path) -> None:
    (into / "folder/0").mkdir(parents=True)
    with (
        tarfile.open(into / "a.tar", "w", format=tarfile.GNU_FORMAT) as plain,
        tarfile.open(into / "a.tgz", "w:gz", compresslevel=6) as packed,
        zipfile.ZipFile(into / "a.zip", "w", zipfile.ZIP_DEFLATED) as zipped,
    ):
        for number, picture in enumerate(pictures):
            path = into / f"folder/0/{number:06}.jpg"
            path.write_bytes(picture)
            plain.add(path, path.name)
            packed.add(path, path.name)
            zipped.write(path, f"0/{path.name}")
    write_records(pictures, into)


def read(module: str, kind: str, folder: str) -> Any:
    readers = importlib.import_module(f"{module}.fn").readers
    common: dict[str, Any] = {"random_shuffle": True}
    if kind == "TFRecord":
        tf = importlib.import_module(f"{module}.tfrecord")
        common["features"] = {"image": tf.FixedLenFeature((), tf.string, "")}
        common["index_path"] = f"{folder}/tf.idx" if module != "stoker" else None
        return readers.tfrecord(path=f"{folder}/a.tfrecord", **common)["image"]
    if kind == "RecordIO":
        return readers.mxnet(path=f"{folder}/a.rec", index_path=f"{folder}/rec.idx", **common)[0]
    if kind in ("folder", "zip"):
        return readers.file(file_root=f"{folder}/{'a.zip' if kind == 'zip' else kind}", **common)[0]
    if kind.endswith("blocks"):
        common |= {"shuffle_block_size": 100, "shuffle_block_count": 4}
    name = "a.tar" if kind == "tar" else "a.tgz"
    return readers.webdataset(paths=f"{folder}/{name}", ext="jpg", **common)


def measure(module: str, kind: str, folder: str, count: str) -> None:
    library = importlib.import_module(module)
    fn = importlib.import_module(f"{module}.fn")

    def graph() -> Any:
        images = fn.decoders.image_random_crop(read(module, kind, folder))
        return fn.crop_mirror_normalize(fn.resize(images, size=[224, 224]), mean=128.0, std=64.0)

    options = {"batch_size": BATCH_SIZE, "num_threads": 2, "device_id": None, "seed": 1}
    pipe = library.pipeline_def(graph, **options)()
    pipe.build()
    rates = []
    for _ in range(EPOCHS):
        start = time.perf_counter()
        for _ in range(int(count) // BATCH_SIZE):
            pipe.run()
        rates.append(int(count) / (time.perf_counter() - start))
    print(json.dumps([rates[0], statistics.median(rates[1:])]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dali", help="an interpreter that has DALI")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    paths = sorted(p for p in options.folder.rglob("*") if p.suffix.lower() in (".jpg", ".jpeg"))
    count = min(len(paths), 2000) // BATCH_SIZE * BATCH_SIZE
    if count == 0:
        parser.error(f"a batch needs {BATCH_SIZE} JPEG files")

    runs = [(sys.executable, "stoker", kind) for kind in KINDS]
    runs += [(options.dali, "nvidia.dali", kind) for kind in DALI_KINDS if options.dali]
    rates: dict[tuple[str, str], list[list[float]]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["STOKER_SCAN_CACHE_DIRECTORY"] = f"{scratch}/scans"
        pack([path.read_bytes() for path in paths[:count]], Path(scratch))
        for python, module, kind in runs * options.rounds:
            command = [python, __file__, "--measure", module, kind, scratch, str(count)]
            output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            rates.setdefault((module, kind), []).append(json.loads(output.splitlines()[-1]))

    print("| Loader | Container | First epoch, images/s (of its folder's) | Later epochs |")
    print("|---|---|---:|---:|")
    for (module, kind), rounds in rates.items():
        cells = [module, kind]
        for figure in range(2):
            own = statistics.median(run[figure] for run in rounds)
            pairs = zip(rounds, rates[module, "folder"], strict=True)
            cells.append(
                f"{own:.0f} ({statistics.median(a[figure] / b[figure] for a, b in pairs):.2f})"
            )
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(*sys.argv[2:])
    else:
        main()
