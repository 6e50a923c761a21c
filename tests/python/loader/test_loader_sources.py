"""Loaders whose pipelines have Python sources."""

import itertools
import json

import numpy as np
import pytest
from loader_support import labels, partly_spoilt
from support import build

from stoker import ArgumentError, Loader, StokerWarning, fn


def counter(count):
    """A source of `count` samples an epoch, which depends only on its position."""

    def source(info):
        if info.idx_in_epoch >= count:
            raise StopIteration
        return np.int32(100 * info.epoch_idx + info.idx_in_epoch)

    return source


def loader_of(source, last_batch="partial", depth=2, **arguments):
    def graph():
        return fn.external_source(source, **arguments), fn.random.uniform(range=[0, 1])

    pipe = build(graph, prefetch_queue_depth=depth)
    return Loader(pipe, ["labels", "noise"], last_batch=last_batch)


def described(batches):
    return [[x.tolist() for x in (*batch, batch.indices, batch.valid)] for batch in batches]


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("is_batched", [False, True])
@pytest.mark.parametrize(
    ("last_batch", "last", "valid"),
    [("partial", [[4]], [True]), ("pad", [[4, 4]], [True, False]), ("drop", [], [True, True])],
)
def test_an_epoch_ends_with_the_source(last_batch, last, valid, is_batched, depth):
    items = [np.array(x) for x in ([[0, 1], [2, 3], [4]] if is_batched else range(5))]
    loader = loader_of(items, last_batch, depth, batch=is_batched, cycle="raise")
    with pytest.raises(TypeError, match="no reader"):
        len(loader)
    for epoch in range(3):
        assert loader.epoch == epoch
        batches = list(loader)
        assert labels(batches) == [b.indices.tolist() for b in batches] == [[0, 1], [2, 3], *last]
        assert batches[-1].valid.tolist() == valid


def test_only_the_last_short_batch_is_dropped():
    items = [np.array(x) for x in ([0], [1, 2], [3])]
    assert labels(loader_of(items, "drop")) == [[0], [1, 2]]


def test_an_iterable_that_does_not_start_over_is_pointed_out():
    loader = loader_of([np.arange(2)])
    assert labels(loader) == [[0, 1]]
    with pytest.warns(StokerWarning, match='epoch 1 is empty.*cycle="raise"'):
        assert labels(loader) == []


def test_leaving_a_loop_and_setting_the_epoch_whatever_the_depth():
    def read(depth):
        loader = loader_of(counter(5), depth=depth, batch=False)
        batches = [next(iter(loader)), *loader]
        loader.set_epoch(7)
        batches.append(next(iter(loader)))
        loader.set_epoch(7)
        return [*batches, *loader]

    assert labels(read(1)) == [[0, 1], [100, 101], [102, 103], [104]] + [[700, 701]] * 2 + [
        [702, 703],
        [704],
    ]
    assert described(read(4)) == described(read(1))


def test_a_parallel_source_gives_the_same_epochs():
    def read(**arguments):
        def make():
            source = fn.external_source(counter(5), batch=False, **arguments)
            return source, fn.random.uniform(range=[0, 1])

        first, second = (
            Loader(build(make, py_num_workers=2, py_start_method="fork"), ["labels", "noise"])
            for _ in range(2)
        )
        batches = [next(iter(first)), *first, next(iter(first))]
        second.load_state_dict(first.state_dict())
        return described([*batches, *second, *second])

    assert read(parallel=True) == read()


@pytest.mark.parametrize("depth", [1, 3])
def test_after_leaving_a_loop_an_iterable_starts_over_or_goes_on(depth):
    def generate():
        return (np.array([number]) for number in range(3))

    items = list(generate())
    restarting = loader_of(items, depth=depth, cycle="raise")
    assert labels([next(iter(restarting)), *restarting]) == [[0], [0], [1], [2]]
    one_shot = loader_of(generate(), depth=depth)
    assert labels([next(iter(one_shot)), *one_shot]) == [[0], [1], [2]]
    endless = loader_of(items, depth=depth, cycle=True)
    for epoch, expected in enumerate([[[0], [1]], [[2], [0]], [[1], [2]]]):
        endless.set_epoch(epoch)
        assert labels(itertools.islice(endless, 2)) == expected


@pytest.mark.parametrize("last_batch", ["partial", "drop", "pad"])
@pytest.mark.parametrize("count", [4, 5])
def test_resuming_at_every_step(last_batch, count):
    def make():
        return loader_of(counter(count), last_batch, depth=3, batch=False)

    def until_epoch_3(loader):
        for _ in range(loader.epoch, 3):
            yield from loader

    whole, batches, states = make(), [], []
    for batch in until_epoch_3(whole):
        batches.append(batch)
        states.append(json.loads(json.dumps(whole.state_dict())))
    for step, state in enumerate(states, 1):
        resumed = make()
        resumed.load_state_dict(state)
        assert described(until_epoch_3(resumed)) == described(batches[step:])


def test_the_state_outlives_the_pipeline():
    with loader_of(counter(5), batch=False) as first:
        next(iter(first))
    second = loader_of(counter(5), batch=False)
    second.load_state_dict(first.state_dict())
    assert labels(second) == [[2, 3], [4]]


