import json
import os

import numpy as np
import pytest
from support import build, take, values
from workers_support import draws, epoch

import stoker
from stoker import ArgumentError, fn

WORKERS = pytest.mark.parametrize("workers", [0, 1, 3])


def parallel(source, workers, options=None, **arguments):
    return build(
        lambda: fn.external_source(source, parallel=True, **arguments),
        py_num_workers=workers,
        **(options or {}),
    )


def until_the_end(pipe):
    batches = []
    with pytest.raises(StopIteration):
        while True:
            batches += take(pipe, 1)
    pipe.reset()
    return batches


def seven_samples(info):
    if info.idx_in_epoch == 7:
        raise StopIteration
    if info.idx_in_epoch > 7:
        raise IndexError("only what is beyond the end asks for this")
    return np.array([info.epoch_idx, info.iteration, info.idx_in_batch, info.idx_in_epoch])


def three_batches():
    for number in range(3):
        yield np.array([number, -number])


@WORKERS
def test_samples_have_their_positions_and_epochs_end_at_the_first_stop(workers):
    pipe = parallel(seven_samples, workers, {"batch_size": 3}, batch=False)
    for number in range(2):
        rows = [[number, index // 3, index % 3, index] for index in range(7)]
        assert until_the_end(pipe) == [rows[:3], rows[3:6], rows[6:]]


@WORKERS
def test_batch_callbacks_with_several_outputs(workers):
    def source(info):
        if info.iteration == 2:
            raise StopIteration
        return np.full((2, 1), info.iteration), [np.arange(info.epoch_idx + 1), np.arange(2)]

    pipe = parallel(source, workers, num_outputs=2, batch_info=True, layout=["X", "Y"])
    assert until_the_end(pipe) == [[[0], [0]], [[1], [1]]]
    _, ragged = pipe.run()
    assert (values(ragged), ragged.layout()) == ([[0, 1], [0, 1]], "Y")
    assert take(parallel(lambda step: [step, step], workers), 3) == [[0, 0], [1, 1], [2, 2]]


@WORKERS
def test_iterables_cycle(workers):
    once = [[0, 0], [1, -1], [2, -2]]
    assert take(parallel(three_batches, workers, cycle="quiet"), 7) == (once * 3)[:7]
    pipe = parallel(list(three_batches()), workers, cycle="raise")
    assert [until_the_end(pipe) for _ in range(3)] == [once] * 3
    pipe = parallel(three_batches(), workers)
    assert [until_the_end(pipe) for _ in range(2)] == [once, []]
    assert until_the_end(parallel(range(3), workers, batch=False)) == [[0, 1], [2]]


@WORKERS
def test_a_loader_starts_an_iterable_once_an_epoch(workers):
    class Counting:
        passes = 0

        def __iter__(self):
            self.passes += 1
            return iter([[self.passes, step] for step in range(3)])

    with stoker.Loader(parallel(Counting(), workers, cycle="raise"), ["x"]) as loader:
        assert [batch.x.tolist() for batch in loader] == [[1, 0], [1, 1], [1, 2]]
        assert next(iter(loader)).x.tolist() == [2, 0]
        assert [batch.x.tolist()[1] for batch in loader] == [0, 1, 2]


def test_it_runs_in_the_workers():
    pipe = parallel(lambda _: os.getpid(), 2, batch=False)
    assert len(set(take(pipe, 1)[0]) - {os.getpid()}) == 2


@pytest.mark.parametrize(
    ("source", "arguments"),
    [
        (draws, {"batch": False}),
        (lambda _: [draws(), draws()], {}),
        (lambda: draws(), {"batch": False}),
    ],
)
def test_random_numbers_do_not_depend_on_the_workers(source, arguments):
    expected = take(parallel(source, 0, **arguments), 4)
    assert len(np.unique(expected)) == 40
    assert take(parallel(source, 3, **arguments), 4) == expected
    assert take(parallel(source, 0, {"seed": 2}, **arguments), 4) != expected


@WORKERS
def test_an_exception_takes_the_place_of_its_batch(workers):
    pipe = parallel(lambda info: 6 // (info.idx_in_epoch - 2), workers, batch=False)
    assert take(pipe, 1) == [[-3, -6]]
    with pytest.raises(ZeroDivisionError):
        pipe.run()
    assert take(pipe, 1) == [[3, 2]]


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        (None, {}, "needs a 'source'"),
        (lambda _: 1, {}, "batch 0: a batch must be a list"),
        (lambda _: [], {}, "at least one"),
        (lambda _: ([1], [1, 2]), {"num_outputs": 2}, r"\[1, 2\] samples"),
        (lambda _: [1, 2, 3], {}, "batch_size"),
        (lambda _: [1], {"dtype": stoker.types.FLOAT}, "'dtype'"),
    ],
)
def test_bad_sources(source, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        parallel(source, 1, **arguments).run()


@pytest.mark.parametrize("is_parallel", [False, True])
@pytest.mark.parametrize("steps", range(4))
def test_a_checkpoint_resumes_at_the_next_batch(is_parallel, steps):
    def make(**options):
        return build(
            lambda: fn.external_source(seven_samples, batch=False, parallel=is_parallel),
            batch_size=3,
            py_num_workers=2,
            **options,
        )

    pipe = make()
    until_the_end(pipe)
    take(pipe, steps)
    resumed = make(checkpoint=json.loads(pipe.checkpoint()))
    for _ in range(2):
        assert until_the_end(resumed) == until_the_end(pipe)


@pytest.mark.parametrize("source", [three_batches, lambda: [1, 2]])
def test_a_source_with_its_own_position_refuses_to_resume(source):
    pipe = parallel(source, 1)
    pipe.run()
    with pytest.raises(ArgumentError, match=r"cannot be resumed.*SampleInfo"):
        parallel(source, 1, {"checkpoint": pipe.checkpoint()}).run()


def test_every_kind_of_python_code_in_one_graph():
    def graph():
        first = fn.readers.dataset(range(6))
        second = fn.external_source(lambda i: 10 * i.idx_in_epoch, batch=False, parallel=True)
        third = fn.external_source(lambda i: 100 * i.idx_in_epoch, batch=False)
        return fn.python_function(first, second, third, function=lambda *parts: sum(parts))

    for workers in (0, 2):
        assert epoch(build(graph, py_num_workers=workers), ["x"]) == [[111 * i for i in range(6)]]
