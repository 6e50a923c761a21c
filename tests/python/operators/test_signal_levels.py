"""preemphasis_filter, nonsilent_region and to_decibels."""

import numpy as np
import pytest
import signal_support as reference
from numpy.testing import assert_allclose, assert_array_equal
from signal_support import noise
from support import build, values

from stoker import ArgumentError, eager, fn, types


def region(clip, **arguments):
    return tuple(int(np.array(output)) for output in eager.nonsilent_region(clip, **arguments))


def decibels(data, **arguments):
    return np.array(eager.to_decibels(np.asarray(data, "float32"), **arguments))


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "int16", "int64"])
@pytest.mark.parametrize("size", [0, 1, 2, 1025, 2500])
def test_preemphasis(dtype, size):
    clip = (100 * noise(size)).astype(dtype)
    got = np.array(eager.preemphasis_filter(clip))
    assert_allclose(got, reference.preemphasis(clip).astype("float32"), atol=2e-5, strict=True)


def test_preemphasis_borders_and_dtypes():
    def filtered(clip, **arguments):
        return np.array(eager.preemphasis_filter(clip, preemph_coeff=0.5, **arguments)).tolist()

    clip = np.array([4, 255, 0], "uint8")
    assert filtered(clip, border="zero") == [4, 253, -127.5]
    assert filtered(clip, border="reflect") == [-123.5, 253, -127.5]
    assert filtered(clip[:1], border="reflect") == [2]
    assert filtered(clip, dtype=types.INT8) == [2, 127, -128]
    assert filtered(np.array([2, 1 + 2**-40]), dtype=types.FLOAT64) == [1, 2**-40]


@pytest.mark.parametrize("window", [1, 5, 64, 65, 1000, 2048, 50_000])
@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_nonsilent_region(window, dtype):
    swell = np.exp(-(np.linspace(-5, 4, 20_011) ** 2))
    clip = (30_000 * swell * noise(swell.size)).astype(dtype)
    for cutoff, power in [(-60, 0), (-3, 0), (0, 0), (1, 0), (-90, 0), (-20, 1e6), (0, 1e10)]:
        got = region(clip, window_length=window, cutoff_db=cutoff, reference_power=power)
        assert got == reference.nonsilent_region(clip, cutoff, window, power)


def test_nonsilent_region_of_unusual_clips():
    click = np.zeros(300, "float32")
    assert region(click) == (0, 300)
    assert region(click, reference_power=1) == (0, 0)
    assert region(click[:0]) == (0, 0)
    assert region(click[:1] + 1) == (0, 1)
    for height in [1e-30, 1, 3e38]:
        click[100] = height
        assert region(click, window_length=10) == (91, 19)
    assert region(click[:, None], window_length=10, cutoff_db=-np.inf) == (0, 300)
    assert region(click, cutoff_db=np.inf) == (0, 0)
    click[200] = np.nan
    assert region(click, window_length=10) == (0, 300)


def test_to_decibels():
    data = (10 ** (12 * noise((7, 33)))).astype("float32")
    exact = data.astype("float64")
    assert_allclose(decibels(data), np.maximum(10 * np.log10(exact / exact.max()), -200), atol=3e-5)
    got = decibels(data, multiplier=20, reference=0.5, cutoff_db=-80)
    assert_allclose(got, np.maximum(20 * np.log10(exact / 0.5), -80), atol=5e-5)
    assert decibels(data).max() == 0


def test_to_decibels_of_unusual_values():
    assert decibels([]).shape == (0,)
    assert_array_equal(decibels([0, 0, -1]), [-200] * 3)
    assert_allclose(decibels([np.nan, 10, 1, -5] * 40), [-200, 0, -10, -200] * 40, atol=1e-5)
    assert_allclose(decibels([np.inf, 0], reference=1, cutoff_db=-np.inf), [np.inf, -448.53468])
    assert_allclose(
        decibels([0, 2.0**-140], multiplier=np.log(10), reference=1),
        np.log(2) * np.array([-149, -140]),
        rtol=1e-6,
    )
    assert_allclose(decibels([1e-40, 1e-41]), [0, -10], atol=1e-2)


def test_arguments_for_each_sample():
    def graph():
        clip = np.array([0, 1, 10, 1, 0], "float32")
        number = fn.external_source(lambda: np.array([1, 10], "float32"))
        return (
            fn.preemphasis_filter(clip, preemph_coeff=number),
            fn.to_decibels(clip, reference=number, cutoff_db=-50),
            fn.nonsilent_region(clip, window_length=1, cutoff_db=-3 * number)[1],
            fn.nonsilent_region(clip, window_length=1, cutoff_db=0, reference_power=number)[1],
        )

    filtered, levels, by_cutoff, by_reference = map(values, build(graph).run())
    assert filtered == [[0, 1, 9, -9, -1], [0, 1, 0, -99, -10]]
    assert_allclose(levels, [[-50, 0, 10, 0, -50], [-50, -10, 0, -10, -50]], atol=1e-5)
    assert (by_cutoff, by_reference) == ([1, 3], [3, 1])


@pytest.mark.parametrize(
    ("name", "data", "arguments", "message"),
    [
        ("preemphasis_filter", noise(9), {"preemph_coeff": np.nan}, "finite"),
        ("preemphasis_filter", noise(9), {"border": "wrap"}, "clamp"),
        ("nonsilent_region", noise((9, 2)), {}, "one channel"),
        ("nonsilent_region", noise(9), {"window_length": 0}, "positive"),
        ("nonsilent_region", noise(9), {"reference_power": -1}, "positive"),
        ("nonsilent_region", noise(9), {"cutoff_db": np.nan}, "NaN"),
        ("to_decibels", np.ones(9), {}, "expected float32"),
        ("to_decibels", noise(9), {"multiplier": 0}, "not 0"),
        ("to_decibels", noise(9), {"reference": np.inf}, "positive"),
        ("to_decibels", noise(9), {"cutoff_db": np.nan}, "NaN"),
    ],
)
def test_mistakes(name, data, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        getattr(eager, name)(data, **arguments)
