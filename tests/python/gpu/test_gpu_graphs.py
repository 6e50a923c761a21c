"""Graphs with nodes on the GPU."""

import os
import runpy
import threading
from pathlib import Path

import numpy as np
import pytest
from cuda_support import call, call_counts, current_device, need_two_gpus, on_gpu, on_host
from support import build, values, write_photos

import stoker
from stoker import ArgumentError, fn, types
from stoker.tensors import TensorListCPU, TensorListGPU

BATCH = np.arange(24, dtype="f").reshape(2, 3, 4)


def source(**arguments):
    return fn.external_source(lambda: BATCH, **arguments)


def test_a_node_moves_both_ways_and_keeps_its_name():
    def graph():
        node = source(name="x")
        moved = node.gpu()
        assert (node.device, moved.device, moved.cpu().device) == ("cpu", "gpu", "cpu")
        assert (moved.gpu() is moved, node.cpu() is node, moved.name) == (True, True, "x")
        assert "external_source" in repr(moved)
        return moved + 1, (moved * 2).cpu() - 1

    there, back = build(graph).run()
    assert (type(there), type(back)) == (TensorListGPU, TensorListCPU)
    np.testing.assert_array_equal(on_host(there), BATCH + 1)
    np.testing.assert_array_equal(back, BATCH * 2 - 1)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: source(device="gpu"), BATCH),
        (lambda: fn.cast(source(), dtype=types.INT16, device="gpu"), BATCH.astype("int16")),
        (lambda: types.Constant(7, device="gpu"), np.int32([7, 7])),
        (lambda: types.Constant([1.5, 2], device="gpu"), np.float32([[1.5, 2]] * 2)),
        (lambda: source().gpu()[1:, ::-2], BATCH[:, 1:, ::-2]),
        (lambda: source().gpu()[types.Constant(np.int32(2))], BATCH[:, 2]),
        (lambda: 1 - source().gpu() * [1, 2, 3, 4], 1 - BATCH * np.float32([1, 2, 3, 4])),
        (lambda: source().gpu().shape(device="gpu"), np.int64([[3, 4]] * 2)),
        (lambda: fn.pad_sequence(source().gpu(), max_length=2)[2], np.int64([3, 3])),
    ],
)
def test_an_output_is_on_the_gpu(make, expected):
    (output,) = build(make).run()
    assert output.device == "gpu:0"
    np.testing.assert_array_equal(on_host(output), expected, strict=True)


def test_the_shape_of_a_gpu_node_is_on_the_cpu_and_serves_as_an_argument():
    def graph():
        node = source().gpu()
        assert node.shape().device == "cpu"
        return fn.reshape(node, shape=node.shape()[::-1])

    np.testing.assert_array_equal(on_host(build(graph).run()[0]), BATCH.reshape(2, 4, 3))


def test_random_numbers_do_not_depend_on_the_device():
    def graph(device):
        fn.random.uniform(device=device)
        return fn.random.uniform(shape=[3], device=device)

    on_cpu, moved = (build(lambda d=device: graph(d)).run()[0] for device in ("cpu", "gpu"))
    assert values(moved.as_cpu()) == values(on_cpu)


def test_an_unused_source_on_the_gpu_is_preserved():
    calls = []

    def graph():
        fn.external_source(lambda: calls.append(1) or BATCH, device="gpu", preserve=True)
        return 0

    build(graph, prefetch_queue_depth=1).run()
    assert calls == [1]


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (lambda: source().gpu() + source(), r"0 is on gpu.*1 is on cpu.*\.gpu\(\)"),
        (lambda: fn.flip(source(), vertical=fn.random.coin_flip().gpu()), r"'vertical'.*\.cpu\(\)"),
        (lambda: fn.reshape(source(), shape=on_gpu(np.int32([12]))), "'shape'.*on gpu:0"),
        (lambda: source().gpu() + on_gpu(BATCH[0]), "input 1.*on gpu:0"),
        (lambda: types.Constant(on_gpu(BATCH)), "on gpu:0.*as_cpu"),
    ],
)
def test_data_on_the_wrong_device_is_refused(graph, message):
    with pytest.raises(ArgumentError, match=message):
        build(graph).run()


