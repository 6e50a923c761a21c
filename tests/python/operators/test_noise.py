import io
import math

import numpy as np
import pytest
from crop_support import assert_equal, images, per_sample, run
from PIL import Image
from support import build

from stoker import ArgumentError, eager, fn, types

COUNT = 200_000


def noisy(data, operator, layout=None, **arguments):
    return run([data], layout, lambda node: operator(node, seed=1, **arguments))[0][0]


def assert_distributed(draws, points, cumulative):
    """A Kolmogorov-Smirnov test that good draws fail once in a million."""
    found = np.searchsorted(np.sort(draws.ravel()), points, "right") / draws.size
    assert np.abs(found - cumulative).max() < 2.7 / math.sqrt(draws.size)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int16", "int64"])
def test_gaussian_noise_is_normal_and_independent(dtype):
    result = noisy(np.full(COUNT, 100, dtype), fn.noise.gaussian, mean=-5, stddev=30)
    assert result.dtype == dtype
    points = np.arange(-50, 250) + 0.5
    assert_distributed(result, points, [math.erfc((95 - p) / 30 / 2**0.5) / 2 for p in points])
    scores = (result - 95) / 30
    # Elements 256 apart come from the same random words.
    for measure in (scores, scores**2):
        for lag in (1, 256, 512, 1024):
            assert abs(np.corrcoef(measure[lag:], measure[:-lag])[0, 1]) < 0.012


def test_gaussian_noise_saturates_and_keeps_wide_integers():
    assert (noisy(np.full(99, 250, "uint8"), fn.noise.gaussian, mean=50) == 255).all()
    wide = np.full(99, 2**40 + 1)
    assert_equal([noisy(wide, fn.noise.gaussian, mean=2, stddev=0)], [wide + 2])


@pytest.mark.parametrize("rate", [0.05, 1, 9.5, 10, 40, 2000])
def test_shot_noise_is_poisson(rate):
    counts = noisy(np.full(COUNT, 2 * rate, "float32"), fn.noise.shot, factor=2) / 2
    assert (counts == counts.round()).all()
    points = np.arange(int(2 * rate) + 20)
    chances = [math.exp(k * math.log(rate) - rate - math.lgamma(k + 1)) for k in points]
    assert_distributed(counts, points, np.cumsum(chances))


def test_shot_noise_of_odd_values():
    data = np.array([-3, 0, np.nan, np.inf, -np.inf, 3e38], "float32")
    expected = np.array([0, 0, np.nan, np.inf, 0, 3e38], "float32")
    assert_equal([noisy(data, fn.noise.shot, factor=0.5)], [expected])
    assert_equal([noisy(data, fn.noise.shot, factor=0)], [data])


@pytest.mark.parametrize(
    ("dtype", "salt", "pepper"),
    [("uint8", 255, 0), ("int64", 2**63 - 1, -(2**63)), ("float16", 1, -1), ("float32", 1, -1)],
)
def test_salt_and_pepper_shares(dtype, salt, pepper):
    result = noisy(
        np.full((COUNT, 1), 7, dtype), fn.noise.salt_and_pepper, prob=0.4, salt_vs_pepper=0.25
    )
    shares = [(result == value).mean() for value in (salt, pepper, 7)]
    np.testing.assert_allclose(shares, [0.1, 0.3, 0.6], atol=0.006)
    assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize(("layout", "axis"), [("HWC", 2), ("CHW", 0), ("HCW", 1), (None, 2)])
def test_salt_and_pepper_replaces_whole_pixels(layout, axis):
    grey = np.full((12, 13, 14), 7, "uint8")
    arguments = {"prob": 0.5, "salt_val": 20.9, "pepper_val": 3}
    result = noisy(grey, fn.noise.salt_and_pepper, layout, **arguments)
    assert set(result.ravel()) == {3, 7, 20}
    assert [not np.ptp(result, a).any() for a in range(3)] == [a == axis for a in range(3)]
    assert np.ptp(noisy(grey, fn.noise.salt_and_pepper, layout, per_channel=True), axis).any()


def test_salt_and_pepper_at_the_ends_of_its_range():
    samples = images("HW")

    def graph(node):
        chances, shares = per_sample([0, 1, 1]), per_sample([1, 1, 0])
        return fn.noise.salt_and_pepper(node, prob=chances, salt_vs_pepper=shares)

    expected = [samples[0], np.full_like(samples[1], 255), np.zeros_like(samples[2])]
    assert_equal(run(samples, "HW", graph)[0], expected)


