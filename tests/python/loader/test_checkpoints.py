import copy
import io
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from loader_support import NAMES, labels, numbered, numbered_loader, samples
from support import build, take

from stoker import ArgumentError, Loader, Pipeline, fn
from stoker.plugin.pytorch import DALIGenericIterator, LastBatchPolicy

SHUFFLED = {"random_shuffle": True}
FIXTURE = Path(__file__).with_name("checkpoint_version_1.json")


def after(loader, steps):
    batches = iter(loader)
    for _ in range(steps):
        next(batches)
    return loader.state_dict(), batches


def lettered(folder):
    """The loader of the stored checkpoint. Its dataset may be anywhere."""
    for label, names in enumerate(["abcde", "fghijk"]):
        (folder / str(label)).mkdir()
        for name in names:
            (folder / str(label) / f"{name}.jpg").write_text(name)

    def graph():
        letters, _ = fn.readers.file(file_root=folder, random_shuffle=True)
        return letters, fn.random.uniform(range=[0, 1000], dtype=np.int32)

    return Loader(build(graph, seed=None), ["letters", "numbers"])


def test_a_stored_version_1_checkpoint_still_gives_the_same_samples(tmp_path):
    stored = json.loads(FIXTURE.read_text())
    loader = lettered(tmp_path)
    loader.load_state_dict(stored["state"])
    batches = [*loader, *loader]
    assert b"".join(batch.letters.tobytes() for batch in batches).decode() == stored["letters"]
    assert [n for batch in batches for n in batch.numbers.ravel().tolist()] == stored["numbers"]


def test_a_state_is_small_plain_data(path):
    state, rest = after(numbered_loader(path, 1000, SHUFFLED, seed=-(2**63)), 3)
    assert (state["version"], json.loads(json.dumps(state))) == (1, state)
    assert len(json.dumps(state)) < 500
    file = io.BytesIO()
    torch.save(state, file)
    loaded = torch.load(io.BytesIO(file.getvalue()), weights_only=True)
    resumed = numbered_loader(path, 1000, SHUFFLED, seed=-(2**63))
    resumed.load_state_dict(loaded)
    assert resumed.state_dict() == loaded == state
    assert (len(resumed), samples(next(iter(resumed)))) == (500, samples(next(rest)))


def test_a_loader_can_go_back_to_its_own_state(path):
    loader = numbered_loader(path, 9, SHUFFLED)
    state, rest = after(loader, 2)
    expected = [samples(batch) for batch in [*rest, *loader]]
    loader.load_state_dict(state)
    assert [samples(batch) for batch in [*loader, *loader]] == expected


@pytest.mark.parametrize(("steps", "left"), [(1, [[2, 3], [4]]), (3, [])])
def test_naming_the_saved_epoch_goes_on_from_the_state(path, steps, left):
    state, _ = after(numbered_loader(path, 5), steps)
    loader = numbered_loader(path, 5)
    loader.load_state_dict(state)
    assert loader.epoch == (0 if left else 1)
    for epoch, expected in enumerate([left, [[0, 1], [2, 3], [4]]]):
        loader.set_epoch(epoch)
        assert labels(loader) == expected


def test_a_pipeline_without_a_seed_adopts_the_checkpoints(path):
    first, second = (numbered(path, 9, SHUFFLED, seed=None) for _ in range(2))
    state, rest = after(Loader(first, NAMES), 1)
    loader = Loader(second, NAMES)
    loader.load_state_dict(state)
    assert second.seed == first.seed == Pipeline.deserialize(second.serialize()).seed
    assert list(map(samples, loader)) == list(map(samples, rest))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"size": 10}, "had 9 samples, but now has 10"),
        ({"seed": 2}, "seed was 1, but is now 2"),
        ({"reading": {}}, "order of samples differs"),
        ({"reading": SHUFFLED | {"shuffle_seed": 3}}, "order of samples differs"),
        ({"reading": SHUFFLED | {"labels": [0] * 9}}, "other names or labels"),
    ],
)
def test_a_refusal_says_what_differs_and_changes_nothing(path, change, message):
    state, _ = after(numbered_loader(path, 9, SHUFFLED), 2)
    loader = numbered_loader(path, **{"size": 9, "reading": SHUFFLED} | change)
    before = loader.state_dict()
    with pytest.raises(ArgumentError, match=message):
        loader.load_state_dict(state)
    assert loader.state_dict() == before


