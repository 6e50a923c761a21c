import math

import numpy as np
import pytest
from support import build

import stoker
from stoker import fn, types

N = 20_000
INTEGERS = ["uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64"]
FLOATS = ["float16", "float32", "float64"]
uniform, normal = fn.random.uniform, fn.random.normal
coin_flip, choice = fn.random.coin_flip, fn.random.choice


def run(*nodes, batch_size=1):
    pipe = stoker.Pipeline(batch_size=batch_size, num_threads=2, seed=7)
    pipe.set_outputs(*nodes)
    return pipe.run()


def draw(node):
    return run(node)[0].at(0)


def samples(node, count):
    (batch,) = run(node, batch_size=count)
    return [batch.at(index) for index in range(count)]


def source(*values, layout=None):
    return fn.external_source(lambda: [np.asarray(value) for value in values], layout=layout)


def assert_follows(values, cdf):
    """The Kolmogorov-Smirnov test, at a level of 1e-4."""
    expected = cdf(np.sort(np.asarray(values, np.float64)))
    observed = (np.arange(len(values)) + 0.5) / len(values)
    assert np.abs(expected - observed).max() < 2.23 / math.sqrt(len(values))


def assert_frequencies(values, probabilities):
    """Only the given values occur, each within 4.5 deviations of its expected count."""
    assert set(values.tolist()) <= set(probabilities)
    for value, p in probabilities.items():
        deviation = math.sqrt(len(values) * p * (1 - p))
        assert abs(values.tolist().count(value) - len(values) * p) <= 4.5 * deviation


def normal_cdf(x):
    return 0.5 + 0.5 * np.vectorize(math.erf)(x / math.sqrt(2))


@pytest.mark.parametrize("dtype", FLOATS)
def test_uniform_reals(dtype):
    values = draw(uniform(range=[-3, 5], shape=N, dtype=np.dtype(dtype)))
    assert values.dtype == dtype
    assert_follows(values, lambda x: (x + 3) / 8)
    assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 4.5 / math.sqrt(N)


def test_one_draw_for_each_sample_has_the_same_distribution():
    assert_follows(samples(uniform(), 2000), lambda x: (x + 1) / 2)
    assert_follows(samples(normal(), 2000), normal_cdf)
    assert_frequencies(np.array(samples(coin_flip(), 2000)), {0: 0.5, 1: 0.5})


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("low", [-1, 0, 0.75])
def test_uniform_never_rounds_up_to_the_high_end(dtype, low):
    steps = [np.dtype(dtype).type(low)]
    for _ in range(3):
        steps.append(np.nextafter(steps[-1], np.inf, dtype=dtype))
    values = draw(uniform(range=[steps[0], steps[3]], shape=500, dtype=np.dtype(dtype)))
    assert set(values) == set(steps[:3])


def test_uniform_never_rounds_below_the_low_end():
    values = draw(uniform(range=[2048.5, 2056], shape=500, dtype=types.FLOAT16))
    assert set(values) == {2050, 2052, 2054}


def test_uniform_with_extreme_ranges():
    assert draw(uniform(range=[0.1, 0.1])) == np.float32(0.1)
    values = draw(uniform(range=[-1.7e308, 1.7e308], shape=N, dtype=types.FLOAT64))
    assert_follows(values, lambda x: (x / 1.7e308 + 1) / 2)


@pytest.mark.parametrize(
    ("ends", "dtype", "expected"),
    [
        *(([0, 3], dtype, [0, 1, 2, 3]) for dtype in INTEGERS),
        ([-2.5, 0.9], "int8", [-2, -1, 0]),
        ([-500, 1], "uint8", [0, 1]),
        ([125, 500], "int8", [125, 126, 127]),
        ([2**40, 2**40 + 1], "int64", [2**40, 2**40 + 1]),
        ([4, 4], "int32", [4]),
        ([-1, 1], "bool", [False, True]),
        ([0, 0], "bool", [False]),
    ],
)
def test_uniform_integers_give_the_ends_their_full_weight(ends, dtype, expected):
    values = draw(uniform(range=ends, shape=N, dtype=np.dtype(dtype)))
    assert values.dtype == dtype
    assert_frequencies(values, dict.fromkeys(expected, 1 / len(expected)))


@pytest.mark.parametrize("dtype", ["int32", "int64", "uint64"])
def test_uniform_covers_a_whole_integer_type(dtype):
    limits = np.iinfo(dtype)
    values = draw(uniform(range=[-1e30, 1e30], shape=N, dtype=np.dtype(dtype)))
    assert_follows(values, lambda x: (x - limits.min) / 2.0**limits.bits)
    assert_frequencies(values % 2, {0: 0.5, 1: 0.5})