@pytest.mark.parametrize("name", ["gaussian", "shot", "salt_and_pepper"])
def test_samples_and_parts_of_a_large_one_differ(name):
    part = 2**20
    samples = [np.full((part + 999, 1), 100, "uint8"), np.full((999, 1), 100, "uint8")]
    large, small = run(samples, None, getattr(fn.noise, name))[0]
    assert len({data.tobytes() for data in (large[:999], large[part:], small)}) == 3
    assert large[part:].std() == pytest.approx(large.std(), rel=0.4)


def through_libjpeg(image, quality):
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=quality, subsampling="4:2:0")
    return np.array(Image.open(file))


def test_jpeg_distortion_equals_libjpeg():
    rng = np.random.default_rng(0)
    sizes = [(1, 1), (19, 4), (6, 5), (16, 16), (18, 64), (33, 65), (1100, 500)]
    for index, size in enumerate([*sizes, *rng.integers(1, 70, (100, 2))]):
        image = rng.integers(0, 256, (*size, 3), dtype="uint8")
        image = image // 128 * 255 if index % 3 == 1 else image
        quality = index % 100 + 1
        result = eager.jpeg_compression_distortion(image, quality=quality)
        assert_equal([result], [through_libjpeg(image, quality)])


def test_jpeg_quality_is_clamped_and_may_vary_by_frame():
    frames = images("FHWC")[0][:3]

    def graph(node):
        qualities = fn.per_frame(per_sample([[-5, 30, 500]], "int32"))
        return fn.jpeg_compression_distortion(node, quality=qualities)

    assert_equal(run([frames], "FHWC", graph)[0][0], map(through_libjpeg, frames, [1, 30, 100]))


def beta_draws(**arguments):
    pipe = build(lambda: fn.random.beta(shape=[20_000], **arguments), batch_size=1)
    return np.array(pipe.run()[0][0])


@pytest.mark.parametrize(
    ("alpha", "beta", "cumulative"),
    [
        (1, 1, lambda x: x),
        (0.5, 0.5, lambda x: np.arcsin(np.sqrt(x)) * 2 / np.pi),
        (0.05, 1, lambda x: x**0.05),
        (1, 30, lambda x: 1 - (1 - x) ** 30),
        (2, 3, lambda x: 6 * x**2 - 8 * x**3 + 3 * x**4),
    ],
)
def test_beta(alpha, beta, cumulative):
    points = np.linspace(0, 1, 200)
    assert_distributed(beta_draws(alpha=alpha, beta=beta), points, cumulative(points))


def test_beta_with_extreme_shapes():
    tiny = beta_draws(alpha=1e-30, beta=3e-30, dtype=types.FLOAT64)
    assert (tiny.dtype, set(tiny)) == (np.float64, {0, 1})
    assert tiny.mean() == pytest.approx(0.25, abs=0.02)
    np.testing.assert_allclose(beta_draws(alpha=1e38, beta=3e38), 0.25, rtol=1e-6)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (lambda x: fn.noise.gaussian(x, stddev=np.nan), "must be finite"),
        (lambda x: fn.noise.gaussian(x > 0), "must hold numbers"),
        (lambda x: fn.noise.shot(x, factor=per_sample([np.inf])), "must be finite"),
        (lambda x: fn.noise.salt_and_pepper(x, prob=per_sample([np.nan])), "from 0 to 1"),
        (lambda x: fn.noise.salt_and_pepper(x, salt_vs_pepper=2), "from 0 to 1"),
        (lambda x: fn.noise.salt_and_pepper(x, salt_val=300), "does not fit in uint8"),
        (lambda x: fn.noise.salt_and_pepper(x, pepper_val=np.nan), "does not fit in uint8"),
        (lambda x: fn.jpeg_compression_distortion(x * 1.0), "must be uint8"),
        (lambda x: fn.jpeg_compression_distortion(x[..., :1]), "expected 3 channels"),
        (fn.jpeg_compression_distortion, "sides of up to 65535"),
        (lambda x: fn.random.beta(x, alpha=0), "positive and finite"),
        (lambda x: fn.random.beta(x, beta=per_sample([np.inf])), "positive and finite"),
        (lambda x: fn.random.beta(x, dtype=types.INT32), "floating"),
    ],
)
def test_errors(graph, message):
    with pytest.raises(ArgumentError, match=message):
        run([np.zeros((1, 65536, 3), "uint8")], "HWC", graph)
