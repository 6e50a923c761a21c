"""Decoding that is checked against Pillow, here or in another process."""

import io
import os
import subprocess
import sys

import numpy as np
from PIL import Image

import stoker
from stoker import fn


def decode_and_check(files):
    """Decodes the lower right of each file's contents, and returns the index's hit rate."""

    @stoker.pipeline_def(batch_size=len(files), num_threads=2)
    def graph():
        encoded = fn.external_source([[np.frombuffer(file, np.uint8) for file in files]])
        return fn.decoders.image_crop(encoded, crop=[40, 40], crop_pos_x=1.0, crop_pos_y=1.0)

    with stoker.Loader(graph(), ["images"]) as loader:
        (batch,) = loader
    for image, file in zip(batch.images, files, strict=True):
        np.testing.assert_array_equal(image, np.asarray(Image.open(io.BytesIO(file)))[-40:, -40:])
    return loader.stats.jpeg_index_hit_rate


def contents(paths):
    return [path.read_bytes() for path in paths]


def variant(file, number):
    """Another file with the same pixels."""
    return file[:2] + b"\xff\xfe\x00\x0a" + number.to_bytes(8, "big") + file[2:]


def run_python(code, **variables):
    environment = os.environ | {f"STOKER_JPEG_INDEX_{k}": str(v) for k, v in variables.items()}
    result = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result
