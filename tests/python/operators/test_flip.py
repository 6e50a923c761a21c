import itertools

import numpy as np
import pytest
from crop_support import LAYOUTS, assert_equal, assert_regions_match_whole, images, per_sample, run

import stoker
from stoker import fn


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_combination_of_axes(layout):
    choices = np.array(list(itertools.product([0, 1], repeat=3)))
    samples = images(layout, count=len(choices))

    def graph(node):
        depthwise, vertical, horizontal = (per_sample(column, np.int32) for column in choices.T)
        return fn.flip(node, horizontal=horizontal, vertical=vertical, depthwise=depthwise)

    actual, out_layout = run(samples, layout, graph)
    expected = [
        np.flip(sample, [layout.index(a) for a in itertools.compress("DHW", on) if a in layout])
        for sample, on in zip(samples, choices, strict=True)
    ]
    assert_equal(actual, expected)
    assert out_layout == layout


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float16, np.int32, np.float64])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_flips_horizontally_by_default(dtype, channels):
    samples = images("HWC", dtype, channels)
    assert_equal(run(samples, "HWC", fn.flip)[0], [sample[:, ::-1] for sample in samples])


@pytest.mark.parametrize("layout", ["HW", "HWC", "FHWC", "FDHWC"])
def test_layout_is_assumed_from_the_rank(layout):
    samples = images(layout)
    actual, out_layout = run(samples, None, fn.flip)
    assert_equal(actual, [np.flip(sample, layout.index("W")) for sample in samples])
    assert out_layout == layout


def test_regions_match_the_whole():
    assert_regions_match_whole(images("HWC"), "HWC", lambda x: fn.flip(x, vertical=True))


def test_empty_samples():
    samples = [np.zeros(shape, np.uint8) for shape in [(0, 4, 3), (4, 0, 3), (4, 4, 0)]]
    assert_equal(run(samples, "HWC", fn.flip)[0], samples)


@pytest.mark.parametrize(
    ("shape", "layout", "message"),
    [((4,), None, "rank of 1"), ((2, 2), "AB", 'is "AB"'), ((2, 2, 2), "HWW", 'is "HWW"')],
)
def test_refuses_what_is_not_an_image(shape, layout, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        run([np.zeros(shape, np.uint8)], layout, fn.flip)
