import itertools

import numpy as np
import pytest
from crop_support import (
    assert_equal,
    assert_regions_match_whole,
    images,
    per_sample,
    round_half_away,
    run,
)

from stoker import ArgumentError, eager, fn, types

YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.321], [0.211, -0.523, 0.311]])
YCBCR = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]])
PIXELS = np.random.default_rng(0).integers(0, 256, (23, 41, 3), dtype="uint8")


def assert_rounded(actual, exact, dtype):
    assert (actual.dtype, actual.shape) == (np.dtype(dtype), exact.shape)
    if actual.dtype.kind == "f":
        np.testing.assert_allclose(actual, exact, rtol=np.finfo(dtype).eps, atol=1e-3)
    else:
        clipped = np.clip(exact, np.iinfo(dtype).min, np.iinfo(dtype).max)
        np.testing.assert_allclose(actual, clipped, rtol=0, atol=0.51)


def twisted(pixels, hue=0, saturation=1, contrast=1, brightness=1):
    luma, i, q = np.moveaxis(pixels @ YIQ.T, -1, 0)
    chroma = (i + 1j * q) * saturation * np.exp(-1j * np.radians(hue))
    rgb = np.stack([luma, chroma.real, chroma.imag], -1) @ np.linalg.inv(YIQ).T
    centre = 0.5 if pixels.dtype.kind == "f" else 128
    return brightness * (centre + contrast * (rgb - centre))


@pytest.mark.parametrize(
    ("source", "centre"), [("uint8", 128), ("int16", 16384), ("uint16", 32768), ("float32", 0.5)]
)
@pytest.mark.parametrize(("target", "white"), [("uint8", 255), ("int16", 32767), ("float32", 1)])
def test_brightness_and_contrast(source, centre, target, white):
    pixels = PIXELS.astype(source)
    exact = pixels.astype("float64")
    dtype = getattr(types, target.upper().removesuffix("32"))
    result = eager.brightness(pixels, brightness=1.25, brightness_shift=-0.125, dtype=dtype)
    assert_rounded(result, 1.25 * exact - 0.125 * white, target)
    result = eager.contrast(pixels, contrast=0.75, dtype=dtype)
    assert_rounded(result, centre + 0.75 * (exact - centre), target)
    result = eager.brightness_contrast(
        pixels, brightness=0.5, contrast=3, contrast_center=40, dtype=dtype
    )
    assert_rounded(result, 0.5 * (40 + 3 * (exact - 40)), target)


def test_brightness_takes_any_shape_and_rounds_ties_up():
    for shape in [(), (5,), (3, 4, 5), (2, 0, 3), (2, 1, 3, 2, 2)]:
        data = np.arange(np.prod(shape), dtype="uint8").reshape(shape)
        expected = round_half_away(data / 2).astype("uint8")
        assert_equal([eager.brightness(data, brightness=0.5)], [expected])


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16", "float32"])
def test_hue_and_saturation(dtype):
    pixels = PIXELS.astype(dtype)
    assert_rounded(eager.hue(pixels, hue=400), twisted(pixels, hue=40), dtype)
    assert_rounded(eager.saturation(pixels, saturation=0.3), twisted(pixels, saturation=0.3), dtype)
    arguments = {"hue": -70, "saturation": 1.5, "contrast": 0.75, "brightness": 1.25}
    assert_rounded(eager.color_twist(pixels, **arguments), twisted(pixels, **arguments), dtype)
    expected = twisted(pixels, hue=10, saturation=2, brightness=0.5)
    assert_rounded(eager.hsv(pixels, hue=10, saturation=2, value=0.5), expected, "uint8")
    result = eager.hsv(pixels, hue=10, saturation=2, value=0.5, dtype=types.FLOAT)
    assert_rounded(result, expected, "float32")


def test_default_arguments_change_nothing():
    pixels = PIXELS.astype("float32") / 7
    for operator in (eager.brightness_contrast, eager.color_twist):
        assert_equal([operator(pixels)], [pixels])


@pytest.mark.parametrize("image_type", [types.BGR, types.YCbCr, types.ANY_DATA])
def test_image_type_is_ignored_as_in_dali(image_type):
    result = eager.hue(PIXELS, hue=50, image_type=image_type)
    assert_rounded(result, twisted(PIXELS, hue=50), "uint8")


def test_arguments_for_each_sample_and_frame():
    samples = images("FHWC")
    hues = [np.arange(len(sample)) * 50 for sample in samples]
    factors = [0.5, 1, 2]

    def graph(node):
        hue = fn.per_frame(per_sample(hues))
        return fn.color_twist(node, hue=hue, brightness=per_sample(factors))

    actual, layout = run(samples, "FHWC", graph)
    assert layout == "FHWC"
    for result, sample, hue, factor in zip(actual, samples, hues, factors, strict=True):
        assert_rounded(result, twisted(sample, hue[:, None, None], brightness=factor), "uint8")
    part = run(samples, "FHWC", lambda node: graph(node)[1:, 2:7, 3:, 1:])[0]
    assert_equal(part, [whole[1:, 2:7, 3:, 1:] for whole in actual])


