import math

import numpy as np
import pytest
from crop_support import assert_equal, images, per_sample, round_half_away, run

import stoker
from stoker import fn, types

PAD_MODES = {
    "reflect_101": "reflect",
    "reflect_1001": "symmetric",
    "wrap": "wrap",
    "clamp": "edge",
    "constant": "constant",
}
LAYOUTS = ["W", "WC", "HW", "HWC", "CHW", "DHWC", "CDHW", "FHWC", "FCHW", "CFHW", "FDHWC"]


def filtered_axes(layout):
    return [axis for axis, name in enumerate(layout) if name not in "FC"]


def correlate(sample, axes, weights, anchor=None, border="reflect_101", fill=0):
    anchor = anchor or [extent // 2 for extent in weights.shape]
    widths = [(0, 0)] * sample.ndim
    for axis, before, extent in zip(axes, anchor, weights.shape, strict=True):
        widths[axis] = (before, extent - 1 - before)
    extra = {"constant_values": fill} if border == "constant" else {}
    padded = np.pad(sample.astype(float), widths, PAD_MODES[border], **extra)
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape, axes)
    return np.einsum("...i,i", windows.reshape(*sample.shape, -1), weights.ravel().astype(float))


def separably(sample, axes, windows):
    for axis, window in zip(axes, windows, strict=True):
        sample = correlate(sample, [axis], np.array(window))
    return sample


def gaussian(sigma, size=None):
    radius = size // 2 if size else math.ceil(3 * sigma)
    weights = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma**2))
    return weights / weights.sum()


def eighths(*shape):
    """Weights whose sums are exact in float32."""
    return (np.random.default_rng(2).integers(-2, 4, shape) / 8).astype(np.float32)


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(3).uniform(0, 255, shape).astype(dtype)


def assert_close(actual, expected, tolerance=1e-4):
    for got, wanted in zip(actual, expected, strict=True):
        np.testing.assert_allclose(got, wanted, atol=tolerance, rtol=1e-6)


def run_filter(samples, layout, weights, *fill, **arguments):
    return run(samples, layout, lambda x: fn.experimental.filter(x, weights, *fill, **arguments))[0]


@pytest.mark.parametrize("border", PAD_MODES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_filter(layout, border):
    axes = filtered_axes(layout)
    weights, anchor = eighths(*[2, 3, 4][-len(axes) :]), [1, 0, 3][-len(axes) :]
    samples = images(layout)
    actual = run_filter(samples, layout, weights, 9, anchor=anchor, border=border)
    expected = [correlate(sample, axes, weights, anchor, border, 9) for sample in samples]
    assert_equal(actual, [np.rint(sums).clip(0, 255).astype(np.uint8) for sums in expected])


@pytest.mark.parametrize("border", ["101", "1001"])
def test_short_names_of_borders(border):
    samples, weights = images("HW"), eighths(3, 4)
    actual = run_filter(samples, "HW", weights, border=border, dtype=types.FLOAT)
    expected = [correlate(s, [0, 1], weights, border=f"reflect_{border}") for s in samples]
    assert_close(actual, expected, 0)


def test_the_widest_laplacian_is_exact_for_a_parabola():
    parabola = np.arange(-20, 21, dtype=np.float32) ** 2
    (actual,), _ = run(
        [parabola], None, lambda x: fn.laplacian(x, window_size=31, normalized_kernel=True)
    )
    np.testing.assert_allclose(actual[15:-15], 2, atol=1e-4)


@pytest.mark.parametrize("border", PAD_MODES)
def test_filter_larger_than_the_image(border):
    samples = [noise(*shape, 2) for shape in [(1, 1), (1, 4), (2, 3), (3, 1)]]
    actual = run_filter(samples, "HWC", eighths(9, 14), border=border, dtype=types.FLOAT)
    assert_close(actual, [correlate(s, [0, 1], eighths(9, 14), border=border) for s in samples], 0)


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int32, np.float16, np.float64])
def test_filter_dtypes(dtype):
    samples = images("HWC", dtype)
    weights = np.array([[0, 1], [0, 0]])
    expected = [correlate(sample, [0, 1], weights).astype(np.float32) for sample in samples]
    assert_equal(run_filter(samples, "HWC", weights), [sums.astype(dtype) for sums in expected])