def test_uniform_values():
    values = draw(uniform(values=[1, 2.5, 2.5, -4], shape=N))
    assert values.dtype == np.float32
    assert_frequencies(values, {1: 0.25, 2.5: 0.5, -4: 0.25})
    assert set(draw(uniform(values=[2.5, 300], shape=99, dtype=types.UINT8))) == {3, 255}
    assert draw(uniform(values=[2**60 + 1], dtype=types.INT64)).item() == 2**60 + 1


@pytest.mark.parametrize("dtype", FLOATS)
def test_normal(dtype):
    values = draw(normal(mean=3, stddev=2, shape=N, dtype=np.dtype(dtype)))
    assert values.dtype == dtype
    assert_follows(values, lambda x: normal_cdf((x - 3) / 2))
    assert abs(np.corrcoef(values[1::2], values[::2])[0, 1]) < 4.5 / math.sqrt(N / 2)


def test_normal_integers_are_rounded_and_saturate():
    values = draw(normal(mean=254, stddev=0.4, shape=N, dtype=types.UINT8))
    edges = normal_cdf(np.array([-np.inf, -1.5, -0.5, 0.5, np.inf]) / 0.4)
    assert_frequencies(values, dict(zip(range(252, 256), np.diff(edges), strict=True)))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "float32"])
@pytest.mark.parametrize("probability", [0, 0.1, 1])
def test_coin_flip(dtype, probability):
    values = draw(coin_flip(probability=probability, shape=N, dtype=np.dtype(dtype)))
    assert values.dtype == dtype
    assert_frequencies(values, {0: 1 - probability, 1: probability})


def test_choice_of_a_number_or_from_a_list():
    assert_frequencies(draw(choice(5, shape=N)), dict.fromkeys(range(5), 0.2))
    assert_frequencies(draw(choice([0.5, 7], shape=N)), {0.5: 0.5, 7: 0.5})
    values = draw(choice(source(np.uint64(2**64 - 1)), shape=N))
    assert values.dtype == np.uint64
    assert_follows(values, lambda x: x / 2.0**64)


def test_choice_with_probabilities():
    p = [0, 0.1, 0, 0.6, 0.3, 0]
    assert_frequencies(draw(choice(6, p=p, shape=N)), dict(enumerate(p)))
    values = draw(choice(np.arange(6, dtype=np.int8), p=source(np.float32(p)), shape=N))
    assert values.dtype == np.int8
    assert_frequencies(values, dict(enumerate(p)))


