"""`batch_permutation` and `permute_batch`."""

import collections
import itertools
from pathlib import Path

import numpy as np
import pytest
from support import build, take, values, write_photos

import stoker
from stoker import ArgumentError, eager, fn


def permutations(size, batches, seed=1, num_threads=2, **arguments):
    options = {"batch_size": size, "seed": seed, "num_threads": num_threads}
    return take(build(lambda: fn.batch_permutation(**arguments), **options), batches)


@pytest.mark.parametrize("allow_repetitions", [False, True])
@pytest.mark.parametrize("no_fixed_points", [False, True])
def test_every_allowed_order_is_equally_likely(allow_repetitions, no_fixed_points):
    size = 3 if allow_repetitions else 4
    allowed = {
        order
        for order in itertools.product(range(size), repeat=size)
        if (allow_repetitions or len(set(order)) == size)
        and not (no_fixed_points and any(index == at for at, index in enumerate(order)))
    }
    options = {"allow_repetitions": allow_repetitions, "no_fixed_points": no_fixed_points}
    counts = collections.Counter(map(tuple, permutations(size, 100 * len(allowed), **options)))
    assert set(counts) == allowed
    assert 60 < min(counts.values()) <= max(counts.values()) < 140


@pytest.mark.parametrize("allow_repetitions", [False, True])
def test_a_sample_that_is_alone_stays(allow_repetitions):
    assert permutations(1, 1, no_fixed_points=True, allow_repetitions=allow_repetitions) == [[0]]


def test_the_order_depends_on_the_seed_alone():
    assert permutations(16, 3) == permutations(16, 3, num_threads=1) != permutations(16, 3, seed=2)


@pytest.mark.parametrize("decodes_late", [False, True])
def test_it_fits_short_batches_and_those_with_skipped_samples(tmp_path, decodes_late):
    paths = write_photos(tmp_path, 13)
    for path in paths[1:12:3]:
        path.write_bytes(b"not an image")

    def graph():
        order = fn.batch_permutation(no_fixed_points=True)
        files, numbers = fn.readers.file(files=list(map(str, paths)))
        moved = fn.permute_batch(numbers, indices=order)
        if decodes_late:
            files = fn.python_function(files, function=np.copy)
        return order, numbers, moved, fn.decoders.image(files)[0, 0]

    pipe, sizes = build(graph, batch_size=5, on_error="skip"), []
    with stoker.Loader(pipe, ["order", "numbers", "moved", "pixels"]) as loader:
        for batch in loader:
            sizes.append(batch.size)
            assert sorted(batch.order) == list(range(batch.size))
            assert batch.moved.tolist() == batch.numbers[batch.order].tolist()
    assert sizes == [3, 4, 2]


def test_a_checkpoint_resumes_the_same_orders(tmp_path):
    write_photos(tmp_path, 12)

    def loader():
        def graph():
            return fn.batch_permutation(), fn.readers.file(file_root=tmp_path)[1]

        return stoker.Loader(build(graph, batch_size=6), ["order", "labels"])

    with loader() as first, loader() as second:
        batches = iter(first)
        next(batches)
        second.load_state_dict(first.state_dict())
        assert next(iter(second)).order.tolist() == next(batches).order.tolist()


@pytest.mark.parametrize("is_node", [False, True])
def test_permute_batch_takes_ragged_samples_in_any_order(is_node):
    samples, indices = [np.arange(n) for n in (3, 0, 5, 1)], [2, 1, 2, 0]

    def graph():
        chosen = fn.external_source(lambda: np.array(indices)) if is_node else indices
        return fn.permute_batch(fn.external_source(lambda: samples, layout="t"), indices=chosen)

    (result,) = build(graph, batch_size=4).run()
    assert (result.layout(), values(result)) == ("t", [samples[i].tolist() for i in indices])
    moved = eager.permute_batch(samples, indices=indices)
    assert values(moved) == values(result)


def test_a_sample_keeps_its_source(tmp_path):
    paths = write_photos(tmp_path, 2)
    pipe = build(lambda: fn.permute_batch(fn.readers.file(file_root=tmp_path)[0], indices=[1, 0]))
    assert [Path(sample.source_info()) for sample in pipe.run()[0]] == paths[::-1]


@pytest.mark.parametrize(
    ("indices", "message"),
    [
        (lambda: [0, 2], "from 0 to 1"),
        (lambda: [-1, 0], "from 0 to 1"),
        (lambda: [0, 1, 0], "3 entries, but the batch has 2"),
        (lambda: fn.zeros(shape=[2]), "one number for each sample"),
    ],
)
def test_bad_indices(indices, message):
    with pytest.raises(ArgumentError, match=message):
        build(lambda: fn.permute_batch(fn.zeros(), indices=indices())).run()
