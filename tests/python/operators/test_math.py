"""The operators beyond + - * /, and `stoker.math`."""

import operator

import numpy as np
import pytest
from arithmetic_support import DTYPES, ROWS, check, constant, hard_values, run, source

import stoker
from stoker import eager, math, types

COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
BITWISE = [operator.and_, operator.or_, operator.xor]
EACH_ROW = pytest.mark.parametrize("row", ROWS, ids=map(str, DTYPES))


def pairs(row):
    """Hard values of the row's type against those of each type, and the type they promote to."""
    for other, dtype in zip(DTYPES, row, strict=False):
        yield hard_values(row[0])[:, None], hard_values(other), dtype


def promoted(values, dtype):
    with np.errstate(all="ignore"):
        return values.astype(np.float32 if dtype == np.float16 else dtype)


def check_all(cases):
    nodes, expected = zip(*cases, strict=True)
    for batch, values in zip(run(*nodes), expected, strict=True):
        np.testing.assert_array_equal(batch.at(0), values, strict=True)


def exactly(function, a, b, dtype):
    """`function` of Python's integers, wrapped."""
    results = np.frompyfunc(lambda x, y: function(int(x), int(y)) % 2**64, 2, 1)(a, b)
    return results.astype(np.uint64).astype(dtype)


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


@EACH_ROW
def test_comparisons(row):
    check_all(
        (
            compare(constant(a), constant(b)),
            compare(promoted(a, dtype), promoted(b, dtype))
            if dtype.kind == "f"
            else exactly(compare, a, b, bool),
        )
        for a, b, dtype in pairs(row)
        for compare in COMPARISONS
    )


@pytest.mark.parametrize("row", ROWS[:9], ids=map(str, DTYPES[:9]))
def test_bitwise_operators(row):
    check_all(
        (combine(constant(a), constant(b)), combine(a.astype(dtype), b.astype(dtype)))
        for a, b, dtype in pairs(row)
        for combine in BITWISE
        if dtype.kind != "f"
    )
    check(~source(hard_values(row[0])), ~hard_values(row[0]))


@EACH_ROW
def test_quotients_remainders_and_extremes(row):
    cases = []
    for a, b, dtype in pairs(row):
        if dtype.kind == "f":
            x, y = promoted(a, dtype), promoted(b, dtype)
            with np.errstate(all="ignore"):
                expected = [
                    f(x, y).astype(dtype) for f in (np.divide, np.fmod, np.minimum, np.maximum)
                ]
        elif dtype.kind != "b":
            b = np.append(b[b != 0], np.array(-1).astype(b.dtype))
            x, y, most = a.astype(dtype), b.astype(dtype), np.iinfo(dtype).max
            expected = [
                exactly(truncated, x, y, dtype),
                exactly(lambda p, q: p - truncated(p, q) * q, x, y, dtype),
                exactly(lambda p, q, most=most: min(p, q, most), a, b, dtype),
                exactly(lambda p, q, most=most: min(max(p, q), most), a, b, dtype),
            ]
        else:
            continue
        functions = [operator.floordiv, operator.mod, math.min, math.max]
        cases += zip([f(constant(a), constant(b)) for f in functions], expected, strict=True)
    check_all(cases)


def test_integer_powers():
    check(source(np.uint8([200, 3, 0])) ** np.uint8([2, 7, 0]), np.uint8([64, 139, 1]))
    check(source(np.uint8([200])) ** 2, np.int32([40000]))
    check(3 ** source(np.int64([39])), np.int64([3**39]))
    check(
        math.pow(source(np.int8([1, -1, -1, 2])), np.int8([-5, -3, -2, -1])), np.int8([1, -1, 1, 0])
    )
    check(math.fpow(source(np.int8([2, -2])), -1), np.float32([0.5, -0.5]))


