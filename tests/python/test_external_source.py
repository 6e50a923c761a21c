import itertools
import threading

import numpy as np
import pytest
import torch
from support import build, take, values, write_photos

from stoker import ArgumentError, fn, types

depths = pytest.mark.parametrize("depth", [1, 2, 4])


def epoch(pipe):
    batches = []
    with pytest.raises(StopIteration):
        for _ in range(100):
            batches.append(values(pipe.run()[0]))
    return batches


def batches():
    yield np.array([1, 2])
    yield [np.array(3)]


@pytest.mark.parametrize(
    "batch",
    [
        np.int32([[1, 2], [3, 4]]),
        np.int32([[1, 3], [2, 4]]).T,
        np.array([[1, 2], [3, 4]], ">i4"),
        [np.int32([1, 2]), np.int32([3, 4])],
        torch.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True),
        [b"\1\2", b"\3\4"],
    ],
)
def test_forms_of_a_batch(batch):
    (output,) = build(lambda: fn.external_source(lambda: batch, layout="t")).run()
    assert (values(output), output.layout()) == ([[1, 2], [3, 4]], "t")


def test_another_pipelines_output_keeps_its_layout():
    first = build(lambda: types.Constant([1, 2], layout="x"))
    (output,) = build(lambda: fn.external_source(lambda: first.run()[0])).run()
    assert (values(output), output.layout()) == ([[1, 2], [1, 2]], "x")


@depths
def test_cycle(depth):
    def pipe(cycle):
        return build(lambda: fn.external_source(batches, cycle=cycle), prefetch_queue_depth=depth)

    assert take(pipe(True), 5) == [[1, 2], [3], [1, 2], [3], [1, 2]]
    for cycle, second in [(None, []), ("raise", [[1, 2], [3]])]:
        ending = pipe(cycle)
        assert epoch(ending) == [[1, 2], [3]]
        assert epoch(ending) == []
        ending.reset()
        assert epoch(ending) == second
    assert epoch(build(lambda: fn.external_source([], cycle=True))) == []


@depths
def test_samples_with_a_reused_buffer_and_a_short_last_batch(depth):
    buffer = np.zeros(4, int)

    def source(info):
        if info.idx_in_epoch == 3:
            raise StopIteration
        buffer[:] = info.epoch_idx, info.iteration, info.idx_in_epoch, info.idx_in_batch
        return buffer

    pipe = build(lambda: fn.external_source(source, batch=False), prefetch_queue_depth=depth)
    for e in range(3):
        assert epoch(pipe) == [[[e, 0, 0, 0], [e, 0, 1, 1]], [[e, 1, 2, 0]]]
        pipe.reset()


def test_several_outputs_of_which_one_is_unused():
    def source(info):
        return np.zeros((2, 1)), np.full(2, info.iteration), np.ones((2, 3), "uint8")

    def graph():
        return fn.external_source(
            source, 3, batch_info=True, layout=["x", None, "y"], dtype=[None, types.INT64]
        )[1:]

    pipe = build(graph)
    assert take(pipe, 2) == [[0, 0], [1, 1]]
    assert pipe.run()[1].layout() == "y"


@depths
def test_an_exception_keeps_its_type_and_place_and_the_sources_stay_aligned(tmp_path, depth):
    paths = write_photos(tmp_path, 8)

    def failing(iteration):
        if iteration == 1:
            raise KeyError("lost")
        return np.arange(2) + 2 * iteration

    def graph():
        counted = fn.external_source(itertools.count(), batch=False)
        return fn.external_source(failing), counted, fn.readers.file(files=paths)[1]

    pipe = build(graph, prefetch_queue_depth=depth)
    assert [output.as_array().ravel().tolist() for output in pipe.run()] == [[0, 1]] * 3
    with pytest.raises(KeyError, match="lost") as caught:
        pipe.run()
    assert caught.traceback[-1].name == "failing"
    assert [output.as_array().ravel().tolist() for output in pipe.run()] == [[4, 5]] * 3


@depths
def test_the_source_runs_no_further_ahead_than_in_dali(depth):
    threads = []

    def source():
        threads.append(threading.current_thread())
        return np.zeros(2)

    pipe = build(lambda: fn.external_source(source), prefetch_queue_depth=depth)
    pipe.build()
    assert not threads
    take(pipe, 3)
    pipe.reset()  # Waits for the source to be idle.
    assert len(threads) == 3 + depth - 1
    assert (threads[0] is threading.current_thread()) == (depth == 1)


