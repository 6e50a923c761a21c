import numpy as np
import pytest
from statistics_support import DTYPES, axis_sets, random_sample, run, run_all, spelled
from support import build

from stoker import fn, types

R = fn.reductions

REFERENCES = {
    "sum": np.sum,
    "mean": np.mean,
    "min": np.min,
    "max": np.max,
    "mean_square": lambda x, **how: np.mean(x * x, **how),
    "rms": lambda x, **how: np.sqrt(np.mean(x * x, **how)),
    "variance": np.var,
    "std_dev": np.std,
}


def reduce(name, x, **arguments):
    if name not in ("variance", "std_dev"):
        return getattr(R, name)(x, **arguments)
    return getattr(R, name)(x, R.mean(x, dtype=types.FLOAT64, **arguments), **arguments)


def result_dtype(name, dtype):
    if name in ("min", "max") or dtype == "float64":
        return dtype
    if name == "sum" and dtype[0] != "f":
        return "uint64" if dtype[0] == "u" else "int64"
    return "float32"


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize("rank", range(9))
def test_matches_numpy_over_every_set_of_axes(name, rank):
    rng = np.random.default_rng([rank, *name.encode()])
    for dtype in DTYPES if rank in (0, 2) else rng.choice(DTYPES, 2 if rank < 6 else 1):
        sets = axis_sets(rank)[:: 1 if rank < 6 else 2**rank // 16 + 1]
        keep = (rng.random(len(sets)) < 0.5).tolist()
        calls = [spelled(rng, a, rank) | {"keep_dims": k} for a, k in zip(sets, keep, strict=True)]
        samples = [random_sample(rng, rank, dtype) for _ in range(3)]
        results = run_all(
            lambda x, calls=calls: [reduce(name, x, **call) for call in calls],
            samples,
            layout="ABCDEFGH"[:rank],
        )
        for axes, keepdims, result in zip(sets, keep, results, strict=True):
            for sample, actual in zip(samples, result, strict=True):
                expected = REFERENCES[name](sample.astype("float64"), axis=axes, keepdims=keepdims)
                assert (actual.shape, actual.dtype) == (expected.shape, result_dtype(name, dtype))
                tolerance = 1e-7 if actual.dtype == "float32" else 1e-12
                np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=1e-10)


def test_layout_loses_the_reduced_axes_unless_they_are_kept():
    def graph():
        x = fn.external_source(lambda: np.ones((2, 3, 4, 5), "uint8"), layout="HWC")
        return R.sum(x, axes=1), R.sum(x, axis_names="W", keep_dims=True), R.sum(x)

    assert [batch.layout() for batch in build(graph).run()] == ["HC", "HWC", ""]


def test_sums_are_wide():
    assert run(R.sum, np.ones(150_000, "float16")) == 150_000
    assert run(R.sum, np.array([2**24, *[1] * 1000], "float32")) == 2**24 + 1000
    assert run(R.sum, np.full(70_000, 2**16 - 1, "uint16")) == 70_000 * (2**16 - 1)
    assert run(R.sum, np.full(1001, -(2**31), "int32")) == -1001 * 2**31
    assert run(R.sum, np.array([2**62, 3, -(2**61)], "int64")).item() == 2**61 + 3
    assert run(R.sum, np.array([2**63, 2**62, 1], "uint64")).item() == 2**63 + 2**62 + 1
    assert run(R.rms, np.full(9, 3e20, "float32")) == np.float32(3e20)


def test_narrow_outputs_do_not_narrow_the_computation():
    pairs = np.array([[200, 200], [1, 2], [255, 254]], "uint8")
    assert run(R.mean, pairs, axes=1, dtype=types.UINT8).tolist() == [200, 1, 254]
    assert run(R.rms, pairs, axes=1, dtype=types.UINT8).tolist() == [200, 1, 254]
    assert run(R.mean_square, pairs, axes=1, dtype=types.UINT8).tolist() == [255, 2, 255]
    assert run(R.mean, np.ones(150_000, "float16"), dtype=types.FLOAT16) == 1
    wrapped = pairs.sum(axis=1, dtype="uint8")
    assert run(R.sum, pairs, axes=1, dtype=types.UINT8).tolist() == wrapped.tolist()


def test_any_nonzero_byte_is_one_true():
    flags = np.array([0, 255, 2] * 40, "uint8").view("bool")
    assert run(R.sum, flags) == 80


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_nan_and_infinity_are_as_in_numpy(dtype):
    inf, nan = np.inf, np.nan
    rows = np.array([[-inf, -inf], [inf, inf], [inf, -inf], [1, nan], [nan, 1], [inf, 1]], dtype)
    for sample in (rows, np.tile(rows, 20)):
        results = run_all(lambda x: [reduce(name, x, axes=1) for name in REFERENCES], [sample])
        for reference, [actual] in zip(REFERENCES.values(), results, strict=True):
            with np.errstate(invalid="ignore"):
                np.testing.assert_array_equal(actual, reference(sample, axis=1))


def test_empty_samples_are_as_in_numpy():
    empty = np.zeros((0, 3), "float32")
    assert run(R.sum, empty, axes=0).tolist() == [0, 0, 0]
    assert np.isnan(run(R.mean, empty, axes=0)).tolist() == [True] * 3
    assert run(R.max, empty, axes=1).shape == (0,)
    with pytest.raises(ValueError, match=r"no maximum of no elements.*\(0, 3\)"):
        run(R.max, empty, axes=0)


@pytest.mark.parametrize("ddof", [-1, 0, 1, 3, 4])
def test_variance_is_about_the_given_mean(ddof):
    sample = np.arange(12, dtype="float32").reshape(4, 3)
    row_means = np.array([5, 6, 7, 9], "int16")
    for mean in (np.array(2.5), row_means, row_means[:, None]):
        [[actual]] = run_all(lambda x, m: [R.variance(x, m, axes=1, ddof=ddof)], [sample], [mean])
        with np.errstate(divide="ignore"):
            expected = ((sample - mean.reshape(-1, 1)) ** 2).sum(axis=1) / max(3 - ddof, 0)
        np.testing.assert_allclose(actual, expected, rtol=1e-6)


def test_a_large_sample_gives_the_same_bits_on_any_number_of_threads():
    sample = np.random.default_rng(0).normal(size=(700, 900, 3))
    sets = axis_sets(3)[1:]
    one, four = (
        run_all(lambda x: [R.sum(x, axes=axes) for axes in sets], [sample], num_threads=threads)
        for threads in (1, 4)
    )
    for axes, [first], [second] in zip(sets, one, four, strict=True):
        np.testing.assert_array_equal(first, second)
        np.testing.assert_allclose(first, sample.sum(axis=axes), atol=1e-9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: R.sum(x, axes=[0, -2]), r"axis 0 is repeated in \[0, -2\]"),
        (lambda x: R.sum(x, axes=2), "axis 2 is out of range for 2 axes"),
        (lambda x: R.sum(x, axis_names="C"), "axis 'C' is not in the input's layout \"ft\""),
        (lambda x: R.sum(x, axes=0, axis_names="f"), "not both"),
        (lambda x: R.mean(x, dtype=types.BOOL), "'dtype' must be a type of number"),
        (lambda x: R.variance(x, x, axes=0), r"shape \(2, 3\), and so 2 values along axis 0"),
        (
            lambda x: R.variance(x, np.ones(4), axes=0),
            r"\(4,\), which does not broadcast.*\(2, 3\)",
        ),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(ValueError, match=message):
        run_all(lambda x: [call(x)], [np.ones((2, 3), "float32")], layout="ft")
