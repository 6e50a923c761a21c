import numpy as np
import pytest
from statistics_support import DTYPES, axis_sets, random_sample, run, run_all, spelled

from stoker import fn, types


def reference(x, axes=None, mean=None, stddev=None, ddof=0, epsilon=0, scale=1, shift=0):
    x = x.astype("float64")
    centered = x - (x.mean(axis=axes, keepdims=True) if mean is None else mean)
    if stddev is None:
        squares = np.sum(centered**2, axis=axes, keepdims=True)
        freedom = x.size // squares.size - ddof
        variance = squares / freedom if freedom > 0 else 0 * squares
    else:
        variance = np.square(stddev, dtype="float64")
    deviation = np.sqrt(variance + epsilon)
    return scale * centered / np.where(deviation == 0, np.inf, deviation) + shift


def assert_close(actual, expected):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=2e-6)


def random_arguments(rng):
    choices = {"mean": 3.5, "stddev": 20.0, "ddof": 1, "epsilon": 0.5, "scale": -2.0, "shift": 3.0}
    return {name: value for name, value in choices.items() if rng.random() < 0.3}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("rank", range(6))
def test_matches_numpy_over_every_set_of_axes(rank, dtype):
    rng = np.random.default_rng([rank, *dtype.encode()])
    cases = [(axes, random_arguments(rng)) for axes in axis_sets(rank)]
    samples = [random_sample(rng, rank, dtype) for _ in range(3)]
    results = run_all(
        lambda x: [fn.normalize(x, **spelled(rng, axes, rank), **rest) for axes, rest in cases],
        samples,
        layout="ABCDEFGH"[:rank],
    )
    for (axes, rest), result in zip(cases, results, strict=True):
        for sample, actual in zip(samples, result, strict=True):
            assert actual.dtype == "float32"
            assert_close(actual, reference(sample, axes, **rest))


@pytest.mark.parametrize("axes", axis_sets(3)[1:])
def test_batch_statistics_weigh_every_element_alike(axes):
    rng = np.random.default_rng(axes)
    for dtype in ("uint8", "float32", "float64"):
        cuts = [0, 7, 8]  # The first sample is empty.
        whole = rng.uniform(0, 255, (12, 37, 10)).astype(dtype)
        calls = [{}, {"mean": 100.0}, {"stddev": 3.0}, {"ddof": 1, "epsilon": 9.0}]
        results = run_all(
            lambda x, calls=calls: [fn.normalize(x, axes=axes, batch=True, **c) for c in calls],
            [np.ascontiguousarray(part) for part in np.split(whole, cuts, axes[0])],
        )
        for call, result in zip(calls, results, strict=True):
            assert_close(np.concatenate(result, axes[0]), reference(whole, axes, **call))


@pytest.mark.parametrize("axes", axis_sets(3))
def test_tensor_statistics_broadcast_and_imply_the_axes(axes):
    rng = np.random.default_rng([1, *axes])
    samples = [rng.normal(size=shape).astype("float32") for shape in [(2, 40, 3), (5, 4, 33)]]
    means = [sample.max(axis=axes, keepdims=True) for sample in samples]
    deviations = [rng.integers(1, 9, mean.shape) for mean in means]
    results = run_all(
        lambda x, m, s: [
            fn.normalize(x, mean=m),
            fn.normalize(x, stddev=s, epsilon=2.0),
            fn.normalize(x, mean=m, stddev=s, axes=axes),
            fn.normalize(x, mean=1.0, stddev=s),
        ],
        samples,
        means,
        deviations,
    )
    for x, m, s, *actual in zip(samples, means, deviations, *results, strict=True):
        assert_close(actual[0], reference(x, axes, mean=m))
        assert_close(actual[1], reference(x, axes, stddev=s, epsilon=2.0))
        assert_close(actual[2], reference(x, axes, mean=m, stddev=s))
        assert_close(actual[3], reference(x, axes, mean=1.0, stddev=s))


