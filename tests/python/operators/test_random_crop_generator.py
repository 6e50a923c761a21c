import numpy as np
import pytest
from crop_support import assert_equal, images, run

import stoker
from stoker import fn


def windows(shapes, **arguments):
    def graph(shape):
        return fn.cat(*fn.random_crop_generator(shape, seed=3, **arguments))

    return np.array(run([np.asarray(shape) for shape in shapes], None, graph)[0])


def test_windows_fit_the_image_and_the_ranges():
    drawn = windows([(200, 300, 3)] * 500, random_area=[0.1, 0.3], random_aspect_ratio=[1, 2])
    assert drawn.dtype == np.int32
    top, left, height, width = drawn.T
    assert (drawn >= 0).all()
    assert ((top + height <= 200) & (left + width <= 300)).all()
    assert ((width >= height) & (width <= 2 * height)).all()
    shares = np.quantile(height * width / 60000, [0, 0.5, 1])
    np.testing.assert_allclose(shares, [0.1, 0.2, 0.3], atol=0.015)


def test_draws_the_window_of_random_resized_crop():
    def in_two_steps(x):
        anchor, shape = fn.random_crop_generator(fn.shapes(x), seed=5)
        end = anchor + shape
        return fn.resize(x, size=[6, 7], roi_start=anchor, roi_end=end)

    samples = images("HWC")
    expected, _ = run(samples, "HWC", lambda x: fn.random_resized_crop(x, size=[6, 7], seed=5))
    assert_equal(run(samples, "HWC", in_two_steps)[0], expected)


def test_empty_and_one_pixel_images():
    assert windows([(0, 5), (1, 1)]).tolist() == [[0, 0, 0, 5], [0, 0, 1, 1]]


@pytest.mark.parametrize(
    ("shape", "message"),
    [((4.0, 4.0), "hold integers"), ((1, 2, 3, 4), "must be a list"), ((-1, 4), "from 0 to")],
)
def test_errors(shape, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        windows([shape])
