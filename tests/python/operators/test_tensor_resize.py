import numpy as np
import pytest
from crop_support import assert_equal, images, per_sample, run

import stoker
from stoker import fn, types

tensor_resize = fn.experimental.tensor_resize

#: Each value is its own position, so the output shows where it was sampled.
RAMP = np.arange(10, dtype=np.float32) + 0.5


@pytest.mark.parametrize(
    ("layout", "arguments", "same_as"),
    [
        ("HWC", {"sizes": [7, 30], "axes": [0, -2]}, {"size": [7, 30]}),
        ("FCHW", {"sizes": [30, 7], "axis_names": "WH"}, {"size": [7, 30]}),
        ("CDHW", {"sizes": [3, 4, 5, 20]}, {"size": [4, 5, 20]}),
        ("HWC", {"sizes": 9, "axes": [0, 1], "mode": "not_larger"}, {"resize_longer": 9}),
        ("HWC", {"sizes": [6, 0], "axes": [0, 1]}, {"resize_y": 6}),
    ],
)
def test_agrees_with_resize(layout, arguments, same_as):
    samples = images(layout)
    options = {"interp_type": types.INTERP_CUBIC, "dtype": types.FLOAT}
    actual, out_layout = run(samples, layout, lambda x: tensor_resize(x, **arguments, **options))
    assert_equal(actual, run(samples, layout, lambda x: fn.resize(x, **same_as, **options))[0])
    assert out_layout == layout


@pytest.mark.parametrize(
    ("arguments", "count", "start", "step"),
    [
        ({"scales": 0.67, "alignment": 0}, 7, 0, 1 / 0.67),
        ({"scales": 0.67, "alignment": 1}, 7, 10 - 7 / 0.67, 1 / 0.67),
        ({"scales": 0.67, "size_rounding": "truncate"}, 6, 5 - 3 / 0.67, 1 / 0.67),
        ({"sizes": 4.2, "size_rounding": "ceil", "subpixel_scale": False}, 5, 0, 2),
        ({"scales": -2}, 20, 10, -0.5),
        ({"sizes": 3, "roi_start": 0.8, "roi_end": 0.2, "roi_relative": True}, 3, 8, -2),
    ],
)
@pytest.mark.parametrize("shape", [(10,), (10, 2), (2, 10, 3), (2, 1, 3, 10)])
def test_positions_along_one_axis(arguments, count, start, step, shape):
    axis = shape.index(10)

    def spread(values):
        return np.moveaxis(
            np.ones((*np.delete(shape, axis), 1), np.float32) * values, -1, axis
        ).copy()

    actual, _ = run(
        [spread(RAMP)], None, lambda x: tensor_resize(x, axes=[axis], antialias=False, **arguments)
    )
    expected = spread(np.clip(start + step * (np.arange(count) + 0.5), 0.5, 9.5))
    np.testing.assert_allclose(actual[0], expected, atol=1e-5)


def test_each_sample_has_its_own_scales():
    samples = images("HWC")
    scales = [[2, 1, 1], [1, 1, 3], [1, 1, 1]]
    actual, _ = run(
        samples,
        None,
        lambda x: tensor_resize(x, scales=per_sample(scales), interp_type=types.INTERP_NN),
    )
    assert_equal(actual, [samples[0].repeat(2, 0), samples[1].repeat(3, 2), samples[2]])


def test_regions_match_the_whole():
    (whole,), _ = run([RAMP], None, lambda x: tensor_resize(x, scales=1.7))
    assert_equal(run([RAMP], None, lambda x: tensor_resize(x, scales=1.7)[5:9])[0], [whole[5:9]])


def test_an_empty_axis_stays_empty():
    actual, _ = run([np.zeros((0, 4), np.uint8)], None, lambda x: tensor_resize(x, scales=2))
    assert actual[0].shape == (0, 8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "exactly one"),
        ({"scales": 2}, "three neighbouring"),
        ({"sizes": [4, 4]}, "each of 4 axes"),
        ({"scales": 2, "mode": "not_larger"}, "give 'sizes'"),
        ({"scales": np.inf, "axes": [1]}, "must be finite"),
        ({"scales": 3e38, "axes": [1]}, "the limit is"),
        ({"sizes": 1e6, "axes": [1, 2]}, "the limit is"),
        ({"scales": 2, "axes": [1], "alignment": 2}, "from 0 to 1"),
        ({"scales": 2, "axes": [1], "roi_start": 2}, "together"),
        ({"scales": 2, "axes": [1], "dtype": types.INT32}, "must be the input's"),
    ],
)
def test_errors(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        run(images("FHWC"), None, lambda x: tensor_resize(x, **arguments))


def test_resize_rounds_up_with_the_scale_adjusted():
    samples = images("HWC")
    actual, _ = run(samples, "HWC", lambda x: fn.resize(x, size=[4.2, 6], size_rounding="ceil"))
    assert_equal(actual, run(samples, "HWC", lambda x: fn.resize(x, size=[5, 6]))[0])