def test_filter_valid_mode():
    samples = images("HWC")
    actual = run_filter(samples, "HWC", eighths(3, 4), mode="valid", dtype=types.FLOAT)
    assert_close(actual, [correlate(s, [0, 1], eighths(3, 4))[1:-1, 2:-1] for s in samples], 0)


def test_filter_for_each_frame():
    video, weights = noise(3, 5, 6, 2), eighths(3, 2, 3)

    def graph(node):
        inputs = [fn.per_frame(per_sample([values])) for values in (weights, [1, 2, 3])]
        return fn.experimental.filter(node, *inputs, border="constant", dtype=types.FLOAT)

    expected = [correlate(video[f], [0, 1], weights[f], None, "constant", f + 1) for f in range(3)]
    assert_close(run([video], "FHWC", graph)[0], [expected], 0)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_gaussian_blur(layout):
    axes = filtered_axes(layout)
    sigmas = [2.5, 0.5, 1.25][-len(axes) :]
    samples = images(layout)
    expected = [separably(sample, axes, map(gaussian, sigmas)) for sample in samples]
    floats, out = run(
        samples, layout, lambda x: fn.gaussian_blur(x, sigma=sigmas, dtype=types.FLOAT)
    )
    assert_close(floats, expected)
    assert out == layout
    rounded, _ = run(samples, layout, lambda x: fn.gaussian_blur(x, sigma=sigmas))
    assert_equal(rounded, [round_half_away(s.astype(float)).astype(np.uint8) for s in floats])


@pytest.mark.parametrize(
    ("arguments", "windows"),
    [
        ({"window_size": [1, 7]}, [[1], gaussian(1.4, 7)]),
        ({"window_size": [3, 0], "sigma": 2}, [gaussian(2, 3), gaussian(2)]),
        ({"sigma": [1e-30, 40]}, [[1], gaussian(40)]),
    ],
)
def test_gaussian_windows(arguments, windows):
    samples = [noise(*shape, dtype=np.float32) for shape in [(1, 1), (2, 2), (3, 5), (30, 140)]]
    actual, _ = run(samples, None, lambda x: fn.gaussian_blur(x, **arguments))
    assert_close(actual, [separably(sample, [0, 1], windows) for sample in samples], 2e-4)


@pytest.mark.parametrize("layout", ["FCHW", "CFHW"])
def test_gaussian_blur_for_each_frame(layout):
    video, sigmas = noise(3, 3, 8, 9, dtype=np.float32), [0.5, 1, 2]
    (actual,), _ = run(
        [video], layout, lambda x: fn.gaussian_blur(x, sigma=fn.per_frame(per_sample([sigmas])))
    )
    for index, sigma in enumerate(sigmas):
        got, frame = (array.take(index, layout.index("F")) for array in (actual, video))
        assert_close([got], [separably(frame, [1, 2], [gaussian(sigma)] * 2)])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_laplacian(layout):
    axes = filtered_axes(layout)
    sizes, scales = [3, 5, 3][-len(axes) :], [2, -1, 0.5][-len(axes) :]
    derivatives = {3: [1, -2, 1], 5: [1, 0, -2, 0, 1]}
    smoothings = {1: [1], 3: [1, 2, 1], 5: [1, 4, 6, 4, 1]}
    samples = images(layout)
    for smoothing in (None, 1, 3):

        def term(sample, own, size, smoothing=smoothing):
            windows = [
                derivatives[size] if a == own else smoothings[smoothing or size] for a in axes
            ]
            return separably(sample, axes, windows)

        def graph(node, smoothing=smoothing):
            return fn.laplacian(
                node, window_size=sizes, smoothing_size=smoothing, scale=scales, dtype=types.FLOAT
            )

        terms = list(zip(axes, sizes, scales, strict=True))
        expected = [sum(scale * term(s, a, size) for a, size, scale in terms) for s in samples]
        assert_close(run(samples, layout, graph)[0], expected, 0)


