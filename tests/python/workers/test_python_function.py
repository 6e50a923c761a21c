import gc
import weakref

import numpy as np
import pytest
from support import build, take, values
from workers_support import draws, epoch

from stoker import ArgumentError, DataError, Loader, fn


def rows():
    return fn.external_source(lambda info: np.arange(info.idx_in_epoch + 1), batch=False)


def apply(function, options=None, **arguments):
    return build(
        lambda: fn.python_function(rows(), function=function, **arguments), **(options or {})
    )


@pytest.mark.parametrize("seed_generators", [False, True])
def test_samples_with_several_outputs_and_layouts(seed_generators):
    pipe = apply(
        lambda row: (row[::-1], row.sum()),
        num_outputs=2,
        output_layouts=["X"],
        seed_generators=seed_generators,
    )
    pipe.run()
    reversed_rows, sums = pipe.run()
    assert (values(reversed_rows), values(sums)) == ([[2, 1, 0], [3, 2, 1, 0]], [3, 6])
    assert reversed_rows.layout() == "X"


def test_batches():
    pipe = apply(lambda batch: np.array([len(row) for row in batch]), batch_processing=True)
    assert take(pipe, 2) == [[1, 2], [3, 4]]


def test_changing_an_argument_changes_nothing_else():
    def graph():
        data = rows()
        return data, fn.python_function(data, function=lambda row: np.add(row, 5, out=row)) * 2

    assert [values(output) for output in build(graph).run()] == [[[0], [0, 1]], [[10], [10, 12]]]


def test_a_function_without_outputs_is_called_in_order():
    seen = []

    def graph():
        data = rows()
        assert (
            fn.python_function(data, function=lambda x: seen.append(len(x)), num_outputs=0) is None
        )
        return data

    take(build(graph, prefetch_queue_depth=3), 4)
    assert seen[:8] == list(range(1, 9))


def test_a_function_without_inputs_draws_reproducibly():
    def first_eight(batch_size):
        pipe = build(lambda: fn.python_function(function=draws), batch_size=batch_size)
        return np.concatenate(take(pipe, 8 // batch_size))

    assert len(np.unique(first_eight(2))) == 40
    np.testing.assert_array_equal(first_eight(2), first_eight(4))


def test_objects_and_bad_samples():
    def graph():
        words, numbers = fn.readers.dataset([("a", 0), ("", 1), ("ccc", 2), ("dd", 3)])
        return fn.python_function(words, function=length), numbers

    def length(word):
        if not word:
            raise DataError("no letters")
        return len(word)

    assert epoch(build(graph, on_error="skip"), ["x", "y"]) == [[1, 3, 2], [0, 2, 3]]


@pytest.mark.parametrize(
    ("source", "place"),
    [
        (lambda: fn.readers.dataset([[1], [], [1, 2]], indices=[0, 2]), "index 2 of the dataset"),
        (rows, "sample 1 of the batch"),
    ],
)
def test_a_data_error_says_which_sample(source, place):
    def function(row):
        if len(row) == 2:
            raise DataError("too long")
        return row

    with pytest.raises(DataError, match=f"python_function.*: {place}: too long"):
        build(lambda: fn.python_function(source(), function=function)).run()


@pytest.mark.parametrize("layout", ["X", "HWC"])
def test_a_layout_for_all_outputs_leaves_objects_alone(layout):
    def function(row):
        return np.ones((1,) * len(layout)), "a" * len(row)

    pipe = apply(function, num_outputs=2, output_layouts=layout)
    assert next(iter(Loader(pipe, ["ones", "_words"])))._words == ["a", "aa"]


def test_an_exception_is_the_very_one_and_the_next_batch_follows():
    error = KeyError("mine")

    def function(row):
        if len(row) == 1:
            raise error
        return len(row)

    pipe = apply(function)
    with pytest.raises(KeyError) as caught:
        pipe.run()
    assert caught.value is error
    assert take(pipe, 1) == [[3, 4]]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (3, {}, "must be callable"),
        (len, {"num_outputs": -1}, "from 0 to"),
        (len, {"output_layouts": ["X", "Y"]}, "at most 1"),
        (len, {"output_layouts": "XY"}, "python_function.*layout"),
        (len, {"num_outputs": 0, "device": "mixed"}, "'device'"),
        (len, {"num_outputs": 2}, "got an? int for 2 outputs"),
        (lambda _: None, {}, "'num_outputs' is 1, but the function returned None"),
        (lambda batch: batch[:1], {"batch_processing": True}, "1 samples for a batch of 2"),
    ],
)
def test_bad_functions(function, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        apply(function, **arguments).run()


def test_it_cannot_be_serialized():
    with pytest.raises(ArgumentError, match=r"python_function.*cannot be serialized"):
        build(lambda: fn.python_function(function=draws, name="named")).serialize()


def test_a_pipeline_whose_function_holds_it_is_collected():
    class Owner:
        def __init__(self):
            self.pipe = apply(self.function)

        def function(self, row):
            return row

    owner = Owner()
    owner.pipe.run()
    reference = weakref.ref(owner)
    del owner
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("is_batched", [False, True])
def test_torch_python_function(is_batched):
    import torch

    from stoker.plugin import pytorch

    function = (lambda batch: list(map(torch.neg, batch))) if is_batched else torch.neg
    pipe = build(
        lambda: pytorch.fn.torch_python_function(
            rows(), function=function, batch_processing=is_batched
        )
    )
    assert take(pipe, 1) == [[[0], [0, -1]]]
