"""Times ImageNet training batches all the way to the GPU, and prints a table.

Every row reads and decodes every file each time, and ends with normalized float32 batches of
3 x 224 x 224 in device memory. Files are indexed first, so the rates are those of later epochs.
Under the stand-in CUDA runtime each row makes one small batch.
"""

import argparse
import ctypes
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import stoker
from stoker import fn

BATCH_SIZE = 256
MOST_FILES = 10_000  # So that indexing and comparing them takes seconds.
ROUNDS, SECONDS_PER_ROUND = 3, 2.0
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PEER = "PyTorch DataLoader, pinned"

# Each row's arguments for the decoder, and whether it normalizes on the GPU.
ON_GPU = {"device": "mixed", "decode_on_gpu": True}
ROWS: dict[str, tuple[dict[str, Any], bool]] = {
    "Stoker, decoding on the GPU": (ON_GPU, True),
    "Stoker, uploading after decoding": ({"device": "mixed"}, True),
    "Stoker, uploading after resizing": ({}, True),
    "Stoker, uploading the result": ({}, False),
}

# Runs for so many seconds after warming up, and returns images per second.
Loader = Callable[[float], float]


def measure(next_batch: Callable[[], Any], wait: Callable[[Any], Any], seconds: float) -> float:
    start, batches = time.perf_counter(), 0
    while True:
        batch = next_batch()
        batches += 1
        if time.perf_counter() - start >= seconds:
            wait(batch)
            return batches * BATCH_SIZE / (time.perf_counter() - start)


def stoker_pipeline(files: list[str], row: str, batch_size: int) -> stoker.Pipeline:
    decoding, normalizes_on_gpu = ROWS[row]
    pipe = stoker.Pipeline(batch_size=batch_size, device_id=0, seed=1)
    with pipe:
        jpegs, labels = fn.readers.file(files=files, random_shuffle=True)
        images = fn.resize(fn.decoders.image_random_crop(jpegs, **decoding), size=[224, 224])
        images = fn.crop_mirror_normalize(
            images.gpu() if normalizes_on_gpu else images,
            mirror=fn.random.coin_flip(),
            mean=[255 * value for value in MEAN],
            std=[255 * value for value in STD],
        )
        pipe.set_outputs(images.gpu(), labels.gpu())
    return pipe


def count_differences(files: list[str]) -> int:
    """How many files' random crops differ between the devices. This also indexes them all."""

    def epoch(**decoding: Any) -> list[int]:
        pipe = stoker.Pipeline(batch_size=min(BATCH_SIZE, len(files)), device_id=0, seed=1)
        with pipe:
            jpegs, _ = fn.readers.file(files=files)
            pipe.set_outputs(fn.decoders.image_random_crop(jpegs, **decoding))
        checksums: list[int] = []
        while len(checksums) < len(files):
            checksums += (zlib.crc32(np.asarray(image).data) for image in pipe.run()[0].as_cpu())
        return checksums[: len(files)]

    return sum(cpu != gpu for cpu, gpu in zip(epoch(), epoch(**ON_GPU), strict=True))


def stoker_loader(files: list[str], row: str) -> Loader:
    pipe = stoker_pipeline(files, row, BATCH_SIZE)

    def load(seconds: float) -> float:
        for _ in range(8):  # More than were made ahead.
            pipe.run()
        return measure(lambda: pipe.run()[0], lambda batch: batch.data_ptr(), seconds)

    return load


class PillowDataset:
    def __init__(self, files: list[str]) -> None:
        from torchvision import transforms

        self._files = files
        self._transform = transforms.Compose(
            [
                transforms.RandomResizedCrop(224),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
                transforms.Normalize(MEAN, STD, inplace=True),
            ]
        )

    def __len__(self) -> int:
        return 1 << 30

    def __getitem__(self, index: int) -> Any:
        from PIL import Image

        with Image.open(self._files[index % len(self._files)]) as image:
            return self._transform(image.convert("RGB"))


def time_pytorch(files: list[str]) -> float:
    """Its workers deliver in bursts, so it is timed over whole turns of them, once."""
    import torch

    workers = len(os.sched_getaffinity(0))
    dataset: Any = PillowDataset(files)
    batches = iter(
        torch.utils.data.DataLoader(dataset, BATCH_SIZE, num_workers=workers, pin_memory=True)
    )
    times = []
    for turns in (3, 4):
        for _ in range(turns * workers):
            next(batches).cuda(non_blocking=True)
        torch.cuda.synchronize()
        times.append(time.perf_counter())
    return 4 * workers * BATCH_SIZE / (times[1] - times[0])


def has_pytorch_on_gpu() -> bool:
    found = importlib.util.find_spec("torchvision") is not None
    return found and bool(importlib.import_module("torch").cuda.is_available())


def report(files: list[str], is_timed: bool) -> None:
    print("| ImageNet training | Images/s | Times PyTorch |\n|---|---|---|")
    if not is_timed:
        for name in ROWS:
            stoker_pipeline(files, name, 1).run()[0].as_cpu()
            print(f"| {name} | ran | |")
        return
    peer = time_pytorch(files) if has_pytorch_on_gpu() else None
    loaders = {name: stoker_loader(files, name) for name in ROWS}
    rounds = [[load(SECONDS_PER_ROUND) for load in loaders.values()] for _ in range(ROUNDS)]
    rates = dict(zip(loaders, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    for name, rate in (rates | ({PEER: peer} if peer else {})).items():
        print(f"| {name} | {rate:,.0f} | {f'{rate / peer:.1f}' if peer else ''} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="JPEGs; by default, generated ones")
    folder = parser.parse_args().folder
    is_timed = not hasattr(ctypes.CDLL(None), "stoker_emulator_call_counts")
    with tempfile.TemporaryDirectory() as scratch:
        if folder is None:
            folder = Path(scratch)
            pictures = Path(__file__).parents[2] / "examples" / "pictures.py"
            count = f"--count={256 if is_timed else 2}"
            subprocess.run([sys.executable, pictures, folder, count], check=True)
        jpegs = (path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
        files = sorted(map(str, jpegs))
        files = files[:: len(files) // MOST_FILES + 1]
        if not files:
            parser.error(f"there are no JPEG files under {folder}")
        differences = count_differences(files)
        report(files, is_timed)
    if differences:
        sys.exit(f"\nThe GPU decoded {differences:,} of {len(files):,} files to other pixels.")
    print(f"\nThe GPU and the CPU decoded crops of {len(files):,} files to the same bits.")


if __name__ == "__main__":
    main()
