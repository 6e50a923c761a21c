"""Measures one loader on one task, for compare.py. Prints the result as a line of JSON.

Usage: loaders.py LOADER TASK THREADS EPOCHS, with a JSON list of files on standard input.
Every loader reads and decodes every file in every epoch, and yields normalized float32 batches of
3 x 224 x 224, resized with an antialiased linear filter.
"""

import importlib
import json
import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

BATCH_SIZE = 32
CROP, SHORTER_SIDE = 224, 256
AREA, ASPECT_RATIO = (0.08, 1.0), (3 / 4, 4 / 3)
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

# The module whose presence shows that a loader is installed.
MODULES = {"Stoker": "stoker", "DALI": "nvidia.dali", "PyTorch": "torchvision"}

# Yields one epoch's batches of images.
Epoch = Callable[[], Iterator[Any]]


def pipeline_loader(module: str, files: list[str], is_training: bool, threads: int) -> Epoch:
    """Stoker and DALI run the same definition."""
    library = importlib.import_module(module)
    fn = importlib.import_module(f"{module}.fn")
    pipe = library.Pipeline(batch_size=BATCH_SIZE, num_threads=threads, device_id=None, seed=1)
    with pipe:
        jpegs, labels = fn.readers.file(files=files, random_shuffle=is_training)
        if is_training:
            images = fn.decoders.image_random_crop(
                jpegs, random_area=list(AREA), random_aspect_ratio=list(ASPECT_RATIO)
            )
            images = fn.resize(images, size=[CROP, CROP])
        else:
            images = fn.resize(fn.decoders.image(jpegs), resize_shorter=SHORTER_SIDE)
        images = fn.crop_mirror_normalize(
            images,
            crop=[CROP, CROP],
            mirror=fn.random.coin_flip() if is_training else 0,
            mean=[255 * value for value in MEAN],
            std=[255 * value for value in STD],
        )
        pipe.set_outputs(images, labels)
    pipe.build()

    def epoch() -> Iterator[Any]:
        for _ in range(len(files) // BATCH_SIZE):
            yield pipe.run()[0].as_tensor()

    return epoch


class PillowDataset:
    def __init__(self, files: list[str], transform: Callable[[Any], Any]) -> None:
        self._files = files
        self._transform = transform

    def __len__(self) -> int:
        return len(self._files)

    def __getitem__(self, index: int) -> tuple[Any, int]:
        from PIL import Image

        with Image.open(self._files[index]) as image:
            return self._transform(image.convert("RGB")), index


def pytorch_loader(files: list[str], is_training: bool, threads: int) -> Epoch:
    """The usual recipe: Pillow and torchvision, in a worker process for each thread."""
    from torch.utils.data import DataLoader
    from torchvision import transforms

    geometry = (
        [transforms.RandomResizedCrop(CROP, AREA, ASPECT_RATIO), transforms.RandomHorizontalFlip()]
        if is_training
        else [transforms.Resize(SHORTER_SIDE), transforms.CenterCrop(CROP)]
    )
    steps = [*geometry, transforms.ToTensor(), transforms.Normalize(MEAN, STD, inplace=True)]
    dataset: Any = PillowDataset(files, transforms.Compose(steps))
    loader = DataLoader(
        dataset,
        BATCH_SIZE,
        shuffle=is_training,
        num_workers=threads,
        drop_last=True,
        persistent_workers=True,
    )
    return lambda: (images for images, _labels in loader)


def images_per_second(epoch: Epoch) -> float:
    start, images = time.perf_counter(), 0
    for batch in epoch():
        shape = tuple(batch.shape() if callable(batch.shape) else batch.shape)
        if shape != (BATCH_SIZE, 3, CROP, CROP):
            raise RuntimeError(f"a batch has the shape {shape}")
        images += BATCH_SIZE
    return images / (time.perf_counter() - start)


def peak_mebibytes() -> float:
    """This process's peak resident memory, plus what its workers now hold and do not share."""

    def kibibytes(path: str, field: str) -> int:
        lines = Path(path).read_text().splitlines()
        return sum(int(line.split()[1]) for line in lines if line.startswith(field))

    workers = multiprocessing.active_children()
    private = sum(kibibytes(f"/proc/{worker.pid}/smaps_rollup", "Private_") for worker in workers)
    return (kibibytes("/proc/self/status", "VmHWM") + private) / 1024


def main() -> None:
    loader, task, threads, epochs = sys.argv[1:]
    workload = json.load(sys.stdin), task == "training", int(threads)
    if loader == "PyTorch":
        epoch = pytorch_loader(*workload)
    else:
        epoch = pipeline_loader(MODULES[loader], *workload)
    first, *later = (images_per_second(epoch) for _ in range(int(epochs)))
    result = {"first": first, "later": statistics.median(later), "memory": peak_mebibytes()}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
