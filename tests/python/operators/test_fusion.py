"""A fused expression behaves as its operations do one by one."""

import inspect
import operator

import numpy as np
import pytest
from arithmetic_support import DTYPES, check, run, source

import stoker
from stoker import fn, math, types

UNARY = [
    operator.neg,
    operator.pos,
    operator.invert,
    abs,
    math.sqrt,
    math.exp,
    math.sin,
    math.floor,
]
BINARY = [
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.xor),
    *(operator.lt, operator.ne, math.min, math.max, math.fpow, math.atan2),
    lambda a, b: a % math.max(b, 1),
    lambda a, b: math.clamp(a, -2, b),
]


def random_nodes(rng):
    """Operations on earlier results, mostly recent ones, of mixed types and broadcast shapes."""
    shape = rng.choice([1, 3, 17, 40], 3)
    nodes = []
    for _ in range(4):
        own = np.where(rng.random(3) < 0.6, shape, 1)[rng.integers(3) :]
        dtype = types.to_dali_type(rng.choice([*DTYPES, np.float16, np.float16]))
        dtype = types.BFLOAT16 if rng.random() < 0.1 else dtype
        nodes.append(types.Constant(rng.uniform(0, 9, own), dtype))
    while len(nodes) < 50:
        a, b = nodes[-rng.integers(1, 3)], [*nodes, 2, 0.3][rng.integers(len(nodes) + 2)]
        try:
            nodes.append(rng.choice(UNARY)(a) if rng.random() < 0.3 else rng.choice(BINARY)(a, b))
        except stoker.ArgumentError as error:
            assert "bool" in str(error)
    return nodes


def test_results_have_the_same_bits():
    rng = np.random.default_rng(0)
    for _ in range(40):
        nodes = random_nodes(rng)
        unfused = run(*nodes)  # A pipeline's outputs are always stored.
        for index in (6, 9, 14, 25, 49):
            actual, expected = run(nodes[index])[0], unfused[index]
            assert actual.dtype == expected.dtype
            actual, expected = (np.array(batch[0]) for batch in (actual, expected))
            np.testing.assert_array_equal(actual, expected, strict=True)
            is_number = actual == actual
            assert actual[is_number].tobytes() == expected[is_number].tobytes()


def test_intermediate_values_round_and_wrap():
    check(source(np.float16([2048])) + 1 - 2048, np.float16([0]))
    check((source(np.uint8([200])) + np.uint8(100)) / 2, np.float32([22]))


@pytest.mark.parametrize(
    ("divisors", "message"),
    [
        ([np.int32([1, 2]), np.int32([1, 0])], "division by zero in 6 // 0"),
        ([np.int32([1, 2]), np.int32([1, 2, 3])], r"\(2,\) and \(3,\)"),
        ([np.ones((1, 3), "i4")] * 2, r"\(2,\) and \(1, 3\)"),
    ],
)
def test_errors_name_the_line_that_failed(divisors, message):
    doubled = source(np.int32([3, 3]), np.int32([3, 3])) * 2
    quotient, line = doubled // source(*divisors), inspect.currentframe().f_lineno
    result = quotient + 1
    with pytest.raises(stoker.ArgumentError, match=message) as caught:
        run(result, batch_size=2)
    assert str(caught.value).startswith(f"arithmetic ({__file__}:{line})")
    assert str(caught.value).count("test_fusion.py") == 1


def test_a_broadcast_operand_is_computed_at_its_own_size():
    with pytest.raises(stoker.ArgumentError, match="1 // 0"):
        run(1 // source(np.int32([0])) + source(np.ones((0, 1), "i4")))


def test_a_bad_file_is_blamed_on_its_decoder(tmp_path):
    (tmp_path / "bad.jpg").write_bytes(b"not an image")
    encoded, _ = fn.readers.file(files=[str(tmp_path / "bad.jpg")])
    with pytest.raises(stoker.DataError, match=r"^decoders\.image .*bad\.jpg"):
        run(fn.decoders.image(encoded) * 2 + 1)


def test_the_result_names_the_source_of_its_first_operand(tmp_path):
    def read(name):
        (tmp_path / name).write_bytes(b"ab")
        return fn.readers.file(files=[str(tmp_path / name)])[0]

    second = read("second") * 2
    assert run((1 + read("first")) - second)[0][0].source_info().endswith("first")
