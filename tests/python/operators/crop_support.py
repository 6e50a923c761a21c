"""Inputs and a NumPy reference for the tests of crop, flip and crop_mirror_normalize."""

import math

import numpy as np

import stoker
from stoker import fn

LAYOUTS = ["HW", "HWC", "CHW", "DHWC", "CDHW", "FHWC", "FCHW", "CFHW", "FDHWC", "FCDHW", "CFDHW"]


def images(layout, dtype=np.uint8, channels=3, count=3):
    """Samples of different shapes: at least 3 planes or frames of at least 9 x 12 pixels."""
    rng = np.random.default_rng(1)
    ranges = {"F": (3, 5), "D": (3, 6), "H": (9, 20), "W": (12, 50), "C": (channels, channels + 1)}
    shapes = [[rng.integers(*ranges[axis]) for axis in layout] for _ in range(count)]
    return [rng.uniform(0, 127, shape).astype(dtype) for shape in shapes]


def per_sample(values, dtype=np.float32):
    return fn.external_source(lambda: [np.asarray(value, dtype) for value in values])


def run(samples, layout, graph):
    """The output samples and layout of `graph`, which is given a node that yields `samples`."""

    @stoker.pipeline_def(batch_size=len(samples), num_threads=2)
    def pipeline():
        return graph(fn.external_source(lambda: samples, layout=layout))

    (batch,) = pipeline().run()
    return [np.array(sample) for sample in batch], batch.layout()


def round_half_away(values):
    return np.trunc(values + np.copysign(0.5, values))


def along_channels(values, layout):
    return np.reshape(values, [-1 if axis == "C" else 1 for axis in layout])


def reference_crop(sample, layout, sizes, positions=None, fill=0):
    """`sizes` and `positions` are dictionaries by axis name. A larger window is padded."""
    shape, source, target = [], [], []
    for axis, extent in zip(layout, sample.shape, strict=True):
        size = math.floor(sizes.get(axis, extent))
        position = float(np.float32((positions or {}).get(axis, 0.5)))
        start = int(round_half_away(position * (extent - size)))
        shape.append(size)
        source.append(slice(max(start, 0), start + size))
        target.append(slice(max(-start, 0), extent - start))
    result = np.empty(shape, sample.dtype)
    result[...] = along_channels(fill, layout)
    result[tuple(target)] = sample[tuple(source)]
    return result


def assert_equal(actual, expected):
    for got, wanted in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(got, wanted, strict=True)


def assert_regions_match_whole(samples, layout, operator):
    """Cropping `operator`'s output, which computes only the window, against cropping all of it."""
    whole, out_layout = run(samples, layout, operator)
    for y, x in [(0, 0), (0.3, 0.8), (1, 1)]:

        def graph(node, y=y, x=x):
            return fn.crop(operator(node), crop=[2, 5], crop_pos_y=y, crop_pos_x=x)

        expected = [
            reference_crop(s, out_layout, {"H": 2, "W": 5}, {"H": y, "W": x}) for s in whole
        ]
        assert_equal(run(samples, layout, graph)[0], expected)