@pytest.mark.parametrize("no_copy", [False, True])
def test_feed_input(no_copy):
    node = fn.external_source(no_copy=no_copy)
    pipe = build(lambda: node)
    data = np.ones((2, 3))
    pipe.feed_input(node, data, layout="x")
    (output,) = pipe.run()
    assert np.shares_memory(output.as_array(), data) == no_copy
    assert (values(output), output.layout()) == (data.tolist(), "x")
    with pytest.raises(ArgumentError, match="has no data"):
        pipe.run()


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        (lambda: np.ones(3), {}, r"3 samples.*'batch_size' \(2\)"),
        ([[]], {}, "at least one sample"),
        (lambda: None, {}, "NoneType"),
        (lambda: ["a", "b"], {}, "got a str"),
        (lambda: np.ones(2, complex), {}, "complex128"),
        (lambda: np.ones((1,) * 12), {}, "at most 8"),
        (lambda: [np.ones(1), np.ones((1, 1))], {}, "number of axes"),
        (lambda: np.ones(2), {"dtype": types.FLOAT}, "float64 data, but 'dtype' is float32"),
        (lambda: np.ones((2, 5)), {"layout": "HW"}, r"shape \(5,\)"),
        (lambda: np.ones(2), {"num_outputs": 3}, "'num_outputs' is 3"),
        (lambda i: np.ones(2, "f" if i else "i"), {}, "after int32"),
        (lambda a, b: a, {}, "one positional argument"),
        (lambda: 1, {"cycle": True}, "'cycle' needs an iterable"),
        (batches(), {"cycle": True}, "generator function"),
        (batches, {"cycle": "always"}, "'cycle' must be"),
        (batches, {"lay_out": "x"}, "did you mean 'layout'"),
        (5, {}, "callable or an iterable"),
    ],
)
def test_bad_sources_are_explained(source, arguments, message):
    with pytest.raises(ArgumentError, match=rf"external_source \(.*py:\d+\): .*{message}"):
        take(build(lambda: fn.external_source(source, **arguments)), 2)


def six_samples(info):
    if info.idx_in_epoch >= 6:
        raise StopIteration
    return np.int32(info.idx_in_epoch)


@depths
def test_a_short_last_batch_shortens_the_other_sources(depth):
    def graph():
        tens = fn.external_source(lambda info: np.int32(10 * info.idx_in_epoch), batch=False)
        hundreds = fn.external_source(lambda: np.int32([100, 200, 300, 400]))
        return tens + fn.external_source(six_samples, batch=False) + hundreds

    pipe = build(graph, batch_size=4, prefetch_queue_depth=depth)
    for _ in range(2):
        assert epoch(pipe) == [[100, 211, 322, 433], [144, 255]]
        pipe.reset()


def test_an_object_whose_call_is_a_generator_cycles():
    class Batches:
        def __call__(self):
            yield from batches()

    pipe = build(lambda: fn.external_source(Batches(), cycle=True))
    assert take(pipe, 3) == [[1, 2], [3], [1, 2]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cyle": True}, "did you mean 'cycle'"),
        ({"num_output": 2}, "did you mean 'num_outputs'"),
        ({"num_outputs": 1.5}, "'num_outputs' must be an integer"),
    ],
)
def test_arguments_that_only_python_knows_are_checked(arguments, message):
    with pytest.raises(ArgumentError, match=rf"test_external_source.py:\d+.*{message}"):
        fn.external_source(batches, **arguments)


def test_a_whole_float_counts_outputs():
    assert len(fn.external_source(batches, num_outputs=2.0)) == 2


def test_threads_that_first_use_a_pipeline_together_share_one_build():
    def graph():
        # A long list of files makes the build, which releases the GIL, outlast a thread's start.
        fn.readers.file(files=["unread.jpg"] * 200_000, name="slow", preserve=True)
        return fn.external_source(name="x")

    pipe = build(graph)
    built = []
    threads = [threading.Thread(target=lambda: built.append(pipe._build())) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert built[0] is built[1]
