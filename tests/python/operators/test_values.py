"""cast, one_hot, lookup_table, and the operators that fill a tensor."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
import torch
from crop_support import assert_equal, assert_regions_match_whole, images, per_sample, run

from stoker import ArgumentError, eager, fn, types

INTEGERS = [f"{sign}int{bits}" for sign in ("u", "") for bits in (8, 16, 32, 64)]
DTYPES = ["bool", *INTEGERS, "float16", "float32", "float64"]


def rounded_and_saturated(number, dtype):
    if math.isnan(number):
        return 0
    limits = np.iinfo(dtype)
    exact = Fraction(min(max(number, limits.min), limits.max))
    return math.floor(abs(exact) + Fraction(1, 2)) * (1 if exact > 0 else -1)


@pytest.mark.parametrize("source", DTYPES)
def test_cast_to_every_dtype(source):
    rng = np.random.default_rng(0)
    with np.errstate(all="ignore"):
        if source.startswith("float"):
            spread = rng.normal(size=150) * 2.0 ** rng.integers(-3, 68, 150)
            data = np.r_[np.arange(-6, 6) / 2, np.nan, np.inf, -np.inf, spread].astype(source)
        else:
            data = (rng.integers(-(2**63), 2**63, 150) >> rng.integers(0, 64, 150)).astype(source)
        for target in DTYPES:
            if target in INTEGERS:
                numbers = [rounded_and_saturated(number, target) for number in data.tolist()]
                expected = np.array(numbers, target)
            else:
                expected = data.astype(target)
            assert_equal([eager.cast(data, dtype=np.dtype(target))], [expected])
            assert_equal([eager.cast_like(data, np.zeros(3, target))], [expected])


def test_cast_computes_regions():
    assert_regions_match_whole(images("HWC"), "HWC", lambda x: fn.cast(x, dtype=types.FLOAT))


def test_cast_keeps_channels_last():
    batch = torch.arange(120.0).reshape(2, 3, 4, 5).to(memory_format=torch.channels_last)
    actual = eager.cast(batch, dtype=types.INT16)
    assert actual.is_contiguous(memory_format=torch.channels_last)
    assert torch.equal(actual, batch.short())


def test_one_hot_on_every_axis():
    rng = np.random.default_rng(0)
    dtypes = itertools.cycle(DTYPES[1:])
    for shape in [(), (1,), (0, 3), (5,), (3, 1, 700), (2, 3, 4, 2), (2, 140_001)]:
        for axis in range(-1, len(shape) + 1):
            labels, dtype = np.asarray(rng.integers(0, 5, shape)), np.dtype(next(dtypes))
            arguments = {"num_classes": 5, "on_value": 7, "off_value": 2, "dtype": dtype}
            actual = eager.one_hot(labels.astype(next(dtypes)), axis=axis, **arguments)
            expected = np.where(np.eye(5, dtype=bool)[labels], 7, 2).astype(dtype)
            assert_equal([actual], [np.moveaxis(expected, -1, axis)])


def test_one_hot_takes_single_labels_for_scalars():
    def graph(x):
        return fn.one_hot(x, num_classes=3, axis_name="K")

    actual, layout = run([np.int32([2]), np.int32([0])], "L", graph)
    assert_equal(actual, np.float32([[0, 0, 1], [1, 0, 0]]))
    assert layout == "K"
    actual, layout = run([np.int32([2]), np.int32([0, 1])], "L", graph)
    assert_equal(actual, [np.float32([[0, 0, 1]]), np.float32([[1, 0, 0], [0, 1, 0]])])
    assert layout == "LK"


@pytest.mark.parametrize("label", [-1, 3, 1.5, np.nan, np.inf])
def test_one_hot_refuses_a_label_that_is_no_class(label):
    with pytest.raises(ArgumentError, match=f"label {label} is not a whole number from 0 to 2"):
        eager.one_hot(np.array([0, label]), num_classes=3)


@pytest.mark.parametrize(("source", "target"), list(zip(INTEGERS, DTYPES[-8:], strict=True)))
def test_lookup_table(source, target):
    rng = np.random.default_rng(0)
    keys, values = [*rng.integers(0, 99, 60).tolist(), 65535], rng.integers(0, 99, 61).tolist()
    data = np.r_[rng.integers(-20, 120, 1500), 65535, 65536, 2**32 + keys[0]].astype(source)
    actual = eager.lookup_table(
        data, keys=keys, values=values, default_value=5, dtype=np.dtype(target)
    )
    table = dict(zip(keys, values, strict=True))
    assert_equal([actual], [np.array([table.get(key, 5) for key in data.tolist()], target)])


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
def test_lookup_table_of_every_byte(dtype):
    rng = np.random.default_rng(0)
    table, data = rng.permutation(256).astype(dtype), rng.integers(0, 256, 3001, dtype="uint8")
    actual = eager.lookup_table(data, keys=list(range(256)), values=table, dtype=table.dtype)
    assert_equal([actual], [table[data]])


def test_lookup_table_over_a_large_sample_is_exact():
    data = np.random.default_rng(0).integers(0, 3, 600_000, dtype="uint8")
    actual = eager.lookup_table(data, keys=[1, 2], values=[2**60 + 1, -3], dtype=types.INT64)
    assert_equal([actual], [np.int64([0, 2**60 + 1, -3])[data]])


@pytest.mark.parametrize(("name", "reference"), [("zeros", np.zeros), ("ones", np.ones)])
def test_zeros_and_ones(name, reference):
    make, make_like = getattr(fn, name), getattr(fn, f"{name}_like")
    samples = [np.full(shape, 7, "float16") for shape in [(2, 3), (0, 4)]]
    assert_equal(run(samples, "", lambda _: make())[0], [reference((), "int32")] * 2)
    for graph, dtype in [
        (lambda x: make(shape=x.shape(), dtype=types.BOOL), "bool"),
        (make_like, "float16"),
        (lambda x: make_like(x, dtype=types.UINT64), "uint64"),
    ]:
        assert_equal(run(samples, "", graph)[0], [reference(s.shape, dtype) for s in samples])


@pytest.mark.parametrize("shape", [(), (3,), (2, 1), (4, 1, 3), (1, 4, 2, 3)])
def test_full_broadcasts(shape):
    fill = np.arange(1, 1 + math.prod(shape), dtype="int16").reshape(shape)
    assert_equal([eager.full(fill, shape=[4, 2, 3])], [np.full((4, 2, 3), fill)])
    like = np.zeros((4, 2, 3), "float32")
    assert_equal([eager.full_like(like, fill)], [np.full_like(like, fill)])


def test_full_like_rounds_each_samples_value():
    samples = [np.zeros(2, "uint8"), np.zeros(1, "uint8")]
    actual, _ = run(samples, "", lambda x: fn.full_like(x, per_sample([1.5, 254.6])))
    assert_equal(actual, [np.uint8([2, 2]), np.uint8([255])])


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (fn.cast, "dtype"),
        (lambda x: fn.one_hot(x, num_classes=0), "positive, but is 0"),
        (lambda x: fn.one_hot(x, num_classes=2**60), "limit"),
        (lambda x: fn.one_hot(x, num_classes=2, axis=2), "axis 2 is out of range"),
        (lambda x: fn.one_hot(x, num_classes=2, axis_name="AB"), "one letter"),
        (lambda x: fn.one_hot(x, num_classes=2, axis_name="A"), "no layout"),
        (lambda x: fn.one_hot(x, num_classes=2, on_value=0.9, dtype=types.INT8), "0.9 does not"),
        (lambda x: fn.lookup_table(x, keys=[1, 2], values=[1]), r"2 keys.*\(1,\)"),
        (lambda x: fn.lookup_table(x, keys=65536, values=1), "but has 65536"),
        (lambda x: fn.lookup_table(x, keys=1, values=300, dtype=types.INT8), "300 does not fit"),
        (lambda x: fn.lookup_table(x * 0.5), "integers, but is float32"),
        (lambda _: fn.zeros(shape=[2, -1]), "negative"),
        (lambda _: fn.ones(shape=[2**40, 2**40]), "limit"),
        (lambda x: fn.full(x, shape=[3, 2]), r"\(3,\), which does not broadcast to \(3, 2\)"),
        (fn.full, "does not broadcast"),
        (lambda x: fn.full_like(x, -1), "-1 does not fit in uint8"),
    ],
)
def test_bad_arguments(graph, message):
    with pytest.raises(ArgumentError, match=message):
        run([np.zeros(3, "uint8")], "", graph)
