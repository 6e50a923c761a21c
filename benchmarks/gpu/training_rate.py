"""Times ImageNet training batches all the way to the GPU, and prints a table.

Every row reads and decodes every file each time, and ends with normalized float32 batches of
3 x 224 x 224 in device memory. Under the stand-in CUDA runtime each row makes one small batch.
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
from collections.abc import Callable
from pathlib import Path
from typing import Any

import stoker
from stoker import fn

BATCH_SIZE = 256
ROUNDS, SECONDS_PER_ROUND = 3, 2.0
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PEER = "PyTorch DataLoader, pinned"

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


def stoker_pipeline(files: list[str], upload_after: str, batch_size: int) -> stoker.Pipeline:
    pipe = stoker.Pipeline(batch_size=batch_size, device_id=0, seed=1)
    with pipe:
        jpegs, labels = fn.readers.file(files=files, random_shuffle=True)
        device = "mixed" if upload_after == "decoding" else "cpu"
        images = fn.resize(fn.decoders.image_random_crop(jpegs, device=device), size=[224, 224])
        images = fn.crop_mirror_normalize(
            images.gpu() if upload_after == "resizing" else images,
            mirror=fn.random.coin_flip(),
            mean=[255 * value for value in MEAN],
            std=[255 * value for value in STD],
        )
        pipe.set_outputs(images.gpu(), labels.gpu())
    return pipe


def stoker_loader(files: list[str], upload_after: str) -> Loader:
    pipe = stoker_pipeline(files, upload_after, BATCH_SIZE)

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
    stages = {f"Stoker, uploading after {stage}": stage for stage in ("decoding", "resizing")}
    stages["Stoker, uploading the result"] = "normalizing"
    print("| ImageNet training | Images/s | Times PyTorch |\n|---|---|---|")
    if not is_timed:
        for name, stage in stages.items():
            stoker_pipeline(files, stage, 1).run()[0].as_cpu()
            print(f"| {name} | ran | |")
        return
    peer = time_pytorch(files) if has_pytorch_on_gpu() else None
    loaders = {name: stoker_loader(files, stage) for name, stage in stages.items()}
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
        if not files:
            parser.error(f"there are no JPEG files under {folder}")
        report(files, is_timed)


if __name__ == "__main__":
    main()
