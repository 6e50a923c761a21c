"""PyTorch on a real GPU."""

import threading

import numpy as np
import pytest
from cuda_support import is_emulated, on_gpu, on_host
from support import build

import stoker
from stoker import ArgumentError, eager, fn
from stoker.tensors import TensorGPU

STALL_CYCLES = 50_000_000


@pytest.fixture
def torch():
    if is_emulated():
        pytest.skip("PyTorch needs a real GPU")
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("this PyTorch cannot use CUDA")
    return module


@pytest.fixture
def side_stream(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        yield torch.cuda.current_stream()


def late(torch, *shape):
    """A tensor of 0, 1, 2 and so on, which the current stream writes only after a while."""
    values = torch.arange(np.prod(shape), dtype=torch.float32, device="cuda").reshape(shape)
    tensor = torch.zeros_like(values)
    torch.cuda._sleep(STALL_CYCLES)
    return tensor.copy_(values)


def counting():
    return build(lambda: fn.external_source(lambda n: np.full((2, 4096), n, "f")).gpu() + 1)


def iterator(pipe):
    from stoker.plugin.pytorch import DALIGenericIterator

    return DALIGenericIterator(pipe, ["x"])


@pytest.mark.usefixtures("side_stream")
def test_a_slow_consumer_may_drop_each_batch(torch):
    batches, totals = iterator(counting()), []
    for _ in range(30):
        tensor = next(batches)[0]["x"]
        assert tensor.is_cuda
        torch.cuda._sleep(STALL_CYCLES // 10)
        totals.append(tensor.mean())
        del tensor
    assert torch.stack(totals).tolist() == list(range(1, 31))


def test_both_protocols_share_a_batch(torch):
    (batch,) = counting().run()
    for tensor in (torch.from_dlpack(batch), torch.as_tensor(batch.as_tensor(), device="cuda")):
        assert (tensor.data_ptr(), tensor.mean().item()) == (batch.data_ptr(), 1)
    assert batch.as_cpu().to(torch.device("cuda", 0)).device == "gpu:0"


def test_feed_ndarray_copies_on_the_given_stream(torch):
    from stoker.plugin.pytorch import feed_ndarray

    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        target = late(torch, 2, 4096)
    feed_ndarray(counting().run()[0], target, stream)
    stream.synchronize()
    assert target.mean().item() == 1


def test_an_eager_call_is_queued_on_the_current_stream(torch, side_stream):
    for _ in range(2):  # The first round loads kernels and fills the pools, which may wait.
        side_stream.synchronize()
        tensor = late(torch, 4, 5)
        torch.cuda._sleep(STALL_CYCLES * 4)
        result = eager.add(tensor.T, [1, 2, 3, 4])
        is_done = side_stream.query()
        tensor.zero_()
    assert not is_done
    assert result.tolist() == (np.arange(20).reshape(4, 5).T + np.arange(1, 5)).tolist()


@pytest.mark.usefixtures("side_stream")
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_channels_last_and_out(torch, dtype):
    tensor = late(torch, 2, 3, 4, 5).to(getattr(torch, dtype), memory_format=torch.channels_last)
    result = eager.neg(tensor)
    assert result.is_contiguous(memory_format=torch.channels_last)
    assert torch.equal(result, -tensor)
    out = torch.empty_like(tensor)
    assert eager.neg(result, out=out) is out
    assert torch.equal(out, tensor)


@pytest.mark.usefixtures("side_stream")
@pytest.mark.parametrize("no_copy", [False, True])
def test_a_tensor_is_fed_after_its_stream(torch, no_copy):
    pipe = build(lambda: fn.external_source(name="x", device="gpu", no_copy=no_copy) + 1)
    pipe.build()
    tensor = late(torch, 2, 3)
    pipe.feed_input("x", tensor)
    if not no_copy:
        tensor.zero_()
    assert on_host(pipe.run()[0]).tolist() == [[1, 2, 3], [4, 5, 6]]


def test_odd_tensors(torch):
    assert eager.neg(torch.empty(0, 3, device="cuda")).shape == (0, 3)
    assert eager.add(torch.tensor(2.0), late(torch, 2).requires_grad_()).tolist() == [2, 3]
    assert eager.neg(torch.ones(2).pin_memory()).device.type == "cpu"
    assert stoker.RunningStats().update(late(torch, 3, 2)).mean.tolist() == [2, 3]
    assert TensorGPU(torch.ones(2, dtype=torch.bool, device="cuda")).dtype == stoker.types.BOOL
    with pytest.raises(ArgumentError, match=r"on gpu:0.*on cpu"):
        eager.add(torch.ones(2, device="cuda"), torch.ones(2))


def test_a_graph_is_captured_while_a_pipeline_runs(torch):
    pipe, means, stop, has_run = counting(), [], threading.Event(), threading.Semaphore(0)

    held = []  # Letting go of a batch is the one thing that a capture does not allow.

    def consume():
        while not stop.is_set():
            held.append(pipe.run()[0])
            means.append(on_host(held[-1]).mean())
            has_run.release()

    static = torch.zeros(4, device="cuda")
    graph = torch.cuda.CUDAGraph()
    thread = threading.Thread(target=consume)
    thread.start()
    try:
        with torch.cuda.graph(graph):
            static += 1
            seen = len(means)
            while len(means) < seen + 20:
                assert has_run.acquire(timeout=10)
            static *= 2
    finally:
        stop.set()
        thread.join()
    graph.replay()
    graph.replay()
    assert static.tolist() == [6] * 4
    assert means == list(range(1, len(means) + 1))


def test_an_eager_call_refuses_to_be_captured(torch):
    static = torch.from_dlpack(on_gpu(np.ones(4, "f")))
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        static += 1
        with pytest.raises(ArgumentError, match="outside the capture"):
            eager.neg(static)
