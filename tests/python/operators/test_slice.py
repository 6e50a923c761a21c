import io

import numpy as np
import pytest
from copy_support import DTYPES, assert_same, noise, random_shape
from crop_support import images, per_sample, run
from PIL import Image

import stoker
from stoker import fn


def reference(sample, axes, start, shape, fill=None):
    """Padded with `fill` along the last axis if it is given, and otherwise trimmed."""
    inside = np.ones(sample.shape, bool)
    for axis, first, count in zip(axes, start, shape, strict=True):
        widths = [(0, 0)] * sample.ndim
        widths[axis] = (max(-first, 0), max(first + count - sample.shape[axis], 0))
        taken = np.arange(first, first + count)
        if fill is None:
            taken = taken[(taken >= 0) & (taken < sample.shape[axis])]
        sample, inside = (
            np.pad(array, widths).take(taken + widths[axis][0], axis) for array in (sample, inside)
        )
    return sample if fill is None else np.where(inside, sample, np.array(fill, sample.dtype))


@pytest.mark.parametrize("policy", ["pad", "trim_to_shape"])
@pytest.mark.parametrize("rank", range(1, 9))
def test_equals_numpy(rank, policy):
    rng = np.random.default_rng(rank)
    for _ in range(12):
        dtype = rng.choice(DTYPES)
        samples = [noise(rng, random_shape(rng, rank), dtype) for _ in range(3)]
        axes = (rng.permutation(rank)[: rng.integers(1, 4)] - rank * rng.integers(2)).tolist()
        start, shape = rng.integers(-2, 3, len(axes)), rng.integers(0, 8, len(axes))
        arguments = {"axes": axes, "start": start, "shape": shape, "out_of_bounds_policy": policy}
        actual, _ = run(samples, None, lambda x, a=arguments: fn.slice(x, fill_values=1, **a))
        fill = 1 if policy == "pad" else None
        assert_same(actual, [reference(s, axes, start, shape, fill) for s in samples], arguments)


@pytest.mark.parametrize(
    "graph",
    [
        lambda x: fn.slice(x, start=[5, 2], shape=[10, 4]),
        lambda x: fn.slice(x, start=[2, 5], end=[6, 15], axis_names="HW"),
        lambda x: fn.slice(x, rel_start=[0.25, 0.25], rel_end=[0.75, 0.75]),
        lambda x: fn.slice(x, start=per_sample([[5, 2]], "int32"), rel_shape=[0.5, 0.5]),
        lambda x: fn.slice(x, per_sample([[0.25, 0.25]]), per_sample([[0.5, 0.5]])),
        lambda x: fn.slice(x, [2, 5], [4, 10], axes=[0, 1]),
        lambda x: fn.slice(x, [5.0, 2.0], [0.5, 0.5], normalized_anchor=False),
    ],
)
def test_ways_to_give_the_box(graph):
    sample = noise(np.random.default_rng(0), (8, 20, 3), "uint8")
    actual, layout = run([sample], "HWC", graph)
    assert layout == "HWC"
    assert_same(actual, [sample[2:6, 5:15]])


@pytest.mark.parametrize("assumed", ["HW", "HWC", "DHWC"])
def test_an_input_without_a_layout_is_an_image_or_a_volume(assumed):
    samples = images(assumed)
    key = tuple({"H": slice(2), "W": slice(5)}.get(name, slice(None)) for name in assumed)
    actual, layout = run(samples, None, lambda x: fn.slice(x, shape=[5, 2]))
    assert layout == ""
    assert_same(actual, [sample[key] for sample in samples])


@pytest.mark.parametrize("layout", ["HWC", None])
@pytest.mark.parametrize("key", [np.s_[...], np.s_[1:, :, 2:]])
def test_each_output_channel_has_its_fill_value(layout, key):
    samples = images("HWC")
    box = {"axes": [0, 2], "start": [-3, -1], "shape": [9, 5]}
    fill = [0.5, -1, 300, 7, np.inf]
    options = {"out_of_bounds_policy": "pad", "fill_values": fill, "dtype": np.float32}
    actual, _ = run(samples, layout, lambda x: fn.slice(x, **box, **options)[key])
    assert_same(actual, [reference(s.astype("float32"), **box, fill=fill)[key] for s in samples])


def test_dtype_rounds_and_saturates_in_a_large_sample():
    sample = np.random.default_rng(0).uniform(-50, 300, (1100, 1000, 3)).astype("float32")
    actual, _ = run([sample], "HWC", lambda x: fn.slice(x, start=1, axes=2, dtype=np.uint8))
    expected = np.clip(np.floor(sample[..., 1:].astype("float64") + 0.5), 0, 255)
    assert_same(actual, [expected.astype("uint8")])


@pytest.mark.parametrize("codec", ["JPEG", "PNG"])
@pytest.mark.parametrize(
    ("cut", "key"),
    [
        (lambda x: fn.slice(x, start=1, shape=2, axis_names="C"), np.s_[..., 1:3]),
        (lambda x: fn.slice(x, start=[9, 21, 0], end=[30, 40, 1], axes=[]), np.s_[9:30, 21:40, :1]),
        (lambda x: x[35:3:-3, 17, 2], np.s_[35:3:-3, 17, 2]),
        (lambda x: x[5:, :-9, ::-2], np.s_[5:, :-9, ::-2]),
    ],
)
def test_part_of_a_decoded_image_equals_that_part_of_the_whole(codec, cut, key):
    file = io.BytesIO()
    Image.fromarray(noise(np.random.default_rng(0), (50, 61, 3), "uint8")).save(file, codec)
    encoded = [np.frombuffer(file.getvalue(), np.uint8)]
    (whole,), _ = run(encoded, None, fn.decoders.image)
    assert_same(run(encoded, None, lambda x: cut(fn.decoders.image(x)))[0], [whole[key]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start": -1, "axes": 0}, r"the slice \[-1:.* reaches outside .* 'out_of_bounds_policy'"),
        ({"start": 2, "shape": 2, "axes": 2}, r"2:4\] reaches outside the input"),
        ({"shape": 10**12, "axes": 2}, "does not fit in the input's 3"),
        ({"start": 0, "axes": [0, -3]}, "axis 0 is sliced twice"),
        ({"start": 3, "end": 2}, "after its end"),
        ({"start": 0, "out_of_bounds_policy": "pad", "fill_values": 300}, "300.*uint8"),
        ({"start": 0, "out_of_bounds_policy": "pad", "fill_values": [1, 2]}, "2 values.* is 3"),
        ({"shape": [10**14] * 2, "out_of_bounds_policy": "pad"}, "more elements than the limit"),
        ({}, "give the slice"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        run(images("HWC"), "HWC", lambda x: fn.slice(x, **arguments))
