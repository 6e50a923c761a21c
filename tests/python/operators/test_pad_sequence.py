import numpy as np
import pytest
from crop_support import assert_equal

import stoker
from stoker import ArgumentError, eager, fn

DTYPES = ["bool", "uint8", "int16", "int32", "float32", "int64"]
SIDES = ["left", "right"]


def run(samples, layout="", **arguments):
    @stoker.pipeline_def(batch_size=len(samples), num_threads=2)
    def pipeline():
        return fn.pad_sequence(fn.external_source(lambda: samples, layout=layout), **arguments)

    return pipeline().run()


def check(samples, **arguments):
    limit = arguments.get("max_length", 10**9)
    from_left = arguments.get("truncation_side") == "left"
    kept = [sample[-limit:] if from_left else sample[:limit] for sample in samples]
    align = arguments.get("align", 1)
    length = arguments.get("length", int(np.ceil(max(map(len, kept)) / align)) * align)
    fill = arguments.get("fill_value", 0)
    expected = np.full((len(kept), length, *kept[0].shape[1:]), fill, kept[0].dtype)
    for row, sample in zip(expected, kept, strict=True):
        start = length - len(sample) if arguments.get("padding_side") == "left" else 0
        row[start : start + len(sample)] = sample

    assert_equal(
        [output.as_array() for output in run(samples, **arguments)],
        [expected, np.int64([len(s) for s in kept]), np.int64([len(s) for s in samples])],
    )


@pytest.mark.parametrize("padding_side", SIDES)
@pytest.mark.parametrize("truncation_side", SIDES)
def test_random_batches_equal_numpy(truncation_side, padding_side):
    rng = np.random.default_rng([SIDES.index(truncation_side), SIDES.index(padding_side)])
    for _ in range(60):
        dtype, item = rng.choice(DTYPES), rng.integers(0, 4, rng.integers(0, 3))
        lengths = rng.integers(0, rng.choice([1, 5, 90]), rng.integers(1, 7))
        samples = [rng.integers(0, 100, (length, *item)).astype(dtype) for length in lengths]
        arguments = {"fill_value": 1 if dtype == "bool" else 101}
        if rng.random() < 0.7:
            arguments["max_length"] = int(rng.integers(1, 40))
        arguments |= [{}, {"align": 8}, {"length": arguments.get("max_length", 90)}][
            rng.integers(3)
        ]
        check(samples, truncation_side=truncation_side, padding_side=padding_side, **arguments)


def test_defaults_pad_the_end_with_zeros():
    padded, lengths, _ = run([np.int32([1, 2, 3]), np.int32([4])], layout="t")
    assert padded.as_array().tolist() == [[1, 2, 3], [4, 0, 0]]
    assert padded.layout() == "t"
    assert lengths.as_array().tolist() == [3, 1]


def test_a_batch_large_enough_to_share_between_threads():
    rng = np.random.default_rng(0)
    samples = [rng.random((length, 80), "float32") for length in rng.integers(1, 3000, 16)]
    check(samples, max_length=2500, truncation_side="left", fill_value=-1.5)


def test_an_eager_call_takes_one_sequence():
    outputs = eager.pad_sequence(np.arange(5), max_length=3, truncation_side="left", length=4)
    assert [np.asarray(output).tolist() for output in outputs] == [[2, 3, 4, 0], 3, 5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_length": 0}, "'max_length' must be from 1"),
        ({"align": -8}, "'align' must be from 1"),
        ({"length": 2**60}, "'length' must be from 1"),
        ({"align": 8, "length": 8}, "not both"),
        ({"max_length": 9, "length": 8}, "lower 'max_length'"),
        ({"length": 2}, "has 3 elements, but 'length' is 2.*'max_length'"),
        ({"padding_side": "end"}, "padding_side.*left"),
        ({"fill_value": -100}, "'fill_value'.*uint8"),
        ({"fill_value": [1, 2]}, "'fill_value' must be one number"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    with pytest.raises(ArgumentError, match=message):
        run([np.uint8([1, 2, 3])], **arguments)


def test_a_scalar_is_refused():
    with pytest.raises(ArgumentError, match="at least one axis"):
        run([np.array(3)])