def test_a_loop_can_go_on_after_a_sources_exception():
    batches = iter(loader_of(lambda iteration: np.array([6 // (iteration - 1)])))
    assert labels([next(batches)]) == [[-6]]
    with pytest.raises(ZeroDivisionError):
        next(batches)
    assert labels([next(batches)]) == [[6]]


def test_a_source_that_keeps_its_own_position_cannot_be_resumed():
    items = [np.arange(2)] * 3
    first, second = loader_of(items), loader_of(items)
    next(iter(first))
    with pytest.raises(ArgumentError, match="keeps its own position"):
        second.load_state_dict(first.state_dict())
    assert described(second) == described(loader_of(items))


def test_skipped_samples_keep_their_numbers(tmp_path):
    paths, good = partly_spoilt(tmp_path, 7, [1, 4])
    files = [np.fromfile(path, np.uint8) for path in paths]

    def graph():
        jpegs = fn.external_source(files, batch=False, cycle="raise")
        return fn.resize(fn.decoders.image(jpegs), size=[4, 4])

    loader = Loader(build(graph, batch_size=3, on_error="skip"), ["images"])
    for _ in range(2):
        batches = list(loader)
        assert [batch.indices.tolist() for batch in batches] == [[0, 2], [3, 5], [6]]
        assert all(np.array_equal(batch.images, good[batch.indices]) for batch in batches)
    assert [(x.epoch, x.index) for x in loader.bad_samples] == [(0, 1), (0, 4), (1, 1), (1, 4)]
    assert loader.stats.bad_samples == 4


def beside_a_reader(path, source, depth=2, **arguments):
    def graph():
        return fn.readers.file(files=[path] * 5)[1], fn.external_source(source, **arguments)

    return Loader(build(graph, prefetch_queue_depth=depth), ["read", "labels"])


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("count", [5, 1000])
def test_a_source_follows_the_readers_epochs(path, count, depth):
    loader = beside_a_reader(path, counter(count), depth, batch=False)
    assert labels(loader) == [[0, 1], [2, 3], [4]]
    assert labels([next(iter(loader))]) == [[100, 101]]
    state = loader.state_dict()
    assert labels(loader) == [[200, 201], [202, 203], [204]]
    resumed = beside_a_reader(path, counter(count), depth, batch=False)
    resumed.load_state_dict(state)
    assert labels([*resumed, next(iter(resumed))]) == [[102, 103], [104], [200, 201]]


def test_a_source_that_ends_before_the_reader_is_an_error(path):
    with pytest.raises(ArgumentError, match="ended after 2 of the reader's 3 steps"):
        list(beside_a_reader(path, counter(4), batch=False))


def beside_shards(path, batch_size, num_shards, last_batch="partial"):
    def graph():
        reader = fn.readers.file(files=[path] * 9, random_shuffle=True, num_shards=num_shards)
        return reader[1], fn.external_source(counter(99), batch=False)

    return Loader(build(graph, batch_size=batch_size), ["read", "labels"], last_batch=last_batch)


@pytest.mark.parametrize("has_loop_ended", [False, True])
@pytest.mark.parametrize(("batch_size", "num_shards"), [(3, 1), (2, 3), (3, 3)])
def test_between_epochs_a_source_resumes_on_any_set_up(
    path, batch_size, num_shards, has_loop_ended
):
    first, second = beside_shards(path, 2, 1), beside_shards(path, batch_size, num_shards)
    list(itertools.islice(first, None if has_loop_ended else 5))
    second.load_state_dict(first.state_dict())
    found = [label for batch in labels(second) for label in batch]
    assert found == list(range(100, 100 + 9 // num_shards))


@pytest.mark.parametrize(
    ("batch_size", "num_shards", "message"),
    [(3, 1, "'batch_size' of 2"), (2, 3, "'num_shards' was 1, but is now 3, and Python sources")],
)
def test_within_an_epoch_a_source_needs_the_same_set_up(path, batch_size, num_shards, message):
    first, second = beside_shards(path, 2, 1), beside_shards(path, batch_size, num_shards)
    next(iter(first))
    with pytest.raises(ArgumentError, match=message):
        second.load_state_dict(first.state_dict())
    assert described(second) == described(beside_shards(path, batch_size, num_shards))


def test_a_source_keeps_its_place_through_a_loader_that_would_drop_the_rest(path):
    first, dropping, last = (beside_shards(path, 2, 1, x) for x in ("partial", "drop", "partial"))
    list(itertools.islice(first, 4))
    dropping.load_state_dict(first.state_dict())
    last.load_state_dict(dropping.state_dict())
    assert labels(last) == [[8]]


@pytest.mark.parametrize("kind", ["reader", "source", "both"])
@pytest.mark.parametrize("broken", [[0], [2], [2, 4], [6]])
def test_a_state_saved_after_errors_resumes_at_the_first_batch_that_failed(kind, broken):
    def make(broken):
        def check(number):
            if number in broken:
                raise OSError("the disk is away")
            return number

        def graph():
            source = fn.external_source(counter(7), batch=False)
            reader = fn.readers.dataset(range(7))
            checked = fn.python_function(source if kind == "source" else reader, function=check)
            return checked, reader if kind == "reader" else source, fn.random.uniform(range=[0, 1])

        return Loader(build(graph, py_num_workers=0), ["checked", "labels", "noise"])

    def resumed(loader):
        other = make([])
        other.load_state_dict(loader.state_dict())
        return other

    whole, step = described(make([])), broken[0] // 2
    loader = make(broken)
    batches = iter(loader)
    assert labels(itertools.islice(batches, step)) == [[0, 1], [2, 3], [4, 5]][:step]
    for _ in broken:
        with pytest.raises(OSError, match="away"):
            next(batches)
        assert described(resumed(loader)) == whole[step:]
    for later in range(step + len(broken), 3):
        next(batches)
        assert described(resumed(loader)) == whole[later + 1 :]
    list(batches)
    assert resumed(loader).epoch == 1
