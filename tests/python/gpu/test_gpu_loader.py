"""Loaders with outputs on a GPU, and batches that move there."""

import numpy as np
import pytest
from cuda_support import import_on_hardware, on_host
from loader_support import partly_spoilt, thumbnails
from support import build

from stoker import ArgumentError, Loader, fn
from stoker.tensors import TensorGPU

COUNT, BAD = 14, [1, 4, 5, 6, 7, 13]


def numbers(framework="numpy", names=("gpu", "host"), last_batch="partial", dtype="int32"):
    def graph():
        values = fn.external_source(list(np.arange(5, dtype=dtype)), batch=False)
        return values.gpu(), values

    return Loader(build(graph), names, framework, last_batch)


@pytest.mark.parametrize("on_error", ["skip", "substitute"])
def test_a_mixed_decoder_deals_with_bad_samples_as_the_cpu_does(tmp_path, on_error):
    paths, good = partly_spoilt(tmp_path, COUNT, BAD, "mixed")

    def read(device, threads):
        pipe = thumbnails(paths, device, batch_size=4, num_threads=threads, on_error=on_error)
        loader = Loader(pipe, ["images", "labels"])
        return list(loader), [(x.epoch, x.index) for x in loader.bad_samples]

    expected, _ = read("cpu", 1)
    for threads in (1, 4):
        batches, record = read("mixed", threads)
        assert record == [(0, index) for index in BAD]
        for batch, other in zip(batches, expected, strict=True):
            assert batch.labels.ravel().tolist() == batch.indices.tolist() == other.indices.tolist()
            assert batch.valid.tolist() == other.valid.tolist()
            np.testing.assert_array_equal(on_host(batch.images), good[batch.indices])


def test_numpy_batches_move_both_ways():
    batches = list(numbers(last_batch="pad", dtype="int64"))
    assert [on_host(batch.gpu).tolist() for batch in batches] == [[0, 1], [2, 3], [4, 4]]
    moved = batches[1].to("gpu")
    assert moved.gpu is batches[1].gpu and isinstance(moved.host, TensorGPU)
    assert isinstance(moved.indices, np.ndarray) and isinstance(moved.valid, np.ndarray)
    assert [(x.dtype, x.tolist()) for x in moved.to("cpu")] == [("int64", [2, 3])] * 2


def test_an_underscore_field_must_be_on_the_host():
    with pytest.raises(ArgumentError, match=r"'_gpu'.*\.cpu\(\)"):
        list(numbers(names=["_gpu", "host"]))


def test_jax_is_not_given_64_bits_that_it_would_narrow():
    pytest.importorskip("jax")
    with pytest.raises(ArgumentError, match=r"'gpu'.*int64.*jax_enable_x64"):
        list(numbers("jax", dtype="int64"))


def test_pytorch_does_not_wait_for_an_upload():
    torch = import_on_hardware("torch")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch cannot use CUDA")
    first, second, _ = numbers("torch", dtype="int64")
    assert first.gpu.is_cuda and first.host.is_cpu
    first.to("cuda")  # Makes PyTorch's first allocations.
    torch.cuda.synchronize()
    torch.cuda._sleep(2_000_000_000)
    moved = second.to("cuda")
    assert not torch.cuda.current_stream().query()
    assert [(x.is_cuda, x.dtype, x.tolist()) for x in moved] == [(True, torch.int64, [2, 3])] * 2
    assert moved.indices.is_cpu and moved.valid.is_cpu


def test_jax_computes_on_the_gpu(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = import_on_hardware("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX cannot use CUDA")
    _, batch, _ = numbers("jax")
    assert [x.device.platform for x in batch] == ["gpu", "cpu"]
    assert [x.device.platform for x in batch.to("gpu")] == ["gpu", "gpu"]
    total = jax.jit(lambda batch: batch.gpu + batch.host * batch.valid)(batch)
    assert (total.device.platform, total.tolist()) == ("gpu", [4, 6])
