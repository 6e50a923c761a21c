"""The graph that is stored serialized, and what its outputs must be.

It has every kind of argument, and the hidden operators that Python's syntax makes.
"""

from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from PIL import Image

import stoker
from stoker import fn, types

OFFSETS = np.float32([10, 20, 30, 40])


@stoker.pipeline_def(
    batch_size=4,
    num_threads=3,
    seed=-5,
    prefetch_queue_depth=1,
    on_error="skip",
    max_bad_samples=9,
    enable_conditionals=True,
)
def stored_pipeline(device):
    files = [f"dog/{index}.jpg" for index in range(2, 7)]
    encoded, labels = fn.readers.file(
        file_root="photos", files=files, labels=range(2, 7), random_shuffle=True, name="photos"
    )
    fn.random.coin_flip()  # Unused, but it decides the next call's draws.
    mirror, is_negative = fn.random.coin_flip(), fn.random.coin_flip(seed=3, dtype=types.BOOL)
    images = fn.decoders.image(encoded, device="mixed" if device == "gpu" else "cpu")[8:, 30:]
    images = fn.crop_mirror_normalize(
        images, crop=[20, 16], mirror=mirror, mean=[1.0, 2.0, 3.0], std=2.0, output_layout="CHW"
    )
    if is_negative and not labels[0] == 2:  # noqa: SIM201
        images = -images
    return images * 0.5 + fn.external_source(name="offsets"), labels, mirror, is_negative


def run_once(pipe):
    """Checks a batch's pixels against Pillow and NumPy, and returns what was drawn for it."""
    pipe.feed_input("offsets", OFFSETS)
    images, *drawn = (np.array(output.as_cpu().as_array()) for output in pipe.run())
    drawn = [output.ravel().tolist() for output in drawn]
    for image, offset, label, mirror, is_negative in zip(images, OFFSETS, *drawn, strict=True):
        with Image.open(Path("photos", "dog", f"{label}.jpg")) as file:
            centre = np.asarray(file)[18:38, 75:91]
        expected = (centre[:, :: -1 if mirror else 1] - np.float32([1, 2, 3])) / 2
        expected *= -0.5 if is_negative and label != 2 else 0.5
        assert_allclose(image, expected.transpose(2, 0, 1) + offset, atol=1e-4, strict=True)
    return drawn
