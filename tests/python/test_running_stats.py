import pickle

import numpy as np
import pytest
import torch
from support import build

from stoker import ArgumentError, RunningStats, eager, fn, types
from stoker.tensors import TensorListCPU


def ragged(dtype, offset=0.0):
    rng = np.random.default_rng(0)
    shapes = [(*rng.integers(0, 40, 2), 3) for _ in range(12)]
    return [(offset + rng.uniform(0, [10, 100, 250], shape)).astype(dtype) for shape in shapes]


@pytest.mark.parametrize(
    ("dtype", "offset"), [("uint8", 0), ("float16", 0), ("float32", 1e6), ("float64", 1e9)]
)
def test_streamed_and_merged_statistics_equal_numpys(dtype, offset):
    images = ragged(dtype, offset)
    pixels = np.concatenate([image.reshape(-1, 3) for image in images]).astype("longdouble")
    first, second = RunningStats(), RunningStats()
    for image in images[:5]:
        first.update(torch.from_numpy(image))
    second.update(images[5:])
    merged = RunningStats().merge(first).merge(pickle.loads(pickle.dumps(second)))
    assert (merged.count, merged.dtype, merged.mean.dtype) == (len(pixels), types.FLOAT64, "d")
    np.testing.assert_allclose(merged.mean, pixels.mean(0).astype("d"), rtol=1e-12)
    np.testing.assert_allclose(merged.stddev(1), pixels.std(0, ddof=1).astype("d"), rtol=1e-8)
    assert first.count + second.count == merged.count


@pytest.mark.parametrize(("layout", "order"), [("HWC", (0, 1, 2)), ("CHW", (2, 0, 1))])
def test_the_result_feeds_normalize(layout, order):
    images = [image.transpose(order) for image in ragged("uint8")]
    stats = RunningStats().update(TensorListCPU(images, layout))

    def graph():
        source = fn.external_source([images], layout=layout)
        return fn.normalize(source, mean=stats.mean, stddev=stats.stddev())

    (batch,) = build(graph, batch_size=len(images)).run()
    after = RunningStats().update(batch)
    np.testing.assert_allclose(after.mean, 0, atol=1e-5)
    np.testing.assert_allclose(after.stddev(), 1, atol=1e-5)
    same = eager.normalize(images[0], mean=stats.mean, stddev=stats.stddev())
    np.testing.assert_array_equal(same, batch.at(0))


def test_infinity_and_nan_behave_as_in_numpy():
    stats = RunningStats().update(np.array([[np.inf, np.nan, 1]])).update(np.array([[1.0, 1, 3]]))
    np.testing.assert_array_equal(stats.mean, [np.inf, np.nan, 2])
    np.testing.assert_array_equal(stats.variance(), [np.nan, np.nan, 1])


def test_mistakes_are_explained_and_change_nothing():
    stats = RunningStats(axis=0)
    with pytest.raises(ArgumentError, match="has seen 0"):
        stats.stddev()
    stats.update(np.ones((2, 5)))
    with pytest.raises(ArgumentError, match="3 channels, after 2"):
        stats.update([np.zeros((2, 5)), np.zeros((3, 5))])
    assert (stats.count, stats.mean.tolist()) == (5, [[1], [1]])
    with pytest.raises(ArgumentError, match="no channel axis 'f'"):
        RunningStats("f").update(np.ones((2, 5)))
    with pytest.raises(AttributeError):
        stats.dtype = types.FLOAT16