def test_lists_lie_along_the_kept_axes_or_else_the_last():
    image = np.random.default_rng(0).integers(0, 256, (3, 5, 3), "uint8")
    mean, stddev = [120.0, 110.0, 100.0], [50, 60, 70]
    last = reference(image, mean=np.array(mean), stddev=np.array(stddev))
    assert_close(run(fn.normalize, image, mean=mean, stddev=stddev), last)
    first = reference(image, (1, 2), mean=np.reshape(mean, (3, 1, 1)))
    assert_close(run(fn.normalize, image, layout="CHW", axis_names="HW", mean=mean), first)
    assert_close(run(fn.normalize, image, axes=[1, 2], mean=mean, batch=True), first)
    crossed = {"mean": np.array(mean), "stddev": np.arange(1, 6).reshape(5, 1)}
    assert_close(run(fn.normalize, image, **crossed), reference(image, **crossed))


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(0.1, "float32"), (0.1, "float64"), (1e20, "float32"), (7, "uint8"), (2**60 + 999, "int64")],
)
@pytest.mark.parametrize("batch", [False, True])
def test_constant_input_gives_the_shift(value, dtype, batch):
    sample = np.full((1237, 3), value, dtype)
    for axes in ([0], [1], [0, 1]):
        assert (run(fn.normalize, sample, axes=axes, shift=5.0, batch=batch) == 5).all()


def test_a_deviation_of_zero_gives_the_shift():
    assert run(fn.normalize, [1.0, 2.0], stddev=0.0, shift=3.0).tolist() == [3, 3]
    assert run(fn.normalize, [1.0, 2.0], ddof=2, shift=3.0).tolist() == [3, 3]


@pytest.mark.parametrize(
    ("offset", "spread"), [(1e6, 1), (1e20, 1e19), (0, 1e20), (1e38, 2e38), (0, 1e-42)]
)
def test_is_accurate_at_any_offset_and_magnitude(offset, spread):
    sample = (offset + spread * np.random.default_rng(0).uniform(-1, 1, (999, 3))).astype("float32")
    for axes in ((0,), (0, 1)):
        assert_close(run(fn.normalize, sample, axes=axes), reference(sample, axes))


def test_wide_dtypes_keep_their_precision():
    noise = np.random.default_rng(0).integers(0, 100, 500)
    assert_close(run(fn.normalize, (2**30 + noise).astype("int32")), reference(noise))
    actual = run(fn.normalize, noise.astype("uint8"), dtype=types.FLOAT64)
    np.testing.assert_allclose(actual, reference(noise), atol=1e-14)


def test_nan_and_infinity_spoil_only_their_own_group():
    sample = np.array([[1, np.nan, 3], [1, np.inf, 3], [1, 2, 4]], "float32")
    with np.errstate(invalid="ignore"):
        assert_close(run(fn.normalize, sample, axes=1), reference(sample, 1))


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16", "uint32", "int64"])
def test_integer_outputs_round_away_from_zero_and_saturate(dtype):
    sample = np.array([-1e30, -2.5, -0.4, 0.5, 2.5, 1e30], "float32")
    actual = run(fn.normalize, sample, mean=0, stddev=1, dtype=getattr(types, dtype.upper()))
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    assert actual.tolist() == [least, max(least, -3), 0, 1, 3, most]


def test_empty_samples_stay_empty():
    for axes in ([0], [1], [0, 1]):
        assert run(fn.normalize, np.zeros((0, 3)), axes=axes).shape == (0, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: {"stddev": -2.0}, "'stddev' must not be negative, but holds -2"),
        (lambda x: {"stddev": -x}, "'stddev' must not be negative, but holds -1"),
        (lambda x: {"mean": np.nan}, "'mean' must be finite"),
        (lambda x: {"epsilon": -1.0}, "'epsilon' must be finite and not negative, but is -1"),
        (lambda x: {"scale": np.inf}, "'scale' and 'shift' must be finite"),
        (lambda x: {"dtype": types.BOOL}, "'dtype' must be a type of number"),
        (lambda x: {"axes": [1, 1]}, r"axis 1 is repeated in \[1, 1\]"),
        (lambda x: {"axes": [-3]}, "axis -3 is out of range"),
        (lambda x: {"mean": [1, 2]}, r"'mean' has shape \(2,\), which does not broadcast"),
        (lambda x: {"mean": [1, 2, 3], "axes": [0, 1]}, "3 values along axis 1, which is reduced"),
        (lambda x: {"mean": x, "batch": True}, "'mean' cannot differ between samples"),
        (lambda x: {"axes": 1, "batch": True}, r"\(4, 3\) and sample 1 has shape \(5, 3\)"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(ValueError, match=message):
        run_all(lambda x: [fn.normalize(x, **call(x))], [np.ones((4, 3)), np.ones((5, 3))])