def test_normalized_laplacian_of_a_quadratic():
    y, x = np.mgrid[-8:8, -8:8].astype(np.float32)
    (actual,), _ = run(
        [3 * y**2 - x**2],
        "HW",
        lambda n: fn.laplacian(n, window_size=[5, 7], normalized_kernel=True),
    )
    np.testing.assert_array_equal(actual[3:-3, 3:-3], 4)


OPERATORS = [
    lambda x: fn.experimental.filter(x, eighths(3, 3)),
    lambda x: fn.gaussian_blur(x, window_size=3),
    fn.laplacian,
]


@pytest.mark.parametrize("operator", OPERATORS)
def test_empty_samples(operator):
    samples = [np.zeros(shape, np.uint8) for shape in [(0, 4, 3), (4, 0, 3), (4, 4, 0)]]
    assert_equal(run(samples, "HWC", operator)[0], samples)


@pytest.mark.parametrize("operator", OPERATORS)
def test_a_large_image_matches_its_parts(operator):
    image = noise(700, 600, 3)
    parts = [image[top : top + 102] for top in range(0, 600, 100)]
    (whole, *filtered), _ = run([image, *parts], "HWC", operator)
    np.testing.assert_array_equal(whole[1:601], np.concatenate([part[1:-1] for part in filtered]))


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (lambda x: fn.experimental.filter(x, eighths(3)), "filter has 1 axes, but the data has 2"),
        (lambda x: fn.experimental.filter(x, eighths(0, 3)), "no weights"),
        (lambda x: fn.experimental.filter(x, eighths(600, 600)), "more than the limit"),
        (lambda x: fn.experimental.filter(x, eighths(3, 3), border="zero"), "'border' must be"),
        (lambda x: fn.experimental.filter(x, eighths(3, 3), mode="full"), "'mode' must be"),
        (lambda x: fn.experimental.filter(x, eighths(5, 3), mode="valid"), "does not fit"),
        (lambda x: fn.experimental.filter(x, eighths(3, 3), anchor=3), "'anchor' must be from 0"),
        (lambda x: fn.experimental.filter(x, eighths(3, 3), eighths(3)), "must be one number"),
        (fn.gaussian_blur, "give 'sigma', 'window_size' or both"),
        (lambda x: fn.gaussian_blur(x, sigma=[1, 0]), "both 0 for one axis"),
        (lambda x: fn.gaussian_blur(x, sigma=[1, 1, 1]), "3 values, but 2 axes"),
        (lambda x: fn.gaussian_blur(x, sigma=1e30), "'sigma' must be from 0"),
        (lambda x: fn.gaussian_blur(x, sigma=per_sample([math.nan])), "'sigma' must be from 0"),
        (lambda x: fn.gaussian_blur(x, window_size=4), "odd"),
        (lambda x: fn.gaussian_blur(x > 0, sigma=1), "bool"),
        (lambda x: fn.gaussian_blur(fn.reshape(x, layout="HCW"), sigma=1), "transpose"),
        (lambda x: fn.laplacian(x, window_size=1), "from 3 to 31"),
        (lambda x: fn.laplacian(x, smoothing_size=per_sample([33])), "from 1 to 31"),
        (lambda x: fn.laplacian(x, scale=math.inf), "finite"),
        (lambda x: fn.laplacian(x, scale=2, normalized_kernel=True), "not both"),
    ],
)
def test_errors(graph, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        run([noise(4, 5, 3)], "HWC", graph)