def test_damaged_and_newer_states_are_refused(path):
    loader = numbered_loader(path, 9, SHUFFLED)
    state, rest = after(loader, 2)
    with pytest.raises(ArgumentError, match=r"version 2.*upgrade"):
        loader.load_state_dict(state | {"version": 2})
    wrong = [None, 3, [], {}, b"\xff", "{", {"x": object()}, state | {"python_sources": {}}]
    wrong += [{k: v for k, v in state.items() if k != key} for key in state]
    wrong += [state | {key: value} for key in state for value in (None, -1, 1.5, 2**70, [[]])]
    for key in state["readers"][0]:
        wrong.append(copy.deepcopy(state))
        wrong[-1]["readers"][0][key] = None
    for damaged in wrong:
        with pytest.raises(ArgumentError, match="checkpoint"):
            loader.load_state_dict(damaged)
    assert len(list(rest)) == 3


def test_a_pipeline_resumes_from_its_checkpoint(path, tmp_path):
    first = numbered(path, 5, SHUFFLED, seed=None, enable_checkpointing=True)
    take(first, 4)
    checkpoint = first.checkpoint(tmp_path / "saved")
    assert (tmp_path / "saved").read_bytes() == checkpoint
    resumed = [
        numbered(path, 5, SHUFFLED, seed=None, checkpoint=checkpoint, num_threads=1),
        Pipeline.deserialize(first.serialize(), checkpoint=checkpoint.decode()),
    ]
    for output in (0, 1):
        expected = take(first, 4, output)
        assert [take(pipe, 4, output) for pipe in resumed] == [expected] * 2
    with pytest.raises(ArgumentError, match="had 5 samples"):
        numbered(path, 6, SHUFFLED, checkpoint=checkpoint).build()
    with pytest.raises(ArgumentError, match="Loader"):
        numbered_loader(path, 5, SHUFFLED, seed=None, checkpoint=checkpoint)


def test_a_pipelines_checkpoint_covers_its_python_sources():
    def graph():
        return fn.external_source(lambda i: np.full(2, i, "f")) + fn.random.uniform(range=[0, 1])

    first = build(graph)
    take(first, 3)
    assert take(build(graph, checkpoint=first.checkpoint()), 3) == take(first, 3)


@pytest.mark.parametrize("policy", LastBatchPolicy)
@pytest.mark.parametrize("epochs_by", [{"reader_name": "data"}, {"size": 14}])
def test_an_iterator_resumes_with_the_steps_that_are_left(path, policy, epochs_by):
    def make(checkpoints=(None, None)):
        pipes = [
            numbered(path, 14, SHUFFLED | {"shard_id": rank, "num_shards": 2}, checkpoint=saved)
            for rank, saved in enumerate(checkpoints)
        ]
        return DALIGenericIterator(pipes, NAMES, last_batch_policy=policy, **epochs_by)

    def as_lists(step):
        return [part[name].tolist() for part in step for name in NAMES]

    whole, steps, saved = make(), [], []
    length = len(whole)
    for _ in range(4):
        for step in whole:
            steps.append(as_lists(step))
            saved.append(whole.checkpoints())
    for taken in range(1, 2 * length + 1):
        resumed, left = make(saved[taken - 1]), length - taken % length
        assert len(resumed) == length
        assert list(map(as_lists, resumed)) == steps[taken : taken + left]
        assert list(map(as_lists, resumed)) == steps[taken + left : taken + left + length]
