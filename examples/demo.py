"""Runs the ImageNet training pipeline, prints its speed, and draws one batch."""

import argparse
import math
import sys
import tempfile
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pictures
from imagenet import training_pipeline
from PIL import Image
from saving import replacing
from tqdm import tqdm

import stoker
from stoker import fn
from stoker._drawing import lineage, roles, sheet
from stoker.tensors import TensorList

BATCH_SIZE = 64
BAD_FILES_SHOWN = 5


def measure(pipe: stoker.Pipeline, images: int) -> Sequence[TensorList]:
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
            batch = pipe.run()
            progress.update(BATCH_SIZE)
    rate = steps * BATCH_SIZE / (time.perf_counter() - start)
    print(f"{rate:,.0f} images per second")
    return batch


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


def contact_sheet(pipe: stoker.Pipeline, batch: Sequence[TensorList]) -> Image.Image:
    """Draws it as `stoker preview` would."""
    images, labels = lineage.outputs_of(pipe)
    images.take(batch[0], BATCH_SIZE)
    labels.take(batch[1], BATCH_SIZE)
    shown = [images, labels] if labels.facts.class_names else [images]
    return sheet.draw(roles.assign(shown), side=224, columns=8)


def demonstrate(folder: Path, images: int, threads: int | None, sheet_path: Path) -> None:
    options = {"batch_size": BATCH_SIZE, "num_threads": threads}
    pipe = training_pipeline(file_root=str(folder), **options)
    try:
        batch = measure(pipe, images)
    except stoker.DataError as error:
        print(f"{error}\nLooking for other bad files.")
        batch = None
    if batch is None:
        pipe.close()
        pipe = training_pipeline(**find_good_files(folder, images), **options)
        batch = measure(pipe, images)
    with replacing(sheet_path) as file:
        contact_sheet(pipe, batch).save(file, format="PNG", compress_level=1)
    print(f"One batch is drawn in {sheet_path}")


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
