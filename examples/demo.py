"""Runs the ImageNet training pipeline, prints its speed, and draws one batch."""

import argparse
import math
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pictures
from imagenet import MEAN, STD, training_pipeline
from PIL import Image
from saving import replacing
from tqdm import tqdm

import stoker
from stoker import fn

BATCH_SIZE = 64
BAD_FILES_SHOWN = 5


def measure(pipe: stoker.Pipeline, images: int) -> npt.NDArray[np.float32]:
    """Runs the pipeline for about that many images, and returns the last batch."""
    files = pipe.epoch_size("Reader")
    steps = math.ceil(images / BATCH_SIZE)
    print(f"Image files: {files}. Threads: {pipe.num_threads}.")
    print("Each image is read, decoded, cropped at random, resized, mirrored and normalized.")
    if files < BATCH_SIZE:
        print(f"A batch holds {BATCH_SIZE}, so images repeat in it with different crops.")

    start = time.perf_counter()
    with tqdm(total=steps * BATCH_SIZE, unit=" images", leave=False) as progress:
        for _ in range(steps):
            batch, _labels = pipe.run()
            progress.update(BATCH_SIZE)
    rate = steps * BATCH_SIZE / (time.perf_counter() - start)
    print(f"{rate:,.0f} images per second")
    return batch.as_array()


def find_good_files(folder: Path, limit: int) -> dict[str, Any]:
    """Tries up to `limit` files, names the bad ones, and returns reader arguments for the rest."""
    with stoker.Pipeline(batch_size=1, seed=1, prefetch_queue_depth=8) as pipe:
        contents, labels = fn.readers.file(file_root=str(folder), random_shuffle=True, name="Files")
        pipe.set_outputs(contents, labels, fn.decoders.image(contents))

    good, errors = {}, []
    for _ in tqdm(range(min(pipe.epoch_size("Files"), limit)), unit=" files", leave=False):
        try:
            content, label, _image = pipe.run()
            good[content[0].source_info()] = label.at(0).item()
        except stoker.DataError as error:
            errors.append(error)
    pipe.close()

    print(f"Leaving out {len(errors)} of the {len(errors) + len(good)} files tried:")
    for reason in errors[:BAD_FILES_SHOWN]:
        print(f"  {reason}")
    if len(errors) > BAD_FILES_SHOWN:
        print(f"  and {len(errors) - BAD_FILES_SHOWN} more")
    if not good:
        sys.exit(f'error: none of the files tried in "{folder}" is an image that can be decoded')
    return {"files": list(good), "labels": list(good.values())}


def contact_sheet(batch: npt.NDArray[np.float32]) -> Image.Image:
    """A grid of normalized NCHW images, in their own colours again."""
    pixels = (batch.transpose(0, 2, 3, 1) * STD + MEAN).round().clip(0, 255).astype(np.uint8)
    framed = np.pad(pixels, [(0, 0), (2, 2), (2, 2), (0, 0)], constant_values=255)
    rows = [np.hstack(list(row)) for row in np.split(framed, math.isqrt(len(batch)))]
    return Image.fromarray(np.vstack(rows))


def demonstrate(folder: Path, images: int, threads: int | None, sheet: Path) -> None:
    options = {"batch_size": BATCH_SIZE, "num_threads": threads}
    try:
        batch = measure(training_pipeline(file_root=str(folder), **options), images)
    except stoker.DataError as error:
        print(f"{error}\nLooking for other bad files.")
        batch = None
    if batch is None:
        batch = measure(training_pipeline(**find_good_files(folder, images), **options), images)
    with replacing(sheet) as file:
        contact_sheet(batch).save(file, format="PNG", compress_level=1)
    print(f"One batch is drawn in {sheet}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="demo", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="by default, pictures are generated")
    parser.add_argument("--images", type=int, default=8192, help="how many to process")
    parser.add_argument("--threads", type=int, help="by default, one for each CPU")
    parser.add_argument("--sheet", type=Path, default="contact_sheet.png", help="the PNG to write")
    arguments = parser.parse_args()
    if arguments.images < 1:
        parser.error(f"--images must be at least 1, not {arguments.images}")

    warnings.showwarning = lambda message, *_, **__: print(f"Note: {message}")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            if arguments.folder is None:
                print("No folder was given, so the pictures are generated.")
                pictures.generate(Path(scratch), min(arguments.images, 256))
            folder = arguments.folder or Path(scratch)
            demonstrate(folder, arguments.images, arguments.threads, arguments.sheet)
    except (stoker.Error, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
