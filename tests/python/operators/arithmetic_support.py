"""What the tests of arithmetic share."""

import numpy as np

import stoker
from stoker import fn, types

# The type of row + column. The last three columns are the plain numbers True, 3 and 0.5. Apart from
# float16, which DALI's CPU operators refuse, this is what DALI 1.53 gives.
PROMOTION = """
    b1  u1  u2  u4  u8  i1  i2  i4  i8  f2  f4  f8    b1  i4  f4
    u1  u1  u2  u4  u8  i2  i2  i4  i8  f2  f4  f8    u1  i4  f4
    u2  u2  u2  u4  u8  i4  i4  i4  i8  f2  f4  f8    u2  i4  f4
    u4  u4  u4  u4  u8  i8  i8  i8  i8  f2  f4  f8    u4  i8  f4
    u8  u8  u8  u8  u8  i8  i8  i8  i8  f2  f4  f8    u8  i8  f4
    i1  i2  i4  i8  i8  i1  i2  i4  i8  f2  f4  f8    i1  i4  f4
    i2  i2  i4  i8  i8  i2  i2  i4  i8  f2  f4  f8    i2  i4  f4
    i4  i4  i4  i8  i8  i4  i4  i4  i8  f2  f4  f8    i4  i4  f4
    i8  i8  i8  i8  i8  i8  i8  i8  i8  f2  f4  f8    i8  i8  f4
    f2  f2  f2  f2  f2  f2  f2  f2  f2  f2  f4  f8    f2  f2  f4
    f4  f4  f4  f4  f4  f4  f4  f4  f4  f4  f4  f8    f4  f4  f4
    f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  f8    f8  f8  f8
"""
ROWS = [[np.dtype(code) for code in line.split()] for line in PROMOTION.strip().splitlines()]
DTYPES = [row[0] for row in ROWS]


def run(*nodes, batch_size=1):
    pipe = stoker.Pipeline(batch_size=batch_size, num_threads=2)
    pipe.set_outputs(*nodes)
    return pipe.run()


def source(*samples, layout=None):
    return fn.external_source(lambda: list(samples), layout=layout)


def check(node, expected):
    np.testing.assert_array_equal(run(node)[0].at(0), expected, strict=True)


def hard_values(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        return np.array([0, -0.0, 0.1, -3, limits.max, limits.tiny / 4, np.inf, np.nan], dtype)
    limits = np.iinfo(dtype)
    return np.array([0, 1, 7, limits.min, limits.min + 3, limits.max // 3, limits.max], dtype)


def constant(values):
    return types.Constant(values, types.to_dali_type(values.dtype))
