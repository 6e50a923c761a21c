import operator

import numpy as np
import pytest
from arithmetic_support import DTYPES, ROWS, check, constant, hard_values, run, source

import stoker
from stoker import fn, types

BINARY = [operator.add, operator.sub, operator.mul, operator.truediv]


def reference(operation, a, b, dtype):
    if operation is operator.truediv and dtype.kind != "f":
        dtype = np.dtype(np.float32)
    working = np.float32 if dtype == np.float16 else dtype
    with np.errstate(all="ignore"):
        return operation(np.asarray(a).astype(working), np.asarray(b).astype(working)).astype(dtype)


@pytest.mark.parametrize("operation", BINARY)
@pytest.mark.parametrize("row", ROWS, ids=map(str, DTYPES))
def test_every_pair_of_types(operation, row):
    left = hard_values(row[0])[:, None]
    nodes, expected = [], []
    for right, dtype in zip([*map(hard_values, DTYPES), True, 3, 0.5], row, strict=True):
        if dtype.kind != "b" or operation is operator.mul:
            a = constant(left)
            b = constant(right) if np.ndim(right) else right
            nodes += [operation(a, b), operation(b, a)]
            expected += [
                reference(operation, x, y, dtype) for x, y in [(left, right), (right, left)]
            ]
    for batch, values in zip(run(*nodes), expected, strict=True):
        np.testing.assert_array_equal(batch.at(0), values, strict=True)


@pytest.mark.parametrize("dtype", DTYPES[1:], ids=str)
def test_unary_operators_keep_the_type_and_flip_every_sign(dtype):
    values = hard_values(dtype)
    plus, minus = run(+source(values), -source(values))
    assert (plus.at(0).dtype, plus.at(0).tobytes()) == (dtype, values.tobytes())
    np.testing.assert_array_equal(minus.at(0), -values, strict=True)
    np.testing.assert_array_equal(np.signbit(minus.at(0)), np.signbit(-values))


def test_bools():
    masks = np.array([0, 1, 2, 255], np.uint8).view(bool)
    check(source(masks) * source(masks[::-1]), np.array([False, True, True, False]))
    check(source(masks) * 3, np.int32([0, 3, 3, 3]))
    check(source(masks) * 0.5, np.float32([0, 0.5, 0.5, 0.5]))
    check(+source(np.array([True])), np.array([True]))
    for make in (lambda x: x + x, lambda x: x - True, lambda x: x / x, lambda x: -x):
        with pytest.raises(stoker.ArgumentError, match="not bool"):
            run(make(source(masks)))


def test_bfloat16_is_computed_in_float32_and_rounded():
    def bfloat16(*values):
        return types.Constant(np.float32(values), types.BFLOAT16)

    # With eight significant bits, the numbers after 256 are 258 and 260, and ties go to even.
    total = bfloat16(256, 256, 1) + source(np.int32([1, 3, 257]))
    assert run(total)[0].dtype == types.BFLOAT16
    check(total * 1.0, np.float32([256, 260, 258]))
    check(-bfloat16(256) + source(np.float16([0.5])), np.float32([-255.5]))
    check(bfloat16(1) / source(np.float64([3])), np.float64([1 / 3]))


def test_plain_numbers_keep_their_exact_values():
    check(source(np.int32([1])) + 2**40, np.int64([2**40 + 1]))
    check(-(2**31) - 1 + source(np.uint8([1])), np.int64([-(2**31)]))
    check(source(np.uint8([0])) + (2**31 - 1), np.int32([2**31 - 1]))
    check(source(np.int64([1])) + 2**62, np.int64([2**62 + 1]))
    check(source(np.float32([1])) * 2**63, np.float32([2**63]))
    check(source(np.float64([3])) * 0.1, np.float64([3 * 0.1]))
    check(source(np.float64([1])) * 1e300, np.float64([1e300]))
    check(source(np.float16([0.25])) * 100_000, np.float16([25_000]))
    check(source(np.float32([1])) * np.inf, np.float32([np.inf]))


@pytest.mark.parametrize(
    ("dtype", "number"), [("float32", 1e300), ("int32", 2**63), ("int64", 2**63)]
)
def test_a_plain_number_that_cannot_be_held_is_refused(dtype, number):
    with pytest.raises(stoker.ArgumentError, match=f"does not fit in {dtype}"):
        run(source(np.ones(1, dtype)) * number)


def test_typed_constants_promote_as_their_type():
    pixels = np.uint8([200])
    check(source(pixels) * types.Constant(2, types.UINT8), np.uint8([144]))
    check(source(pixels) * np.int16(2), np.int16([400]))


def test_ragged_batches_broadcast_as_in_numpy():
    rng = np.random.default_rng(0)
    for rank in range(6):
        shapes = rng.choice([0, 1, 2, 3, 3, 3, 5, 9], (12, rank))

        def operand(first_axis, dtype, shapes=shapes):
            kept = np.where(rng.random(shapes.shape) < 0.6, shapes, 1)[:, first_axis:]
            return [np.asarray(rng.uniform(1, 200, shape)).astype(dtype) for shape in kept]

        a, b, c = operand(rank // 2, "u1"), operand(0, "f4"), operand(max(rank - 1, 0), "i2")
        (batch,) = run((source(*a) - source(*b)) / source(*c), batch_size=len(shapes))
        for index in range(len(shapes)):
            expected = (a[index] - b[index]) / c[index]
            np.testing.assert_array_equal(batch.at(index), expected, strict=True)


def test_normalizing_an_image():
    image = np.random.default_rng(1).integers(0, 256, (123, 211, 3), np.uint8)
    mean, deviation = np.float32([124, 116, 104]), np.float32([58, 57, 57.5])
    check((source(image, layout="HWC") - mean) / deviation, (image - mean) / deviation)


def test_shapes_that_do_not_broadcast():
    with pytest.raises(stoker.ArgumentError, match=r"\(2, 3\) and \(3, 2\)"):
        run(source(np.ones((2, 3))) + source(np.ones((3, 2))))
    pipe = stoker.Pipeline(batch_size=1)
    with pytest.raises(stoker.ArgumentError, match=r"\(2,\) and \(3,\)"):
        pipe.set_outputs(fn.random.uniform(shape=2) + fn.random.uniform(shape=3))
        pipe.build()


def ones(axes):
    """An operand with a layout, or with a rank and none."""
    rank, layout = (axes, None) if isinstance(axes, int) else (len(axes), axes)
    return source(np.ones((2,) * rank), layout=layout)


@pytest.mark.parametrize(
    ("a", "b", "layout"),
    [
        ("HWC", "HWC", "HWC"),
        ("HWC", "C", "HWC"),
        ("HWC", 0, "HWC"),
        ("HWC", 3, "HWC"),
        ("HWC", 4, ""),
        (2, 2, ""),
    ],
)
def test_layouts(a, b, layout):
    batches = run(ones(a) + ones(b), ones(b) + ones(a))
    assert [batch.layout() for batch in batches] == [layout, layout]


@pytest.mark.parametrize(("a", "b"), [("HWC", "CHW"), ("HWC", "HW"), ("H", "HWC")])
def test_layouts_that_do_not_line_up(a, b):
    with pytest.raises(stoker.ArgumentError, match=f'"{a}" and "{b}"'):
        run(ones(a) * ones(b))