def test_a_missing_gpu_is_an_error_only_for_a_graph_that_needs_it():
    np.testing.assert_array_equal(build(source, device_id=99).run()[0], BATCH)
    with pytest.raises(stoker.GpuError, match=r"gpu:99.*'device_id'"):
        build(lambda: source().gpu(), device_id=99).build()


def test_device_id_is_serialized_and_can_be_replaced():
    data = build(lambda: types.Constant([3], device="gpu"), device_id=99).serialize()
    assert stoker.Pipeline.deserialize(data).device_id == 99
    assert values(stoker.Pipeline.deserialize(data, device_id=0).run()[0].as_cpu()) == [[3], [3]]


@pytest.mark.parametrize(
    ("device_id", "current", "expected"), [(0, 0, 0), (1, 0, 1), (0, 1, 0), (None, 1, 1)]
)
def test_device_id_is_honoured_from_any_thread(device_id, current, expected):
    if expected + current > 0:
        need_two_gpus()
    pipe = build(lambda: source().gpu() + 1, device_id=device_id)
    seen = []

    def consume(device):
        call("cudaSetDevice", device)
        (output,) = pipe.run()
        seen.append((output.device_id(), on_host(output).tolist(), current_device()))

    for device in (current, 0):
        thread = threading.Thread(target=consume, args=[device])
        thread.start()
        thread.join()
    assert seen == [(expected, (BATCH + 1).tolist(), device) for device in (current, 0)]
    assert (pipe.device_id, current_device()) == (expected, 0)


@pytest.mark.skipif(os.getenv("STOKER_GPU_PASS_THROUGH") == "1", reason="the pools are off")
def test_the_steady_state_neither_allocates_nor_synchronizes_the_device():
    pipe = build(lambda: source().gpu() + 1, prefetch_queue_depth=1)
    for _ in range(20):
        pipe.run()[0].as_tensor().data_ptr()
    before = call_counts()
    for _ in range(20):
        pipe.run()[0].as_tensor().data_ptr()
    for name in ("allocations", "frees", "device_synchronizations", "pageable_transfers"):
        assert call_counts()[name] == before[name], name


def test_the_imagenet_example_agrees_with_the_cpu(tmp_path):
    paths = write_photos(tmp_path, 4)
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "imagenet.py"))
    options = {"file_root": tmp_path, "batch_size": 2, "prefetch_queue_depth": 1}
    reference, pipe = (example["training_pipeline"](device, **options) for device in ("cpu", "gpu"))
    for _ in range(2):
        (expected, expected_labels), (images, labels) = reference.run(), pipe.run()
        assert (images.device, images.layout()) == ("gpu:0", "CHW")
        # The resized bytes may be rounded differently.
        np.testing.assert_allclose(on_host(images), expected, atol=1.01 / min(example["STD"]))
        assert np.abs(on_host(images) - expected).mean() < 1e-3
        assert values(labels.as_cpu()) == values(expected_labels)
        assert images[1].source_info() == expected[1].source_info() in map(str, paths)


@pytest.mark.parametrize(
    "draw",
    [
        fn.random.normal,
        fn.random.uniform,
        fn.random.coin_flip,
        lambda like: fn.random.choice([1.5, 2.5, 3.5], like),
    ],
)
def test_random_numbers_take_the_shape_and_device_of_a_gpu_input(draw):
    (expected,) = build(lambda: draw(source()), seed=5).run()
    (found,) = build(lambda: draw(source().gpu()), seed=5).run()
    assert type(found) is TensorListGPU
    np.testing.assert_array_equal(on_host(found), expected)


def test_random_numbers_shaped_by_host_data_follow_a_gpu_operand():
    def graph():
        data = source()
        noise = fn.random.normal(data)
        return data.gpu() + noise, noise

    noisy, noise = build(graph).run()
    np.testing.assert_array_equal(on_host(noisy), BATCH + np.asarray(noise))


def test_copies_of_a_downloaded_batch_take_no_pinned_memory():
    pipe = build(lambda: (source().gpu() + 1).cpu())
    (batch,) = pipe.run()
    pipe.close()
    before = call_counts()["allocations"]
    converted = batch.astype("float64")
    assert call_counts()["allocations"] == before
    np.testing.assert_array_equal(converted, BATCH + 1)
