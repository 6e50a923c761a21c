"""A loader with a pool gives what one without gives."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import ray
from loader_support import NAMES, labels, numbered, spoil
from pool_datasets import Texts, Watched, raise_key_error
from pool_support import assert_as_local, parent_of, processes_of, steps, watched_loader
from support import build, write_photos

import stoker
from stoker import fn, jpeg_index, types

ROOT = Path(__file__).parents[3]
IMAGES = ["images", "labels", "_files"]


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    paths = write_photos(tmp_path_factory.mktemp("photos"), 23)
    spoil(paths, [3, 4, 17])
    return paths


def augmenting(paths, reading=None, **options):
    def graph():
        jpegs, label = fn.readers.file(files=paths, **{"random_shuffle": True} | (reading or {}))
        images = fn.resize(fn.decoders.image_random_crop(jpegs), size=[16, 16])
        if fn.random.coin_flip(dtype=types.BOOL):
            images = fn.flip(images)
        images = fn.normalize(images, batch=True)
        return images, label, jpegs.source_info()

    return build(graph, **{"batch_size": 4, "enable_conditionals": True} | options)


def test_only_loopback_can_be_reached_and_the_actors_are_on_two_nodes(pool, tmp_path):
    assert Path("/proc/net/route").read_text().splitlines()[1:] == []
    assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"
    assert sum(node["Alive"] for node in ray.nodes()) == 2
    assert len({parent_of(process) for process in processes_of(pool, tmp_path)}) == 2


@pytest.mark.parametrize(
    ("on_error", "last_batch"),
    list(itertools.product(["raise", "skip", "substitute"], ["partial", "drop", "pad"])),
)
def test_photos(pool, photos, on_error, last_batch):
    taken, loader = assert_as_local(
        pool, lambda: augmenting(photos, on_error=on_error), IMAGES, last_batch=last_batch
    )
    assert len(taken) == (10 if last_batch == "drop" else 12)
    assert bool(loader.bad_samples) == (on_error != "raise")


def test_a_batch_with_no_good_sample_and_too_many_bad_ones(pool, photos):
    options = {"batch_size": 1, "on_error": "skip", "max_bad_samples": 2}
    taken, _ = assert_as_local(pool, lambda: augmenting(photos, **options), IMAGES)
    assert sum("max_bad_samples" in step for step, _ in taken) == 2


def test_epochs_that_are_set_and_abandoned(pool):
    def use(loader):
        taken = steps(loader, 2) + steps(loader, 1)
        loader.set_epoch(7)
        taken += steps(loader)
        loader.set_epoch(0)
        return [*taken, *steps(loader, 3), len(loader), loader.epoch]

    assert_as_local(pool, lambda: numbered(__file__, 21, {"random_shuffle": True}), NAMES, use)


@pytest.mark.parametrize(
    "reading",
    [
        {"shard_id": 2, "num_shards": 3},
        {"random_shuffle": True, "shard_id": 1, "num_shards": 4},
        {"sample_weights": np.arange(13.0), "samples_per_epoch": 9},
        {"split": [0.2, 0.9], "random_shuffle": True},
        {"sample_lengths": np.arange(1, 14), "max_tokens": 20, "random_shuffle": True},
    ],
    ids=lambda reading: "-".join(reading),
)
def test_shards_and_samplers(pool, reading):
    assert_as_local(pool, lambda: numbered(__file__, 13, reading, batch_size=3), NAMES)


@pytest.mark.parametrize("saved_with_pool", [False, True])
def test_each_resumes_the_others_checkpoint(pool, saved_with_pool):
    def loader(where, shards=1, **options):
        reading = {"random_shuffle": True, "num_shards": shards}
        return stoker.Loader(numbered(__file__, 30, reading, **options), NAMES, pool=where)

    with loader(pool if saved_with_pool else None, shards=2, seed=None) as first:
        steps(first, 3)
        state = first.state_dict()
    # The seed and the order of two shards come from the state, and must reach the actors.
    resumed = []
    for where in (None, pool):
        with loader(where, seed=None, batch_size=5) as second:
            steps(second, 1)
            second.load_state_dict(state)
            resumed.append(steps(second) + steps(second))
    assert len(resumed[0]) == 4 + 6
    assert resumed[0] == resumed[1]


@pytest.mark.parametrize("on_error", ["raise", "skip", "substitute"])
def test_datasets_and_python_functions(pool, on_error):
    def graph():
        tokens, noise, note = fn.readers.dataset(Texts(), 3, random_shuffle=True)
        noise = fn.python_function(noise, function=lambda x: x + np.random.rand())
        return fn.pad_sequence(tokens, max_length=6)[0], tokens, noise, note

    _, loader = assert_as_local(
        pool,
        lambda: build(graph, batch_size=5, on_error=on_error),
        ["padded", "_tokens", "noise", "_note"],
    )
    assert loader.stats.truncated_tokens > 0


def test_parquet_mixed_with_a_dataset(pool, tmp_path):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    pq.write_table(pa.table({"number": range(100, 110)}), tmp_path / "table.parquet")

    def graph():
        rows = fn.readers.parquet(tmp_path, "number")
        return fn.readers.mix(rows, fn.readers.dataset(range(7)), random_shuffle=True)

    assert_as_local(pool, lambda: build(graph, batch_size=4), ["number"])


def test_constants_empty_samples_and_bfloat16(pool):
    def graph():
        label = fn.readers.file(files=[__file__] * 5)[1]
        half = fn.cast(label, dtype=types.BFLOAT16)
        return np.arange(6).reshape(2, 3), label[0:0], half, label, label

    def use(loader):
        batches = list(loader)
        halves = [np.asarray(vars(batch).pop("c").astype(types.FLOAT)) for batch in batches]
        fields = [value for batch in batches for value in batch]
        return [(x.shape, x.tolist(), x.flags.writeable) for x in fields + halves]

    assert_as_local(pool, lambda: build(graph), list("abcde"), use)


@pytest.mark.parametrize("parallel", [False, True])
def test_a_source_with_its_own_position_stays_in_the_trainer(pool, photos, parallel):
    def files():
        for number, path in enumerate(photos):
            yield np.fromfile(path, np.uint8), np.array(number)

    def graph():
        jpegs, number = fn.external_source(files, 2, batch=False, cycle="raise", parallel=parallel)
        return fn.resize(fn.decoders.image_random_crop(jpegs), size=[8, 8]), number

    options = {"batch_size": 4, "on_error": "skip", "py_num_workers": 0}
    _, loader = assert_as_local(pool, lambda: build(graph, **options), ["images", "number"])
    assert [sample.index for sample in loader.bad_samples] == [3, 4, 17] * 2


def test_a_source_beside_a_reader(pool):
    def graph():
        label = fn.readers.file(files=[__file__] * 7, random_shuffle=True)[1]
        weight = fn.external_source(lambda info: np.int32([info.idx_in_epoch]), batch=False)
        return label * weight, weight

    assert_as_local(pool, lambda: build(graph, batch_size=3), ["product", "weight"])


def test_a_pipeline_that_has_run_goes_on(pool):
    def started():
        pipe = numbered(__file__, 9, {"random_shuffle": True})
        pipe.run()
        return pipe

    assert_as_local(pool, started, NAMES)


def test_an_exception_keeps_its_type_and_fails_only_its_batch(pool, tmp_path):
    with watched_loader(pool, Watched(tmp_path, 12, at=5, event=raise_key_error)) as loader:
        batches = iter(loader)
        assert next(batches).indices.tolist() == [0, 1, 2, 3]
        with pytest.raises(KeyError, match="no such field") as caught:
            next(batches)
        assert "raise_key_error" in str(caught.value.__cause__)
        assert next(batches).indices.tolist() == [8, 9, 10, 11]


def test_trainers_share_a_pool(pool):
    def train(rank, pool):
        reading = {"random_shuffle": True, "shard_id": rank, "num_shards": 2}
        with stoker.Loader(numbered(__file__, 21, reading), NAMES, pool=pool) as loader:
            return labels(loader) + labels(loader)

    def train_and_close(rank, pool):
        with pool:
            return train(rank, pool)

    trainer = ray.remote(num_cpus=1, max_calls=1)(train_and_close)
    other = trainer.remote(1, pool)
    assert train(0, pool) == train(0, None)
    assert ray.get(other) == train(1, None)
    assert train(0, pool) == train(0, None)  # Closing a copy ends no actor.


def test_actors_share_the_trainers_index_directory(pool, tmp_path):
    paths = write_photos(tmp_path / "photos", 16, seed=9)
    jpeg_index.configure(directory=tmp_path / "index")
    try:
        assert jpeg_index.build(paths, progress=False).indexed == 16
        with stoker.Loader(augmenting(paths), IMAGES, pool=pool) as loader:
            steps(loader)
        assert (loader.stats.jpeg_index_hits, loader.stats.jpeg_index_misses) == (16, 0)
    finally:
        jpeg_index.configure(directory=None)


def test_actors_load_the_trainers_plugins(pool, photos):
    if not (library := ROOT / "build/release/tests/plugins/libstoker_example.so").exists():
        pytest.skip("the example plugin has not been built")
    stoker.plugin_manager.load_library(library)

    def graph():
        return fn.example.solarize(fn.decoders.image(fn.readers.file(files=photos[:3])[0]))

    assert_as_local(pool, lambda: build(graph), ["_images"])


def test_gpu_stages_stay_in_the_trainer(pool, photos, tmp_path):
    """The actors have no GPU, and the trainer has the stand-in."""
    if not (ROOT / "build/release/tests/emulator/libcudart.so.13").exists():
        pytest.skip("the stand-in for CUDA has not been built")
    program = [sys.executable, Path(__file__).with_name("gpu_trainer.py"), tmp_path, *photos]
    subprocess.run([ROOT / "scripts/with-gpu-emulator", *program], check=True, timeout=110)
