"""Audio files for the tests, and what libsndfile's Python binding makes of them."""

import io
import struct

import numpy as np
import soundfile
from support import build

from stoker import fn


def signal(frames=4000, channels=1, seed=0):
    """A tone in each channel, and some noise."""
    rng = np.random.default_rng(seed)
    phases = np.arange(frames)[:, None] * rng.uniform(0.05, 0.3, channels)
    return 0.5 * np.sin(phases) + rng.uniform(-0.05, 0.05, (frames, channels))


def encode(samples, container="WAV", subtype=None, rate=16000, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=container, **options)
    return file.getvalue()


def reference(file, dtype="float32"):
    with soundfile.SoundFile(io.BytesIO(file)) as opened:
        return opened.read(opened.frames, dtype, always_2d=True)


def chunk(name, body, size=None):
    return name + struct.pack("<I", len(body) if size is None else size) + body


def source_of(files):
    return fn.external_source(lambda: [np.frombuffer(file, np.uint8) for file in files])


def decode(file, **arguments):
    """The samples and the rate."""
    pipe = build(
        lambda: tuple(fn.decoders.audio(source_of([file]), **arguments)),
        batch_size=1,
        prefetch_queue_depth=1,
    )
    return [np.array(batch[0]) for batch in pipe.run()]
