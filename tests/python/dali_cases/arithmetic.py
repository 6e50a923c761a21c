import operator

import numpy as np

from . import case
from ._tensors import INTEGERS, NUMBERS, layout_of, shape_of

# Each function, and the least argument that it is given.
FUNCTIONS = {
    **dict.fromkeys(
        [
            "abs",
            "fabs",
            "floor",
            "ceil",
            "cbrt",
            "exp",
            "sin",
            "cos",
            "atan",
            "sinh",
            "cosh",
            "tanh",
            "asinh",
        ],
        -9,
    ),
    **dict.fromkeys(["sqrt", "rsqrt", "log", "log2", "log10", "acosh"], 1),
}


def _operands(x, dtypes, make):
    """One for each of `dtypes`, with shapes that broadcast. All but one may be constants."""
    rank, node = x.integer(0, 3), x.integer(0, len(dtypes) - 1)
    # DALI reads past the end of an operand that has one element in only some samples.
    shapes, layout = [shape_of(x, rank, 2) for _ in range(x.batch_size)], layout_of(x, rank)

    def operand(index, dtype):
        if index != node and x.flag(0.3):
            # DALI's constants pass through float32.
            number = make([], "float32" if dtype == "float64" else dtype).item()
            return x.types.Constant(number, x.dtype(dtype)) if x.flag() else number
        skipped = x.one_of(0, 0, x.integer(0, rank))
        kept = [x.flag(0.8) for _ in range(rank)]
        extents = [[n if keep else 1 for n, keep in zip(s, kept, strict=True)] for s in shapes]
        return x.data([make(s[skipped:], dtype) for s in extents], None if skipped else layout)

    return [operand(index, dtype) for index, dtype in enumerate(dtypes)]


def _between(x, low, high):
    def make(shape, dtype):
        least = max(low, 0) if dtype.startswith("u") else low
        return np.array(x.rng.uniform(least, high, shape)).astype(dtype)

    return make


def _pair(x, dtypes, make):
    return _operands(x, [x.one_of(*dtypes), x.one_of(*dtypes)], make)


@case(relative=1e-6, seeds=100)
def add_subtract_multiply(x):
    a, b = _pair(x, [*NUMBERS, "float32"], x.array)
    return a + b, a - b, a * b


@case(relative=1e-6, seeds=60)
def divide(x):
    def nonzero(shape, dtype):
        values = x.array(shape, dtype)
        return np.where(values == 0, np.ones_like(values), values)

    a, b = _pair(x, NUMBERS, nonzero)
    return a / b, a // b


@case(seeds=60)
def compare(x):
    # DALI gets the order of a negative integer and a float wrong.
    a, b = (
        _pair(x, INTEGERS, _between(x, -3, 3)) if x.flag() else _pair(x, NUMBERS, _between(x, 0, 3))
    )
    return [getattr(operator, name)(a, b) for name in ("eq", "ne", "lt", "le", "gt", "ge")]


@case()
def bitwise(x):
    a, b = _pair(x, [*INTEGERS, "bool", "bool"], x.array)
    return a & b, a | b, a ^ b, a * b


@case(seeds=20)
def sign(x):
    (a,) = _operands(x, [x.one_of(*NUMBERS)], x.array)
    return -a, +a


@case(seeds=60)
def min_max_clamp(x):
    # DALI wraps when uint64 meets a signed type.
    dtypes = [x.one_of(*(dtype for dtype in NUMBERS if dtype != "uint64")) for _ in range(3)]
    value, low, high = _operands(x, dtypes, _between(x, -100, 100))
    clamped = x.math.clamp(value, low, high)
    return clamped, x.math.min(clamped, low), x.math.max(value, clamped)


@case(1e-6, relative=2e-6, seeds=20)
def functions(x):
    dtype = x.one_of("float32", "float32", "float64", "uint8", "int32", "int64")
    operands = {low: _operands(x, [dtype], _between(x, low, 9))[0] for low in (-9, 1)}
    (fraction,) = _operands(x, [dtype], _between(x, -0.99, 0.99))
    results = [getattr(x.math, name)(operands[low]) for name, low in FUNCTIONS.items()]
    return results + [getattr(x.math, name)(fraction) for name in ("tan", "asin", "acos", "atanh")]


@case(1e-6, relative=2e-6, seeds=60)
def powers_and_angles(x):
    a, b = _pair(x, NUMBERS, _between(x, 1, 5))
    return a**b, x.math.pow(a, b), x.math.fpow(a, b), x.math.atan2(a, b)


@case(1e-4, relative=1e-5)
def expressions(x):
    dtypes = [x.one_of("uint8", "int16", "int32", "float32") for _ in range(3)]
    operands = _operands(x, dtypes, _between(x, 1, 12))
    result = next(a for a in operands if type(a).__name__ == "DataNode")
    for _ in range(x.integer(2, 5)):
        step = x.one_of(operator.add, operator.sub, operator.mul, x.math.max)
        result = step(*[result, x.one_of(*operands)][:: x.one_of(1, -1)])
    return result
