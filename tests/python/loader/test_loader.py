import gc
import pickle
import sys
import weakref

import jax
import numpy as np
import pytest
import torch
from loader_support import NAMES, labels, numbered, numbered_loader
from support import build

import stoker
from stoker import ArgumentError, Loader, fn, types
from stoker.plugin.pytorch import DALIGenericIterator

SHUFFLED = {"random_shuffle": True}
TYPES = {"numpy": np.ndarray, "torch": torch.Tensor, "pytorch": torch.Tensor, "jax": jax.Array}


def loader_of(path, make_output, name="x", framework="numpy", size=4, **options):
    """`make_output` turns the node of the labels 0, 1, 2 and so on into the only output."""

    def graph():
        return make_output(fn.readers.file(files=[path] * size)[1])

    return Loader(build(graph, **options), [name], framework)


@pytest.mark.parametrize(
    ("last_batch", "last", "valid"),
    [("partial", [[4]], [True]), ("pad", [[4, 4]], [True, False]), ("drop", [], [True, True])],
)
def test_every_iteration_is_one_epoch(path, last_batch, last, valid):
    loader = numbered_loader(path, 5, last_batch=last_batch)
    for epoch in range(3):
        assert (loader.epoch, len(loader)) == (epoch, 2 + len(last))
        batches = list(loader)
        assert labels(batches) == [b.indices.tolist() for b in batches] == [[0, 1], [2, 3], *last]
        assert (batches[-1].valid.tolist(), batches[-1].size) == (valid, len(valid))


def test_dropping_everything_is_pointed_out(path):
    loader = numbered_loader(path, 1, last_batch="drop")
    with pytest.warns(stoker.StokerWarning, match="no step.*'batch_size'"):
        assert (len(loader), list(loader)) == (0, [])


@pytest.mark.parametrize("framework", TYPES)
def test_fields_have_the_frameworks_type(path, framework):
    batch = next(iter(numbered_loader(path, 5, framework=framework)))
    on_host = np.ndarray if framework == "jax" else TYPES[framework]
    assert all(isinstance(field, TYPES[framework]) for field in batch)
    assert isinstance(batch.indices, on_host) and isinstance(batch.valid, on_host)
    dtypes = [np.asarray(x).dtype for x in (*batch, batch.indices, batch.valid)]
    assert dtypes == ["int32", "float32", "int64", "bool"]


@pytest.mark.parametrize("framework", ["numpy", "torch", "jax"])
def test_nothing_is_copied(path, framework):
    memory = stoker.tensors.TensorCPU.empty([2, 1024], types.FLOAT)

    def graph():
        return fn.external_source(lambda: memory, no_copy=True), fn.readers.file(files=[path] * 2)[
            1
        ]

    batch = next(iter(Loader(build(graph), ["x", "y"], framework)))
    assert np.asarray(batch.x).ctypes.data == memory.data_ptr()


def test_batches_stay_as_they_were_and_may_be_changed(path):
    with numbered_loader(path, 40, framework="torch") as loader:
        batches = list(loader)
        batches[0].labels += 100
        assert labels(loader)[0] == [0, 1]
    assert labels(batches) == [[100, 101], *([i, i + 1] for i in range(2, 40, 2))]


@pytest.mark.parametrize("framework", ["numpy", "torch"])
@pytest.mark.parametrize("name", ["x", "_x"])
def test_changing_a_batch_leaves_read_only_data_alone(path, framework, name):
    frozen = np.zeros((1, 3))
    frozen.flags.writeable = False
    for make_output in (
        lambda: types.Constant(np.zeros(3)),
        lambda: fn.external_source(lambda: frozen, no_copy=True),
    ):

        def graph(make_output=make_output):
            return make_output(), fn.readers.file(files=[path] * 8)[1]

        for batch in Loader(build(graph, batch_size=1), [name, "y"], framework):
            assert batch[name].tolist() == [[0, 0, 0]]
            batch[name] += 1


def test_bfloat16(path):
    def first(framework):
        loader = loader_of(path, lambda x: fn.cast(x, dtype=types.BFLOAT16), framework=framework)
        return next(iter(loader)).x

    assert (first("torch").dtype, first("torch").ravel().tolist()) == (torch.bfloat16, [0, 1])
    assert (first("jax").dtype, first("jax").ravel().tolist()) == (jax.numpy.bfloat16, [0, 1])
    assert first("numpy").dtype == types.BFLOAT16


