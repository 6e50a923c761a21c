import math

import numpy as np
import pytest
import torch
from support import build, take, write_photos

from stoker import ArgumentError, Pipeline, fn, ops, types
from stoker.plugin import pytorch
from stoker.plugin.pytorch import DALIGenericIterator, DALIRaggedIterator, LastBatchPolicy

DENSE, LIST, COO = "dense", "sparse_list", "sparse_coo"


class Fed(Pipeline):
    """Feeds 0 to 5 in batches of two, and starts over only when it is reset."""

    def __init__(self, depth):
        super().__init__(2, 1, 0, prefetch_queue_depth=depth)
        self.batches = iter(np.arange(6).reshape(3, 2))

    def define_graph(self):
        self.node = ops.ExternalSource()()
        return self.node

    def iter_setup(self):
        self.feed_input(self.node, next(self.batches))

    def reset(self):
        self.batches = iter(np.arange(6).reshape(3, 2))
        super().reset()


@pytest.mark.parametrize("depth", [1, 2, 4])
@pytest.mark.parametrize(
    ("size", "policy", "last"),
    [
        (-1, LastBatchPolicy.FILL, [[4, 5]]),
        (6, LastBatchPolicy.FILL, [[4, 5]]),
        (5, LastBatchPolicy.PARTIAL, [[4]]),
        (5, LastBatchPolicy.DROP, []),
    ],
)
def test_epochs_of_a_pipeline_with_iter_setup(depth, size, policy, last):
    iterator = DALIGenericIterator([Fed(depth)], ["x"], size, last_batch_policy=policy)
    for _ in range(3):
        assert [step[0]["x"].tolist() for step in iterator] == [[0, 1], [2, 3], *last]
        iterator.reset()


class Unpacking(DALIGenericIterator):
    def __next__(self):
        (batch,) = super().__next__()
        return [batch[key].squeeze(-1).long() for key in self.output_map]

    def __len__(self):
        if self._last_batch_policy == LastBatchPolicy.DROP:
            return self._size_no_pad // self._shards_num // self.batch_size
        return math.ceil(self._size / (self._num_gpus * self.batch_size))


@pytest.mark.parametrize("policy", LastBatchPolicy)
def test_a_subclass_that_overrides_next_and_len(tmp_path, policy):
    files = write_photos(tmp_path, 10)
    pipe = build(lambda: fn.readers.file(files=files, num_shards=2, name="Reader")[1])
    loader = Unpacking(pipe, ["y"], reader_name="Reader", last_batch_policy=policy, auto_reset=True)
    assert (loader.next()[0].tolist(), loader._counter) == ([0, 1], 2)
    assert [len(list(loader)) for _ in range(2)] == [len(loader) - 1, len(loader)]


class Counting(DALIGenericIterator):
    def __init__(self, size):
        super().__init__(build(fn.ones, batch_size=2), ["x"], size)
        self._step = self._steps = 0

    def __next__(self):
        self._step += 1
        return super().__next__()


def test_a_subclass_has_its_own_attributes_and_may_change_the_size():
    iterator = Counting(size=26 / 3)
    assert len(iterator) == len(list(iterator)) == 4
    iterator._size = 4
    assert len(iterator) == len(list(iterator)) == 2


def ragged(samples, tags, **options):
    pipe = build(lambda: [fn.external_source(lambda: samples) for _ in tags], batch_size=3)
    return DALIRaggedIterator(pipe, list("abc")[: len(tags)], output_types=tags, **options)


@pytest.mark.parametrize("kept", [3, 1])
@pytest.mark.parametrize("shapes", [[(2, 2), (0, 1), (1, 3)], [(2,), (1,), (3,)], [()] * 3])
def test_ragged_outputs_as_lists_and_sparse_tensors(shapes, kept):
    samples = [np.arange(math.prod(s), dtype="f4").reshape(s) + i for i, s in enumerate(shapes)]
    iterator = ragged(samples, [LIST, COO], size=kept, last_batch_policy=LastBatchPolicy.PARTIAL)
    ((batch,),) = iterator
    samples = samples[:kept]
    assert [tensor.tolist() for tensor in batch["a"]] == [sample.tolist() for sample in samples]
    dense = np.zeros((kept, *map(max, zip(*shapes[:kept], strict=True))))
    for number, sample in enumerate(samples):
        dense[(number, *map(slice, sample.shape))] = sample
    assert batch["b"].to_dense().tolist() == dense.tolist()
    assert len(batch["b"].coalesce().values()) == sum(sample.size for sample in samples)


def test_a_pipeline_with_no_samples_left_gives_empty_ragged_outputs():
    pipes = [build(lambda: [fn.ones(shape=[2])] * 3) for _ in range(2)]
    iterator = DALIRaggedIterator(
        pipes, list("abc"), 1, None, [DENSE, LIST, COO], last_batch_policy=LastBatchPolicy.PARTIAL
    )
    batch = next(iterator)[1]
    assert (batch["a"].shape, batch["b"], batch["c"].shape) == ((0, 2), [], (0, 0))


def test_ragged_mistakes_are_explained():
    samples = [np.ones(1), np.ones(2)]
    with pytest.raises(ArgumentError, match=r"output 'a'.*one shape"):
        next(ragged(samples, [DALIRaggedIterator.DENSE_TAG]))
    with pytest.raises(ArgumentError, match="'output_types' must have one of"):
        ragged(samples, ["sparse"])


def test_other_names_of_the_plugin():
    from stoker.plugin.pytorch.fn import torch_python_function

    assert torch_python_function is pytorch.fn.torch_python_function
    assert pytorch.to_torch_type[types.FLOAT] is torch.float32
    assert pytorch.to_torch_type[types.BOOL] is torch.bool
    negate = pytorch.TorchPythonFunction(torch.neg, 1)
    assert take(build(lambda: negate(fn.ones())), 1) == [[-1, -1]]
