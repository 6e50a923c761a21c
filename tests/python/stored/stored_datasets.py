"""Tiny datasets, one for each reader."""

import io
import itertools
import json
import tarfile
import wave
import zipfile
import zlib

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image
from shard_formats import example, record_io, tfrecord

SIZE = 7


def member(index):
    """Of the tar archive, which is long enough to be read from more than one point."""
    return bytes([index]) * 200_000


def record(index):
    """Of the TFRecord file, which is longer than one block of the remote cache."""
    return bytes([index]) * 5000


def write_datasets(folder):
    rng = np.random.default_rng(0)
    names = [f"photos/{'cat' if index < 2 else 'dog'}/{index}.jpg" for index in range(SIZE)]
    for index, name in enumerate(names):
        coarse = Image.fromarray(rng.integers(0, 256, (2, 3, 3), dtype="uint8"))
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        options = {"subsampling": index % 3, "progressive": index == 6, "optimize": True}
        coarse.resize((136, 48)).save(folder / name, **options)

    _write_tar(folder / "members.tar.gz")
    examples = (example({"bytes": [record(index)]}) for index in range(SIZE))
    (folder / "records.tfrecord").write_bytes(b"".join(map(tfrecord, examples)))
    records = [record_io(float(index), bytes([index])) for index in range(SIZE)]
    (folder / "records.rec").write_bytes(b"".join(records))
    with zipfile.ZipFile(folder / "classes.zip", "w") as archive:
        for index in range(SIZE):
            archive.writestr(zipfile.ZipInfo(f"{index // 4}/{index}.jpg"), bytes([index]))
    np.savez(folder / "arrays.npz", rows=np.arange(SIZE, dtype="int8"))
    pq.write_table(pa.table({"number": range(SIZE)}), folder / "table.parquet", row_group_size=3)
    _write_annotations(folder / "coco.json", names)
    _write_utterances(folder)


def _write_tar(path):
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as archive:
        for index in range(SIZE):
            entry = tarfile.TarInfo(f"{index}.bin")
            entry.size = len(member(index))
            archive.addfile(entry, io.BytesIO(member(index)))
    plain.seek(0)
    packer = zlib.compressobj(wbits=31)
    # A point can only be where a compressed block ends.
    pieces = iter(lambda: plain.read(300_000), b"")
    blocks = [packer.compress(piece) + packer.flush(zlib.Z_BLOCK) for piece in pieces]
    path.write_bytes(b"".join([*blocks, packer.flush()]))


def _write_annotations(path, names):
    document = {
        "images": [
            {"id": index, "file_name": name, "width": 136, "height": 48}
            for index, name in enumerate(names)
        ],
        "categories": [{"id": 3, "name": "cat"}, {"id": 9, "name": "dog"}],
        "annotations": [
            {"image_id": index, "category_id": category, "bbox": [index, 0, 20, 30]}
            for index, category in zip(range(SIZE), itertools.cycle([3, 9]))
        ],
    }
    path.write_text(json.dumps(document) + "\n")


def _write_utterances(folder):
    with wave.open(str(folder / "clip.wav"), "wb") as writer:
        writer.setparams((1, 2, 1000, 0, "NONE", ""))
        writer.writeframes(np.arange(10 * SIZE, dtype="<i2").tobytes())
    entries = (
        {"audio_filepath": "clip.wav", "offset": index / 100, "duration": 0.01, "text": str(index)}
        for index in range(SIZE)
    )
    (folder / "manifest.json").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