@pytest.mark.parametrize(
    ("dtype", "fits", "too_wide"),
    [("int64", -(2**31), 2**31), ("uint64", 2**32 - 1, 2**32), ("float64", np.nan, 0.1)],
)
def test_jax_never_loses_values(dtype, fits, too_wide):
    def first(value):
        pipe = build(lambda: fn.external_source([np.array([1, value], dtype)]))
        return next(iter(Loader(pipe, ["ids"], "jax"))).ids

    np.testing.assert_array_equal(first(fits), [1, fits])
    with pytest.raises(ArgumentError, match=f"'ids'.*{too_wide}.*jax_enable_x64"):
        first(too_wide)
    with jax.enable_x64(True):
        assert (first(too_wide).dtype, first(too_wide).tolist()) == (dtype, [1, too_wide])


@pytest.mark.parametrize("framework", ["numpy", "torch", "jax"])
def test_ragged_samples_need_an_underscore(path, framework):
    def loader(name):
        return loader_of(path, lambda x: types.Constant(np.arange(5))[: x[0]], name, framework)

    with pytest.raises(ArgumentError, match=r"'x'.*\[0\] and \[1\].*fn.pad.*'_x'"):
        list(loader("x"))
    rows = [row for batch in loader("_x") for row in batch._x]
    assert [row.tolist() for row in rows] == [[], [0], [0, 1], [0, 1, 2]]
    assert isinstance(rows[0], torch.Tensor if framework == "torch" else np.ndarray)


@pytest.mark.parametrize("has_reader", [True, False])
def test_objects_need_an_underscore(has_reader):
    pickles = [np.frombuffer(pickle.dumps(letter), np.uint8) for letter in "abc"]

    def graph():
        if has_reader:
            return fn.readers.dataset(list("abc"), num_outputs=1)
        return fn.external_source(pickles, batch=False, layout="@")

    def loader(name):
        return Loader(build(graph), [name])

    with pytest.raises(ArgumentError, match=r"'x'.*Python objects.*'_x'"):
        list(loader("x"))
    assert [batch._x for batch in loader("_x")] == [["a", "b"], ["c"]]


def test_leaving_a_loop_gives_up_its_epoch(path):
    whole = numbered_loader(path, 9, SHUFFLED)
    epochs = [labels(whole) for _ in range(3)]
    assert epochs[0] != epochs[1]
    loader = numbered_loader(path, 9, SHUFFLED)
    iter(loader)  # Takes no step, so it gives up nothing.
    assert labels([next(iter(loader))]) == epochs[0][:1]
    assert [labels(loader), labels(loader)] == epochs[1:]


def test_set_epoch(path):
    whole = numbered_loader(path, 9, SHUFFLED)
    epochs = [labels(whole) for _ in range(4)]
    loader = numbered_loader(path, 9, SHUFFLED)
    for epoch in (2, 2, 0):
        loader.sampler.set_epoch(epoch)
        assert (loader.epoch, labels(loader)) == (epoch, epochs[epoch])
    batches = iter(loader)
    loader.set_epoch(np.int64(3))
    assert labels(batches) == epochs[3]
    for wrong in (-1, 2**70, 1.5, "1"):
        with pytest.raises(ArgumentError, match="'epoch'"):
            loader.set_epoch(wrong)


@pytest.mark.parametrize(
    "move", [iter, lambda x: x.set_epoch(0), lambda x: x.load_state_dict(x.state_dict())]
)
def test_a_stale_iterator_takes_nothing(path, move):
    loader = numbered_loader(path, 6)
    stale = iter(loader)
    next(stale)
    move(loader)
    before = loader.state_dict()
    with pytest.raises(ArgumentError, match="out of date"):
        next(stale)
    assert loader.state_dict() == before


def test_a_finished_iterator_stays_finished(path):
    loader = numbered_loader(path, 3)
    finished = iter(loader)
    assert len(list(finished)) == 2
    current = iter(loader)
    assert next(finished, None) is None
    assert labels(current) == [[0, 1], [2]]


def test_the_pipeline_belongs_to_its_loader(path):
    pipe = numbered(path, 4)
    loader = Loader(pipe, NAMES)
    for misuse in (pipe.run, lambda: Loader(pipe, NAMES), lambda: DALIGenericIterator(pipe, NAMES)):
        with pytest.raises(ArgumentError, match=r"Loader .*uses this pipeline"):
            misuse()
    assert labels(loader) == [[0, 1], [2, 3]]
    with pytest.raises(ArgumentError, match="state_dict"):
        pickle.dumps(loader)


