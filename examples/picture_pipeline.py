"""The input of the image classifiers: train_torch.py, train_lightning.py and train_jax.py."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pictures

from stoker import fn, pipeline_def, types

FIELDS = ["images", "labels"]
SIZE = 32


@pipeline_def(batch_size=8, seed=1, on_error="substitute")
def picture_pipeline(folder: Path, rank: int = 0, world_size: int = 1) -> Any:
    """Random crops of shape (3, SIZE, SIZE), and a scalar label for each."""
    jpegs, labels = fn.readers.file(
        file_root=str(folder), random_shuffle=True, shard_id=rank, num_shards=world_size
    )
    images = fn.decoders.image_random_crop(jpegs, random_area=[0.25, 1.0])
    images = fn.resize(images, size=[SIZE, SIZE])
    images = fn.crop_mirror_normalize(
        images, output_layout="CHW", mean=[128.0], std=[64.0], mirror=fn.random.coin_flip()
    )
    return images, fn.cast(labels[0], dtype=types.INT64)


def count_classes(folder: Path) -> int:
    """Asks the reader, which passes over hidden folders."""
    with contextlib.closing(picture_pipeline(folder)) as pipe:
        return len(pipe.class_names())


@contextlib.contextmanager
def given_or_generated(folder: Path | None) -> Iterator[Path]:
    """`folder`, or else a temporary one with the same pictures on every run and every rank."""
    if folder is not None:
        yield folder
        return
    with tempfile.TemporaryDirectory() as scratch:
        pictures.generate(Path(scratch), 60)
        yield Path(scratch)
