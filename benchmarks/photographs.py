"""Measures the speed and the error of `downscale_to` on 12-megapixel JPEG files, on one thread.

    .venv/bin/python benchmarks/photographs.py FOLDER

The files are mosaics of the folder's pictures. Each is resized to 256 on its shorter side. The peer
is Pillow, with and without its own reduced decoding. They take turns, and times are medians.
"""

import argparse
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from PIL import Image, ImageOps

import stoker
from stoker import fn, jpeg_index

SIZE, TILE, RESIZED = (4032, 3024), (504, 378), (341, 256)
# They lead to the full size, a half, a quarter and an eighth.
LEAST_SIZES = [None, 1024, 512, 256]

Images = npt.NDArray[np.uint8]


def write_mosaics(pictures: list[Path], folder: Path, count: int) -> list[str]:
    """As cameras write them: quality 92, and 4:2:0 or 4:2:2."""
    sources = itertools.cycle(pictures)
    paths = [str(folder / f"{number}.jpg") for number in range(count)]
    for number, path in enumerate(paths):
        mosaic = Image.new("RGB", SIZE)
        for corner in itertools.product(range(0, SIZE[0], TILE[0]), range(0, SIZE[1], TILE[1])):
            with Image.open(next(sources)) as picture:
                mosaic.paste(ImageOps.fit(picture.convert("RGB"), TILE), corner)
        mosaic.save(path, quality=92, subsampling=1 + number % 2)
    return paths


def with_stoker(files: list[str], least: int | None) -> Images:
    @stoker.pipeline_def(batch_size=len(files), num_threads=1, prefetch_queue_depth=1)
    def graph() -> Any:
        images = fn.decoders.image(fn.readers.file(files=files)[0], downscale_to=least)
        return fn.resize(images, size=RESIZED[::-1])

    with stoker.Loader(graph(), ["images"]) as loader:
        return np.array(next(iter(loader)).images)


def with_pillow(files: list[str], least: int | None) -> Images:
    def load(path: str) -> Image.Image:
        with Image.open(path) as image:
            if least:
                image.draft("RGB", (least, least))
            return image.resize(RESIZED, Image.Resampling.BILINEAR)

    return np.stack([np.asarray(load(path)) for path in files])


def milliseconds(load: Callable[..., Images], files: list[str], least: int | None) -> float:
    start = time.perf_counter()
    load(files, least)
    return (time.perf_counter() - start) * 1e3 / len(files)


def measure(files: list[str], least: int | None, rounds: int) -> list[float]:
    """Stoker without an index, Stoker with one, and Pillow."""
    times = []
    for _ in range(rounds):
        jpeg_index.configure(memory_budget=0)
        jpeg_index.configure(memory_budget=1 << 30)
        times.append(
            [milliseconds(load, files, least) for load in (with_stoker, with_stoker, with_pillow)]
        )
    return [statistics.median(column) for column in zip(*times, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=12, help="files to make")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    pictures = sorted(p for p in options.folder.rglob("*") if p.suffix.lower() in (".jpg", ".jpeg"))
    if not pictures:
        parser.error(f'there is no JPEG file in "{options.folder}"')

    with tempfile.TemporaryDirectory() as scratch:
        files = write_mosaics(pictures, Path(scratch), options.count)
        print(f"{statistics.mean(Path(file).stat().st_size for file in files) / 1e6:.1f} MB a file")
        exact = with_stoker(files, None).astype(int)
        print("| Scale | First epoch (ms) | Later | Pillow | Ratio | Mean error | Largest |")
        for halvings, least in enumerate(LEAST_SIZES):
            first, later, pillow = measure(files, least, options.rounds)
            error = np.abs(with_stoker(files, least) - exact)
            print(
                f"| 1/{2**halvings} | {first:.1f} | {later:.1f} | {pillow:.1f} "
                f"| {pillow / later:.1f} | {error.mean():.2f} | {error.max()} |"
            )


if __name__ == "__main__":
    main()
