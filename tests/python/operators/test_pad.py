import numpy as np
import pytest
import torch
from crop_support import assert_equal, images, per_sample, run

from stoker import ArgumentError, eager, fn, types

MODES = ["constant", "reflect", "symmetric", "edge", "wrap"]
DTYPES = ["bool", "uint8", "int16", "float16", "float32", "int64", "float64"]
IMAGE = np.arange(4 * 6 * 3, dtype="uint8").reshape(4, 6, 3)


def noise(rng, shape, dtype):
    return np.asarray(rng.integers(0, 2 if dtype == "bool" else 100, shape)).astype(dtype)


def padded_to(sample, shape, fill=0):
    widths = [(0, new - old) for old, new in zip(sample.shape, shape, strict=True)]
    return np.pad(sample, widths, constant_values=fill)


@pytest.mark.parametrize("mode", MODES)
def test_widths_on_any_axes_equal_numpy(mode):
    rng = np.random.default_rng(MODES.index(mode))
    for _ in range(150):
        rank = rng.integers(1, 6)
        sample = noise(rng, rng.integers(mode != "constant", 6, rank), rng.choice(DTYPES))
        axes = rng.permutation(rank)[: rng.integers(0, min(rank, 3) + 1)]
        widths = np.zeros((rank, 2), int)
        widths[axes] = rng.integers(0, 15, (len(axes), 2))
        numbers = axes - rank * rng.integers(0, 2, len(axes))
        actual = eager.pad(sample, pad_width=widths[axes].ravel(), axes=numbers, mode=mode)
        assert_equal([actual], [np.pad(sample, widths, mode)])


@pytest.mark.parametrize("layout", ["HWC", "CHW", "DHWC", "FCHW"])
def test_widths_default_to_the_spatial_axes(layout):
    samples = images(layout)
    by_name = {"D": (0, 7), "H": (1, 2), "W": (3, 4)}
    flat = [width for axis in layout for width in by_name.get(axis, ())]
    actual, out_layout = run(samples, layout, lambda x: fn.pad(x, pad_width=flat, mode="reflect"))
    widths = [by_name.get(axis, (0, 0)) for axis in layout]
    assert_equal(actual, [np.pad(sample, widths, "reflect") for sample in samples])
    assert out_layout == layout


def test_arguments_may_differ_between_samples():
    samples = [np.arange(6, dtype="int16").reshape(shape) for shape in [(2, 3), (6, 1)]]
    axes, fills = [[0], [-1]], [-4, 9]

    def pad(x, **lists):
        lists = {name: per_sample(value, "int32") for name, value in lists.items()}
        return fn.pad(x, axes=per_sample(axes, "int32"), fill_value=per_sample(fills), **lists)

    actual, _ = run(samples, "", lambda x: pad(x, pad_width=[[0, 2], [0, 1]]))
    assert_equal(actual, map(padded_to, samples, [(4, 3), (6, 2)], fills))
    actual, _ = run(samples, "", lambda x: pad(x, shape=[[-1], [1]], align=[[4], [2]]))
    assert_equal(actual, map(padded_to, samples, [(8, 3), (6, 2)], fills))


@pytest.mark.parametrize(
    ("arguments", "shapes"),
    [
        ({}, [(5, 7)] * 3),
        ({"axes": []}, [(5, 7)] * 3),
        ({"axes": -1}, [(2, 7), (5, 7), (0, 7)]),
        ({"shape": 4}, [(4, 7), (5, 4), (4, 4)]),
        ({"align": [2, 4]}, [(6, 8)] * 3),
        ({"axis_names": "tf", "shape": [1, -1], "align": [4, 1]}, [(5, 8), (5, 4), (5, 4)]),
    ],
)
def test_a_ragged_batch_is_padded_at_the_end(arguments, shapes):
    rng = np.random.default_rng(0)
    samples = [noise(rng, shape, "int16") for shape in [(2, 7), (5, 1), (0, 3)]]
    actual, layout = run(samples, "ft", lambda x: fn.pad(x, fill_value=-1, **arguments))
    assert_equal(actual, map(padded_to, samples, shapes, [-1] * 3))
    assert layout == "ft"


