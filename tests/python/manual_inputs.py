"""Nodes that the manual's fragments take for granted."""

import numpy as np

import stoker
from stoker import fn


def photos(size=224):
    """Files, their images and their labels."""
    jpegs, labels = fn.readers.file(file_root="photos")
    return jpegs, fn.resize(fn.decoders.image(jpegs), size=[size, size]), labels


def token_lists(count, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.integers(1, 100, length) for length in rng.integers(1, 600, count)]


def first_samples(*nodes):
    pipe = stoker.Pipeline(batch_size=4, seed=1)
    pipe.set_outputs(*nodes)
    samples = [np.array(output[0]) for output in pipe.run()]
    pipe.close()
    return samples
