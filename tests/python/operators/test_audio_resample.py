"""audio_resample, against tones whose values are known at any rate."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import build

from stoker import ArgumentError, eager, fn, types


def tone(hertz, rate, frames):
    return np.sin(2 * np.pi * np.multiply.outer(np.arange(frames) / rate, hertz)).astype("float32")


def resample(samples, **arguments):
    return np.array(eager.audio_resample(samples, **arguments))


@pytest.mark.parametrize("hertz", [1000, [300, 1500, 3000]], ids=["mono", "three channels"])
@pytest.mark.parametrize("rates", [(48000, 16000), (44100, 16000), (8000, 22050), (16000, 17601.5)])
def test_a_tone_keeps_its_frequency_and_phase(rates, hertz):
    result = resample(tone(hertz, rates[0], 20_000), in_rate=rates[0], out_rate=rates[1])
    expected = tone(hertz, rates[1], int(np.ceil(20_000 * rates[1] / rates[0])))
    assert_allclose(result[600:-600], expected[600:-600], atol=1e-4, strict=True)


@pytest.mark.parametrize("quality", [0, 50, 100])
@pytest.mark.parametrize("hertz", [8050, 10_000, 23_000])
def test_nothing_aliases(hertz, quality):
    result = resample(tone(hertz, 48000, 48000), in_rate=48000, out_rate=16000, quality=quality)
    assert np.abs(result[2000:-2000]).max() < 1e-5


@pytest.mark.parametrize(("quality", "fraction"), [(0, 0.65), (50, 0.91), (100, 0.978)])
def test_quality_decides_how_much_is_kept(quality, fraction):
    def gain(fraction):
        result = resample(tone(8000 * fraction, 32000, 64000), scale=0.5, quality=quality)
        return np.sqrt(2 * np.mean(result[4000:-4000] ** 2))

    assert gain(fraction) == pytest.approx(1, abs=0.01)
    assert gain((1 + fraction) / 2) < 0.8


# As DALI 1.53 gives them.
@pytest.mark.parametrize(
    ("frames", "arguments", "length"),
    [
        (101, {"scale": 0.5}, 51),
        (100, {"scale": 0.1}, 11),
        (100, {"scale": 1.1}, 111),
        (441, {"in_rate": 44100, "out_rate": 16000}, 160),
        (4410, {"in_rate": 44100, "out_rate": 48000}, 4800),
        (100, {"out_length": 33}, 33),
        (100, {"out_length": 0}, 0),
        (0, {"scale": 2}, 0),
    ],
)
def test_lengths(frames, arguments, length):
    assert resample(np.ones((frames, 2), "float32"), **arguments).shape == (length, 2)


def test_the_extreme_ratios_keep_a_constant():
    down = resample(np.ones(4096 * 400, "float32"), scale=1 / 4096)
    up = resample(np.ones(400, "float32"), scale=4096)
    assert (len(down), len(up)) == (400, 4096 * 400)
    assert_allclose([down[200], up[4096 * 200]], 1, atol=1e-4)


@pytest.mark.parametrize(
    ("samples", "dtype", "expected"),
    [
        (np.float32([-2, -1, 0, 1, 2]), types.UINT8, np.uint8([0, 0, 128, 255, 255])),
        (np.uint8([0, 127, 128, 255]), types.INT16, np.int16([-32767, -128, 128, 32767])),
        (np.int16([-32767, 0, 32767]), types.FLOAT, np.float32([-1, 0, 1])),
        (np.uint16([0, 65535]), types.FLOAT, np.float32([-1, 1])),
        (np.int32([2**31 - 1, -123456789]), None, np.int32([2**31 - 1, -123456789])),
    ],
)
def test_full_scale_stays_full_scale(samples, dtype, expected):
    assert_array_equal(resample(samples, scale=1, dtype=dtype), expected, strict=True)


def test_integers_with_a_length_for_each_sample():
    def graph():
        clip = np.round(tone([100], 8000, 4000) * 20_000).astype("int16")
        clips = fn.external_source(lambda: [clip, clip], layout="tc")
        return fn.audio_resample(
            clips, out_length=fn.external_source(lambda: np.int32([3000, 5000]))
        )

    (clips,) = build(graph).run()
    assert clips.layout() == "tc"
    for clip, frames in zip(clips, [3000, 5000], strict=True):
        expected = tone([100], 2 * frames, frames) * 20_000
        assert np.array(clip).dtype == np.int16
        assert_allclose(np.array(clip)[300:-300], expected[300:-300], atol=3)


@pytest.mark.parametrize(
    ("shape", "arguments", "message"),
    [
        (9, {}, "exactly one of"),
        (9, {"scale": 2, "out_length": 3}, "exactly one of"),
        (9, {"in_rate": 2}, "together"),
        (9, {"scale": 0}, "must be positive"),
        (9, {"scale": np.nan}, "must be positive"),
        (9, {"in_rate": -1, "out_rate": -1}, "must be positive"),
        (9, {"scale": 1e9}, "factor of 4096"),
        (9, {"out_length": -1}, "negative"),
        (9, {"scale": 2, "dtype": types.BOOL}, "not bool"),
        (0, {"out_length": 3}, "no frames"),
        ((2, 2, 2), {"scale": 2}, "3 axes"),
        ((2, 16000), {"scale": 2}, "transpose"),
    ],
)
def test_mistakes_are_explained(shape, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        resample(np.zeros(shape, "float32"), **arguments)
