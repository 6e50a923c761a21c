"""Encoded images for the decoders' tests, and what Pillow makes of them."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

import stoker
from stoker import eager, fn

ORIENTATION_TAG = 0x0112


def noise(mode="RGB", height=37, width=53, seed=0):
    channels = len(Image.new(mode, (1, 1)).getbands())
    pixels = np.random.default_rng(seed).bytes(height * width * channels)
    return Image.frombytes(mode, (width, height), pixels)


def encode(image, file_format="JPEG", orientation=None, **options):
    if orientation is not None:
        options["exif"] = Image.Exif()
        options["exif"][ORIENTATION_TAG] = orientation
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def pillow(file, mode="RGB"):
    """The upright image, with a channel axis."""
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    if image.mode == "P":
        image = image.convert("RGBA")
    return np.atleast_3d(np.asarray(image.convert(mode)))


def source(samples, dtype):
    return fn.external_source(lambda: [np.asarray(sample, dtype) for sample in samples])


def make_pipeline(files, graph):
    @stoker.pipeline_def(batch_size=len(files), num_threads=2, seed=1)
    def pipeline():
        return graph(source([np.frombuffer(file, np.uint8) for file in files], np.uint8))

    return pipeline()


def run(files, graph):
    """The samples of `graph`'s only output, when given a node that yields `files`."""
    (batch,) = make_pipeline(files, graph).run()
    return [np.array(sample) for sample in batch]


def decode(file, operator=fn.decoders.image, **arguments):
    return run([file], lambda encoded: operator(encoded, **arguments))[0]


def eagerly(operator, file, **arguments):
    return np.asarray(operator(file, **arguments))


def skip_unless_built(file):
    """AVIF and JPEG 2000 are optional."""
    try:
        eager.peek_image_shape(file)
    except stoker.DataError as error:
        if "was built without" in str(error):
            pytest.skip(str(error))


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
