"""The regions of readers.numpy, against NumPy's slices."""

from pathlib import Path

import numpy as np
import pytest
from numpy_support import array_of, assert_arrays, read, save
from support import build

from stoker import ArgumentError, DataError, fn, types

GRID = np.arange(70, dtype="int16").reshape(7, 10)


# Each slice is the one that DALI 1.53 takes.
@pytest.mark.parametrize(
    ("arguments", "index"),
    [
        ({"roi_start": 2}, np.s_[2:, 2:]),
        ({"roi_start": [2], "roi_axes": [-1]}, np.s_[:, 2:]),
        ({"roi_end": [3, 2], "roi_axes": [1, 0]}, np.s_[:2, :3]),
        ({"rel_roi_start": [0.25, 0.25]}, np.s_[2:, 3:]),
        ({"rel_roi_start": [0.25, 0.25], "rel_roi_shape": [0.5, 0.5]}, np.s_[2:5, 3:8]),
        ({"rel_roi_start": [0.1, 0.14], "rel_roi_end": [0.5, 0.55]}, np.s_[1:4, 1:6]),
        ({"roi_start": [1, 1], "rel_roi_shape": [0.5, 0.25]}, np.s_[1:5, 1:4]),
        ({"rel_roi_start": [0.5, 0.25], "roi_shape": [1, 2]}, np.s_[4:5, 3:5]),
        (
            {"roi_start": [9, 1], "roi_shape": [2, 3], "out_of_bounds_policy": "trim_to_shape"},
            np.s_[9:, 1:4],
        ),
    ],
)
def test_arguments(tmp_path, arguments, index):
    assert_arrays(read(1, files=save(tmp_path, GRID), **arguments), [GRID[index]])


# The long axes make gaps that are skipped, and pieces that are split.
@pytest.mark.parametrize("shape", [(9, 8, 7), (3, 5, 9000), (9000, 5, 3), (40, 130, 130)])
@pytest.mark.parametrize(("dtype", "order"), [("<f4", "C"), (">f8", "F")])
@pytest.mark.parametrize("policy", ["pad", "trim_to_shape"])
def test_a_region_for_each_sample(tmp_path, shape, dtype, order, policy):
    array, rng, count = array_of(shape, dtype, order), np.random.default_rng(0), 24
    ends = np.sort(rng.integers(-2, np.add(shape, 3), (2, count, 3)), axis=0)
    is_whole = rng.random((count, 3)) < 0.4
    starts, ends = np.where(is_whole, 0, ends[0]), np.where(is_whole, shape, ends[1])
    paths = save(tmp_path, array)

    def graph():
        start, end = fn.external_source(lambda: (starts, ends), num_outputs=2)
        return fn.readers.numpy(
            files=paths, roi_start=start, roi_end=end, out_of_bounds_policy=policy, fill_value=-1
        )

    if policy == "pad":
        array, low, high = np.pad(array, 2, constant_values=-1), starts + 2, ends + 2
    else:
        low, high = starts.clip(0), ends.clip(0)
    expected = [array[tuple(map(slice, *bounds))] for bounds in zip(low, high, strict=True)]
    assert_arrays(build(graph, batch_size=count, prefetch_queue_depth=1).run()[0], expected)


def test_padded_rows_are_converted(tmp_path):
    arguments = {"roi_start": -1, "roi_shape": 12, "out_of_bounds_policy": "pad", "fill_value": 0.5}
    rows = read(7, files=save(tmp_path, GRID), rows=True, dtype=types.FLOAT, **arguments)
    assert_arrays(rows, np.pad(GRID.astype("float32"), [(0, 0), (1, 1)], constant_values=0.5))


def test_a_region_can_depend_on_another_reader(tmp_path):
    starts, *grids = save(tmp_path, np.int32([[0, 1], [5, 7]]), GRID, GRID + 1)

    def graph():
        start = fn.readers.numpy(files=starts, rows=True)
        return fn.readers.numpy(files=grids, roi_start=start, roi_shape=[2, 3])

    assert_arrays(build(graph).run()[0], [GRID[:2, 1:4], GRID[5:, 7:] + 1])


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="needs Linux's count of bytes read")
@pytest.mark.parametrize("read_ahead", [False, True])
@pytest.mark.parametrize("is_fortran", [False, True])
def test_the_rest_is_not_read(tmp_path, is_fortran, read_ahead):
    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    path = tmp_path / "sparse.npy"
    array = np.lib.format.open_memmap(path, "w+", "f4", (1000, 1000, 1000), is_fortran)
    array[500:504, 600:604, 700:704] = expected = array_of((4, 4, 4))
    array.flush()
    before = bytes_read()
    found = read(
        1, files=[str(path)], roi_start=[500, 600, 700], roi_shape=4, read_ahead=read_ahead
    )
    assert_arrays(found, [expected])
    assert bytes_read() - before < array.nbytes / 200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"roi_start": 1, "rel_roi_start": 0.5}, "not both"),
        ({"roi_end": 1, "roi_shape": 1}, "only one of"),
        ({"roi_start": [1, 2, 3]}, "'roi_start' has 3 values, but the region has 2 axes"),
        ({"roi_start": 1, "roi_axes": 2}, "roi_axes"),
        ({"roi_shape": -1}, "negative"),
        ({"roi_start": 3, "roi_end": 2}, "after its end"),
        ({"rel_roi_end": np.inf}, "finite"),
        ({"roi_end": 9, "out_of_bounds_policy": "pad", "fill_value": 1e6}, "'fill_value'.*int16"),
    ],
)
def test_mistakes_are_explained(tmp_path, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        read(1, files=save(tmp_path, GRID), **arguments)


def test_an_array_too_small_for_the_region_is_a_bad_sample(tmp_path):
    with pytest.raises(DataError, match=r"0\.npy.*outside the array.*out_of_bounds_policy"):
        read(1, files=save(tmp_path, GRID), roi_end=[8, 1])