@pytest.mark.parametrize(
    ("dtype", "fill"),
    [("int64", 2**62 + 1), ("uint64", 2**64 - 1), ("float64", 0.1), ("float16", np.nan)],
)
def test_the_fill_value_is_exact(dtype, fill):
    actual = eager.pad(np.zeros(1, dtype), pad_width=[1, 0], fill_value=fill)
    assert_equal([actual], [np.array([fill, 0], dtype)])


def test_a_scalar_has_nothing_to_pad():
    assert_equal(run([np.float32(3)], "", fn.pad)[0], [np.float32(3)])


def test_bfloat16():
    def graph(x):
        padded = fn.pad(fn.cast(x, dtype=types.BFLOAT16), shape=3, fill_value=1.5)
        return fn.cast_like(padded, x)

    assert_equal(run([np.float32([2])], "", graph)[0], [np.float32([2, 1.5, 1.5])])


@pytest.mark.parametrize("mode", MODES)
def test_a_sample_that_threads_share(mode):
    sample = noise(np.random.default_rng(0), (3, 500, 601), "float32")
    actual, _ = run([sample], "", lambda x: fn.pad(x, pad_width=[1, 0, 7, 3, 20, 2], mode=mode))
    assert_equal(actual, [np.pad(sample, [(1, 0), (7, 3), (20, 2)], mode)])


@pytest.mark.parametrize(
    "arguments",
    [
        {"pad_width": [0, 0, 0, 0, 1, 2, 3, 0]},
        {"pad_width": [3, 0, 1, 2], "axes": [-1, 2]},
    ],
)
def test_channels_last_stays_channels_last(arguments):
    batch = torch.arange(2 * 3 * 4 * 5.0).reshape(2, 3, 4, 5)
    actual = eager.pad(batch.to(memory_format=torch.channels_last), mode="reflect", **arguments)
    assert actual.is_contiguous(memory_format=torch.channels_last)
    assert torch.equal(actual, torch.nn.functional.pad(batch, (3, 0, 1, 2), "reflect"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pad_width": [1, 2, 3]}, r"\[1, 2, 3\]; give two widths"),
        ({"pad_width": [1, 2]}, "2 values.* 6 for all its axes or 4 for the spatial"),
        ({"pad_width": [1, 2], "axes": [0, 1]}, "2 values.* axes is 2"),
        ({"pad_width": [1, -2], "axes": 0}, r"from 0 .*\[1, -2\]"),
        ({"pad_width": [2**40] * 6}, "more elements than the limit"),
        ({"pad_width": [2**63 - 1] * 6}, "to 2.56"),
        ({"pad_width": [1] * 6, "shape": 9}, "not both"),
        ({"axes": 0, "axis_names": "H"}, "not both"),
        ({"axes": [0, -3]}, r"axis 0 is repeated in \[0, -3\]"),
        ({"axes": 3}, "axis 3 is out of range for 3 axes"),
        ({"axis_names": "D"}, "'D' is not in .*HWC"),
        ({"axis_names": "HH"}, "'H' is repeated"),
        ({"shape": [9, 9]}, "2 values, but 3 axes"),
        ({"shape": -2}, "from -1"),
        ({"align": 0}, "from 1"),
        ({"fill_value": 300}, "300 does not fit in uint8"),
        ({"fill_value": 1.5}, "1.5 does not fit in uint8"),
        ({"fill_value": np.nan}, "nan does not fit in uint8"),
        ({"fill_value": [1, 2]}, "one number"),
        ({"fill_value": 1, "mode": "edge"}, "the mode is .edge"),
        ({"mode": "mirror"}, "reflect"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ArgumentError, match=message):
        run([IMAGE], "HWC", lambda x: fn.pad(x, **arguments))


@pytest.mark.parametrize("mode", MODES[1:])
def test_an_empty_axis_cannot_be_repeated(mode):
    empty = np.zeros((0, 2), "uint8")
    assert eager.pad(empty, pad_width=[0, 0, 3, 1], mode=mode).shape == (0, 6)
    with pytest.raises(ArgumentError, match=r"axis 0 of the shape \(0, 2\).* empty"):
        eager.pad(empty, pad_width=[0, 1, 0, 0], mode=mode)
