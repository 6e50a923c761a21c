"""One small dataset in many formats. Sample `i` carries the number `i`, and some are spoilt."""

import io
import json
import os
import random
import tarfile
import wave
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

import stoker

SIZE = 45
SPOILT = (3, 17, 18, 40)
_IMAGE_FORMATS = ("JPEG", "JPEG", "PNG", "JPEG", "WEBP", "JPEG", "TIFF", "GIF", "JPEG", "BMP")


def write_all(root: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    images, sounds, arrays = (
        [_spoil(make(rng, index), index) for index in range(SIZE)]
        for make in (_image, _sound, _array)
    )
    for folder, suffix, contents in [
        ("images", "jpg", images),
        ("sounds", "wav", sounds),
        ("arrays", "npy", arrays),
    ]:
        for index, content in enumerate(contents):
            path = root / folder / f"{index:02}" / f"{index:02}.{suffix}"
            path.parent.mkdir(parents=True)
            path.write_bytes(content)

    with zipfile.ZipFile(root / "images.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for index, image in enumerate(images):
            archive.writestr(f"{index:02}/{index:02}.jpg", image)
    with tarfile.open(root / "images.tar.gz", "w:gz") as shard:
        for index, image in enumerate(images):
            for suffix, content in {"jpg": image, "cls": bytes([index])}.items():
                member = tarfile.TarInfo(f"{index}.{suffix}")
                member.size = len(content)
                shard.addfile(member, io.BytesIO(content))
    table = pa.table({"image": images, "number": range(SIZE)})
    pq.write_table(table, root / "images.parquet", row_group_size=8)
    _write_annotations(root)


class Sentences:
    """Each sample is tokens, its number, and the id of the process that made it."""

    def __len__(self) -> int:
        return SIZE

    def __getitem__(self, index: int) -> tuple[Any, int, int]:
        if index in SPOILT:
            raise stoker.DataError(f"sentence {index} is spoilt")
        # One is long enough to make a worker's shared memory grow.
        length = 30_000 if index == 7 else random.randint(1, 200)
        return np.random.randint(0, 50_000, length), index, os.getpid()


def _image(rng: np.random.Generator, index: int) -> bytes:
    coarse = Image.fromarray(rng.integers(0, 256, (6, 6, 3), dtype="uint8"))
    width, height = rng.integers(48, 128, 2).tolist()
    file = io.BytesIO()
    kind = _IMAGE_FORMATS[index % len(_IMAGE_FORMATS)]
    coarse.resize((width, height)).save(file, kind, progressive=index % 4 == 1)
    return file.getvalue()


def _sound(rng: np.random.Generator, _: int) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((2, 2, 8000, 0, "NONE", ""))
        writer.writeframes(rng.bytes(4 * int(rng.integers(1000, 3000))))
    return file.getvalue()


def _array(rng: np.random.Generator, index: int) -> bytes:
    volume = rng.random(rng.integers(8, 20, 3), "float32")
    volume.flat[0] = index
    file = io.BytesIO()
    np.save(file, volume)
    return file.getvalue()


def _spoil(content: bytes, index: int) -> bytes:
    if index not in SPOILT:
        return content
    ways = [content[: len(content) // 2], b"", b"<html>Not found</html>", content[:30]]
    return ways[SPOILT.index(index)]


def _write_annotations(root: Path) -> None:
    numbers = range(SIZE)
    document = {
        "images": [
            {"id": n, "file_name": f"images/{n:02}/{n:02}.jpg", "width": 48, "height": 48}
            for n in numbers
        ],
        "categories": [{"id": 1, "name": "thing"}],
        "annotations": [
            {"image_id": n, "category_id": 1, "bbox": [box, n % 9, 20, 30]}
            for n in numbers
            for box in range(1 + n % 4)
        ],
    }
    (root / "annotations.json").write_text(json.dumps(document))