@pytest.mark.parametrize("layout", ["HWC", "FHWC", "DHWC"])
def test_a_later_crop_gives_the_same_pixels(layout):
    for operator in (
        lambda node: fn.contrast(node, contrast=1.3, dtype=types.FLOAT),
        lambda node: fn.hsv(node, hue=30),
        lambda node: fn.color_space_conversion(node, image_type=types.RGB, output_type=types.GRAY),
    ):
        assert_regions_match_whole(images(layout), layout, operator)
        whole = run(images(layout), layout, operator)[0]
        channel = run(images(layout), layout, lambda node, f=operator: f(node)[..., -1])[0]
        assert_equal(channel, [sample[..., -1] for sample in whole])


@pytest.mark.parametrize(
    ("source", "target"), list(itertools.product(["RGB", "BGR", "GRAY", "YCbCr"], repeat=2))
)
def test_color_space_conversion(source, target):
    pixels = PIXELS[..., :1] if source == "GRAY" else PIXELS
    rgb = {
        "RGB": pixels,
        "BGR": pixels[..., ::-1],
        "GRAY": pixels * np.ones(3),
        "YCbCr": (pixels - np.array([16, 128, 128])) @ np.linalg.inv(YCBCR / 255).T,
    }[source]
    expected = {
        "RGB": rgb,
        "BGR": rgb[..., ::-1],
        "GRAY": rgb @ YIQ[:1].T,
        "YCbCr": rgb @ YCBCR.T / 255 + [16, 128, 128],
    }[target]
    result = eager.color_space_conversion(
        pixels, image_type=getattr(types, source), output_type=getattr(types, target)
    )
    assert_rounded(result, expected, "uint8")


def equalized(plane):
    cumulative = np.bincount(plane.ravel()).cumsum()
    above_darkest = cumulative[plane] - cumulative[plane.min()]
    return 255 * above_darkest / above_darkest.max() if above_darkest.any() else plane


@pytest.mark.parametrize("layout", ["HW", "HWC", "CHW", "FHW", "FHWC", "FCHW"])
@pytest.mark.parametrize("channels", [1, 3, 5])
def test_equalize(layout, channels):
    samples = images(layout, channels=channels)
    samples[0][:] = 9
    samples[1] = samples[1] // 16 + 200
    actual, out_layout = run(samples, layout, fn.experimental.equalize)
    assert out_layout == layout
    for result, sample in zip(actual, samples, strict=True):
        planes, results = (
            np.moveaxis(data, (layout.index("H"), layout.index("W")), (-2, -1))
            for data in (sample, result)
        )
        for index in np.ndindex(planes.shape[:-2]):
            assert_rounded(results[index], equalized(planes[index]), "uint8")


def test_an_image_that_threads_share():
    large = np.tile(PIXELS, (30, 20, 1))
    for operator in (fn.experimental.equalize, lambda node: fn.hue(node, hue=20)):
        small, result = run([PIXELS, large], "HWC", operator)[0]
        np.testing.assert_allclose(result, np.tile(small, (30, 20, 1)), atol=0)


def to_gray(node, source=types.RGB):
    return fn.color_space_conversion(node, image_type=source, output_type=types.GRAY)


@pytest.mark.parametrize(
    ("sample", "layout", "graph", "message"),
    [
        (PIXELS[..., :2], "HWC", fn.hsv, "expected 3 channels"),
        (PIXELS, "CHW", fn.hue, "channels must come last"),
        (PIXELS[0], None, fn.saturation, "has no layout"),
        (PIXELS.astype("float64"), "HWC", fn.brightness, "at most 32 bits"),
        (PIXELS, "HWC", lambda x: fn.hsv(x, dtype=types.BOOL), "at most 32 bits"),
        (PIXELS, "HWC", lambda x: fn.hue(x, hue=np.inf), "'hue' must be finite"),
        (PIXELS, "HWC", lambda x: fn.contrast(x, contrast=per_sample([np.nan])), "must be finite"),
        (PIXELS, "HWC", lambda x: fn.hsv(x, saturation=1e30, value=1e30), "too large"),
        (PIXELS, "HWC", lambda x: fn.hue(x, hue=fn.per_frame(per_sample([[1]]))), "no sequence"),
        (PIXELS, "HWC", lambda x: to_gray(x, types.GRAY), "expected 1 channel "),
        (PIXELS, "HWC", lambda x: to_gray(x, types.ANY_DATA), "not ANY_DATA"),
        (PIXELS.astype("int16"), "HWC", to_gray, "must be uint8"),
        (PIXELS.astype("int16"), "HWC", fn.experimental.equalize, "must be uint8"),
        (PIXELS, "DHW", fn.experimental.equalize, "must be one of"),
    ],
)
def test_errors(sample, layout, graph, message):
    with pytest.raises(ArgumentError, match=message):
        run([np.ascontiguousarray(sample)], layout, graph)