def test_closing(path):
    with numbered_loader(path, 6) as loader:
        batches = iter(loader)
        next(batches)
        state = loader.state_dict()
    loader.close()
    assert (loader.state_dict(), loader.stats.samples, loader.bad_samples) == (state, 2, [])
    assert (loader.epoch, len(loader)) == (0, 3)
    for use in (batches.__next__, loader.__iter__, lambda: loader.load_state_dict(state)):
        with pytest.raises(ArgumentError, match="closed"):
            use()


def test_dropping_a_loader_stops_its_pipeline_at_once(path):
    gc.disable()
    try:
        for pipe in (
            lambda: numbered(path, 6),
            lambda: build(lambda: [fn.external_source([[1]])] * 2),
        ):
            loader = Loader(pipe(), NAMES)
            next(iter(loader))
            loader.sampler.set_epoch(1)
            reference = weakref.ref(loader._pipe)
            del loader
            assert reference() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pipe": numbered}, "must be a Pipeline"),
        ({"pipe": build(lambda: [fn.random.coin_flip()] * 2)}, "reader"),
        ({"names": "xy"}, "'names' must be a list"),
        ({"names": ["x"]}, "2 outputs, but 'names' has 1"),
        ({"names": ["x", "x"]}, "two fields"),
        ({"names": ["x", "size"]}, "'size'"),
        ({"framework": "tensorflow"}, "'framework'"),
        ({"last_batch": "fill"}, "'last_batch'"),
    ],
)
def test_bad_arguments(path, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        Loader(**{"pipe": numbered(path, 4), "names": NAMES} | arguments)


def test_a_missing_framework_is_named(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(ArgumentError, match=r"jax.*install it"):
        numbered_loader(path, 4, framework="jax")


def test_declared_outputs_are_checked(path):
    assert len(list(numbered_loader(path, 4, output_dtype=[types.INT32, types.FLOAT]))) == 2
    with pytest.raises(ArgumentError, match="output 1 has"):
        list(numbered_loader(path, 4, output_dtype=types.INT32))


def test_an_unsharded_reader_warns_once_under_torch_distributed(path, monkeypatch):
    early = numbered_loader(path, 4)
    monkeypatch.setattr(torch.distributed, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.distributed, "get_world_size", lambda: 2)
    list(numbered_loader(path, 4, {"num_shards": 2}))
    for notice in (early.__iter__, lambda: Loader(numbered(path, 4), NAMES)):
        with pytest.warns(stoker.StokerWarning, match="2 processes.*num_shards") as record:
            notice()
        assert record[0].filename == __file__
    list(early)


@pytest.mark.parametrize("has_reader", [True, False])
def test_stats(path, has_reader):
    lengths = [1, 6, 2, 3, 9]

    def graph():
        if has_reader:
            index = fn.readers.file(files=[path] * 5)[1][0]
            rows = types.Constant(np.arange(9))[: types.Constant(np.array(lengths))[index]]
        else:
            rows = fn.external_source([np.arange(n) for n in lengths], batch=False)
        return fn.pad_sequence(rows, max_length=4)[0]

    loader = Loader(build(graph), ["tokens"], last_batch="pad")
    assert (loader.stats.samples, loader.stats.padding_rate) == (0, 0)
    assert [batch.tokens.shape for batch in loader] == [(2, 4), (2, 3), (2, 4)]
    stats = loader.stats
    assert (stats.batches, stats.samples, stats.tokens, stats.padding_tokens) == (3, 5, 14, 4)
    assert (stats.truncated_sequences, stats.truncated_tokens, stats.bad_samples) == (2, 7, 0)
    assert (stats.tokens_per_batch, stats.truncation_rate) == (14 / 3, 2 / 5)
    assert stats.padding_rate == 4 / 18
    assert stats.samples_per_second == 5 / stats.seconds
    assert stats.tokens_per_second == 14 / stats.seconds
    assert 0 <= stats.waiting_seconds <= stats.seconds
    assert "40.0% truncated, 22.2% padding" in str(stats)
    loader.reset_stats()
    assert (loader.stats.batches, loader.stats.tokens) == (0, 0)
