"""Encoded data, and folders of it that last as long as the process."""

import atexit
import io
import shutil
import tempfile
import wave
from pathlib import Path

import numpy as np
from PIL import Image

from . import Inputs


def picture(x: Inputs, kind: str = "JPEG") -> bytes:
    """Of ImageNet's typical size, and as a JPEG about as many bytes."""
    coarse = Image.fromarray(x.rng.randint(0, 256, (24, 32, 3), "uint8"))
    smooth = np.asarray(coarse.resize((500, 375), Image.Resampling.BICUBIC))
    pixels = np.clip(smooth + x.rng.randint(-12, 13, (375, 500, 1)), 0, 255).astype("uint8")
    file = io.BytesIO()
    options = {"PNG": {"compress_level": 1}, "WEBP": {"method": 0}, "JPEG": {"quality": 92}}
    Image.fromarray(pixels).save(file, kind, **options.get(kind, {}))
    return file.getvalue()


def recording(x: Inputs, rate: int = 16000, channels: int = 1) -> bytes:
    """Five seconds as WAV."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((channels, 2, rate, 0, "NONE", ""))
        writer.writeframes(x.rng.randint(-9000, 9000, 5 * rate * channels, "int16").tobytes())
    return file.getvalue()


def volume() -> bytes:
    """As .npy."""
    file = io.BytesIO()
    np.save(file, np.ones((64, 64, 64), "float32"))
    return file.getvalue()


def folder_of(files: dict[str, bytes]) -> Path:
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
