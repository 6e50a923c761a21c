"""Runs readers through a loader, on any number of ranks."""

import json

import numpy as np

import stoker
from stoker import fn


def write_numbered_files(folder, count):
    """File `i` holds `i` as four digits."""
    paths = [folder / f"{index}.txt" for index in range(count)]
    for index, path in enumerate(paths):
        path.write_text(f"{index:04}")
    return list(map(str, paths))


def make_loader(read, batch_size=4, seed=1, last_batch="partial", **arguments):
    """`read(**arguments)` makes a reader with contents and labels. Each sample also gets a draw."""

    @stoker.pipeline_def(batch_size=batch_size, seed=seed, num_threads=1)
    def pipeline():
        contents, labels = read(**arguments)
        return contents, labels, fn.random.uniform()

    return stoker.Loader(pipeline(), ["contents", "labels", "draws"], last_batch=last_batch)


def valid_indices(batch):
    return batch.indices[batch.valid].tolist()


def read_batches(read, epochs=1, **arguments):
    """The indices of each batch of each epoch."""
    with make_loader(read, **arguments) as loader:
        return [[valid_indices(batch) for batch in loader] for _ in range(epochs)]


def read_epochs(read, epochs=1, **arguments):
    return [np.concatenate(e).tolist() for e in read_batches(read, epochs, **arguments)]


def run_ranks(read, world_size, state=None, steps=None, **arguments):
    """Runs each rank to the end of the epoch, or for `steps`, and checks that they keep in step.

    Returns (index, draw) for every valid sample, sorted, and the ranks' common state.
    """
    samples, counts, states = [], set(), set()
    for rank in range(world_size):
        with make_loader(read, shard_id=rank, num_shards=world_size, **arguments) as loader:
            if state is not None:
                loader.load_state_dict(state)
            planned, count = len(loader), 0
            for batch in loader:
                draws = batch.draws[batch.valid].tolist()
                samples += zip(valid_indices(batch), draws, strict=True)
                count += 1
                if count == steps:
                    break
            assert count == planned or steps or state
            counts.add(count)
            states.add(json.dumps(loader.state_dict(), sort_keys=True))
    assert len(counts) == len(states) == 1
    return sorted(samples), json.loads(states.pop())


def check_shards_and_resumes(read, rng, keeps_batch_size=False, **arguments):
    """Two epochs on one rank equal those of several, stopped at random and resumed on others."""
    arguments |= {"shuffle_seed": 5, "batch_size": int(rng.integers(1, 7))}
    first, state = run_ranks(read, 1, **arguments)
    second, _ = run_ranks(read, 1, state, **arguments)

    before, after = map(int, rng.integers(1, 6, 2))
    sharded, state = run_ranks(read, before, **arguments)
    assert sharded == first
    head, state = run_ranks(read, before, state, steps=int(rng.integers(1, 5)), **arguments)
    if len(head) < len(second):
        if not keeps_batch_size:
            arguments["batch_size"] = int(rng.integers(1, 7))
        head += run_ranks(read, after, state, **arguments)[0]
    assert sorted(head) == second


def assert_frequencies(drawn, weights):
    """Each count is within five standard deviations of the binomial mean."""
    chances = np.divide(weights, np.sum(weights))
    counts = np.bincount(drawn, minlength=len(chances))
    expected = chances * len(drawn)
    assert np.all(np.abs(counts - expected) <= 5 * np.sqrt(expected * (1 - chances))), counts