@pytest.mark.parametrize(
    ("make", "values"),
    [
        (lambda x: 7 // x, "7 // 0"),
        (lambda x: np.uint8(200) % x, "200 % 0"),
        (lambda x: x**-2, r"0 \*\* -2"),
    ],
)
def test_integer_division_by_zero_gives_the_values(make, values):
    for divisor in (source(np.uint8([1] * 5000 + [0])), types.Constant(0)):
        with pytest.raises(stoker.ArgumentError, match=f"division by zero in {values}"):
            run(make(divisor))


REFERENCES = {
    "rsqrt": lambda x: 1 / np.sqrt(x),
    **{
        f"a{name}": getattr(np, f"arc{name}")
        for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2"]
    },
    "fpow": np.power,
}


@pytest.mark.parametrize("name", sorted({*math.__all__} - {"abs", "pow", "min", "max", "clamp"}))
def test_real_functions(name):
    rng = np.random.default_rng(0)
    reference = REFERENCES.get(name) or getattr(np, name)
    for given, dtype in [("i1", "f4"), ("u8", "f4"), ("f2", "f2"), ("f4", "f4"), ("f8", "f8")]:
        ordinary = rng.uniform(0 if given == "u8" else -3, 3, 50).astype(given)
        values = np.append(hard_values(np.dtype(given)), ordinary)
        operands = [values[:, None], values] if name in ("atan2", "fpow") else [values]
        actual = run(getattr(math, name)(*map(source, operands)))[0].at(0)
        with np.errstate(all="ignore"):
            expected = reference(*(x.astype(dtype).astype("f8") for x in operands)).astype(dtype)
        limits = np.finfo(dtype)
        np.testing.assert_allclose(
            actual, expected, rtol=6 * limits.eps, atol=limits.smallest_subnormal, strict=True
        )


@pytest.mark.parametrize("dtype", DTYPES[1:], ids=str)
def test_abs_and_clamp_keep_the_type(dtype):
    values = hard_values(dtype)
    check(abs(source(values)), np.abs(values))
    check(math.abs(source(values)), np.abs(values))
    lo, hi = values[:, None], values[:, None, None]
    check(math.clamp(source(values), source(lo), source(hi)), np.clip(values, lo, hi))


def test_plain_numbers_on_either_side():
    values = np.int16([-7, 2, 9])
    check(math.clamp(source(values), 0, 2.5), np.float32([0, 2, 2.5]))
    check(20 // source(values), np.int32([-2, 10, 2]))
    check(-20 % source(values), np.int32([-6, 0, -2]))
    check((3 & source(values)) | (4 ^ source(values)), (3 & values | 4 ^ values).astype("i4"))
    check(source(values) > 2, values > 2)
    check(values[::-1] >= source(values), values[::-1] >= values)
    check(source(np.uint64([2**64 - 1, 2**64 - 2])) == 2**64 - 1, np.array([True, False]))
    check(source(np.int64([-1, 2**63 - 1])) < 2**63, np.array([True, True]))
    check(source(np.float32([0.1])) == 0.1, np.array([True]))


def test_any_nonzero_byte_is_true():
    a, b = np.uint8([0, 2, 2, 0]), np.uint8([0, 1, 0, 4])
    for combine in BITWISE + COMPARISONS:
        check(combine(source(a.view(bool)), source(b.view(bool))), combine(a != 0, b != 0))
    check(~source(a.view(bool)), a == 0)


def test_types_that_are_refused():
    for make in (math.sqrt, abs, lambda x: x // x, lambda x: math.clamp(x, x, True)):
        with pytest.raises(stoker.ArgumentError, match="not bool"):
            run(make(source(np.array([True]))))
    for make in (operator.invert, lambda x: x & 1):
        with pytest.raises(stoker.ArgumentError, match="integers and bools, but got float32"):
            run(make(source(np.float32([1]))))


def test_nodes_can_be_keys_and_be_compared_with_none():
    a, b = source(np.ones(1)), source(np.ones(1))
    assert {a: 1, b: 2}[b] == 2
    assert a not in (None, "auto")


@pytest.mark.parametrize(
    "combine", [operator.floordiv, operator.mod, operator.pow, *COMPARISONS, *BITWISE]
)
def test_constants_fold_as_nodes_compute(combine):
    numbers = [(-7, 2), (7, -2), (-1, -3), (3, 3)]
    for a, b in numbers + ([] if combine in BITWISE else [(-7.5, 2), (-4.0, 0.5), (1.0, 0)]):
        expected = run(combine(source(np.array(a)), b))[0].at(0)
        for folded in (combine(types.Constant(a), b), combine(a, types.Constant(b))):
            assert type(folded.value) is type(expected.item())
            np.testing.assert_equal(folded.value, expected.item())


def test_eager_calls_keep_channels_last():
    image = np.random.default_rng(0).random((2, 5, 6, 3), np.float32).transpose(0, 3, 1, 2)
    result = eager.math.clamp(image, 0.25, 0.5)
    np.testing.assert_array_equal(result, image.clip(0.25, 0.5), strict=True)
    assert result.strides == image.strides
    np.testing.assert_array_equal(eager.gt(image, 0.5), image > 0.5, strict=True)
