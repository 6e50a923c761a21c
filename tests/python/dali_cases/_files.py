"""Encoded data, and folders of it that last as long as the process."""

import atexit
import io
import shutil
import tempfile
import wave
from pathlib import Path

import numpy as np
from PIL import Image


def encode(pixels, kind, mode="RGB", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, kind, **options)
    return file.getvalue()


def wav(samples, rate):
    """From int16, with time first."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def bytes_of(x, make):
    return x.host(lambda: np.frombuffer(make(), "uint8").copy())


def folder_of(files):
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