@pytest.mark.parametrize(("shape", "layout"), [([], "HW"), ([50], "FHW"), ([5, 10], "")])
def test_choice_picks_whole_entries(shape, layout):
    frames = np.arange(24, dtype=np.int16).reshape(4, 2, 3)
    (batch,) = run(choice(source(frames, layout="FHW"), shape=shape))
    picked = batch.at(0)
    assert (picked.shape, batch.layout()) == ((*shape, 2, 3), layout)
    np.testing.assert_array_equal(picked, frames[picked[..., 0, 0] // 6], strict=True)


def test_choice_of_empty_entries():
    assert draw(choice(source(np.zeros((4, 0))), shape=3)).shape == (3, 0)


def test_arguments_may_differ_for_each_sample():
    low, high = samples(uniform(range=source([0, 1], [10, 30]), shape=N), 2)
    assert_follows(low, lambda x: x)
    assert_follows(high, lambda x: (x - 10) / 20)
    first, second = samples(uniform(values=source([1], [2, 3]), shape=99), 2)
    assert (set(first), set(second)) == ({1}, {2, 3})
    fixed, spread = samples(normal(mean=source(5, -5), stddev=source(0, 3), shape=N), 2)
    assert set(fixed) == {5}
    assert_follows(spread, lambda x: normal_cdf((x + 5) / 3))
    assert samples(coin_flip(probability=source(0, 1, 1, 0)), 4) == [0, 1, 1, 0]


every_operator = pytest.mark.parametrize(
    ("operator", "dtype"),
    [
        (uniform, "float32"),
        (normal, "float32"),
        (coin_flip, "int32"),
        (lambda *like, **arguments: choice(9, *like, **arguments), "int32"),
    ],
    ids=["uniform", "normal", "coin_flip", "choice"],
)


@every_operator
def test_shapes(operator, dtype):
    def shapes(node):
        return [sample.shape for sample in samples(node, 2)]

    assert draw(operator()).dtype == dtype
    assert shapes(operator()) == shapes(operator(shape=[])) == [(), ()]
    assert shapes(operator(shape=[2, 0, 3])) == [(2, 0, 3)] * 2
    assert shapes(operator(shape=source([2, 3], [0, 1]))) == [(2, 3), (0, 1)]
    assert shapes(operator(shape=source(4, 2))) == [(4,), (2,)]
    assert shapes(operator(source(np.ones((2, 3)), np.ones((4, 1))))) == [(2, 3), (4, 1)]
    with pytest.raises(stoker.ArgumentError, match="not both"):
        draw(operator(source([1]), shape=[1]))
    with pytest.raises(stoker.ArgumentError, match=r"negative.*\[2, -1\]"):
        draw(operator(shape=source([2, -1])))
    with pytest.raises(stoker.ArgumentError, match="at most 8"):
        draw(operator(shape=source([1] * 9)))


@every_operator
def test_only_equal_seeds_draw_alike(operator, dtype):
    nodes = [operator(shape=64, seed=seed) for seed in (1, 1, 2, None, None)]
    batches = [batch.as_array() for batch in run(*nodes, batch_size=2)]
    np.testing.assert_array_equal(batches[0], batches[1])
    assert len({row.tobytes() for batch in batches[1:] for row in batch}) == 8


@pytest.mark.parametrize(
    ("operator", "name", "value", "message"),
    [
        (uniform, "range", [2, 1], r"low end first, but is \[2, 1\]"),
        (uniform, "range", [1, 2, 3], "two numbers"),
        (uniform, "range", [0, np.nan], "finite"),
        (uniform, "range", [0, np.inf], "finite"),
        (uniform, "range", [0, 1e39], "overflows float32"),
        (uniform, "values", [], "at least one"),
        (uniform, "values", [[1, 2], [3, 4]], r"shape \(2, 2\)"),
        (normal, "mean", np.nan, "'mean' must be finite"),
        (normal, "stddev", -1, "not negative, but is -1"),
        (normal, "stddev", np.inf, "'stddev' must be finite"),
        (coin_flip, "probability", 50, "from 0 to 1, but is 50"),
        (coin_flip, "probability", np.nan, "from 0 to 1"),
        (coin_flip, "shape", [2**40, 2**40], "1099511627776"),
        (lambda p: choice(2, p=p), "p", [0.25, 0.25], "sums to 0.5"),
        (lambda p: choice(2, p=p), "p", [1.5, -0.5], "entry 1 is -0.5"),
        (lambda p: choice(2, p=p), "p", [np.nan, 1], "entry 0 is nan"),
        (lambda p: choice(2, p=p), "p", [], "sums to 0"),
    ],
)
def test_a_bad_value_is_refused_as_a_constant_and_from_a_node(operator, name, value, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        operator(**{name: value})
    with pytest.raises(stoker.ArgumentError, match=message):
        draw(operator(**{name: source(value)}))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: uniform(range=[0, 1], values=[1]), "not both"),
        (lambda: uniform(range=[0.2, 0.8], dtype=types.INT32), "holds no int32"),
        (lambda: uniform(range=[-5, -1], dtype=types.UINT8), "holds no uint8"),
        (lambda: uniform(range=[0, 1e5], dtype=types.FLOAT16), "overflows float16"),
        (lambda: choice(0), "positive, but is 0"),
        (lambda: choice(-3), "positive, but is -3"),
        (lambda: choice(2.0), "must be an integer"),
        (lambda: choice(source(np.zeros((0, 2)))), "nothing to choose from"),
        (lambda: choice(3, p=[0.5, 0.5]), "'p' has 2 entries, but there are 3 choices"),
        (lambda: choice(np.zeros((2, 2)), shape=[1] * 8), "more than 8 axes"),
    ],
)
def test_arguments_that_disagree(make, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        draw(make())


@pytest.mark.parametrize("count", [1, 4, 11])
def test_picking_from_a_list_draws_as_picking_a_number_does(count):
    def graph():
        options, numbers = {"shape": [600], "seed": 3}, list(range(count))
        listed = fn.random.choice(np.array(numbers), **options)
        return (
            fn.random.choice(count, **options),
            listed,
            fn.random.uniform(values=numbers, **options),
        )

    expected, *others = (np.array(output[0]).tolist() for output in build(graph).run())
    assert others == [expected] * 2
