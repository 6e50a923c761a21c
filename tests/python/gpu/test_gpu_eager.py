"""Eager calls and `RunningStats` on GPU data."""

import numpy as np
import pytest
from cuda_support import InterfaceArray, Stream, call_counts, need_two_gpus, on_gpu, on_host
from dlpack_support import DLPackArray
from support import values

import stoker
from stoker import ArgumentError, eager
from stoker.tensors import TensorGPU, TensorListGPU

DATA = np.arange(12, dtype="f").reshape(3, 4)

each_kind = pytest.mark.parametrize("kind", [on_gpu, DLPackArray, InterfaceArray])


@each_kind
@pytest.mark.parametrize("other", [2, 0.5, [1, 2, 3, 4], np.float32(3), np.array(3, "f")])
def test_numbers_lists_and_scalars_follow_a_gpu_operand(kind, other):
    result = eager.sub(other, kind(DATA))
    assert type(result) is TensorGPU
    np.testing.assert_array_equal(on_host(result), other - DATA)


def test_a_list_of_arrays_is_a_batch():
    result = eager.mul([InterfaceArray(DATA), DLPackArray(DATA[:1])], [1, 0, 1, 0])
    assert type(result) is TensorListGPU
    assert values(result.as_cpu()) == [(x * [1, 0, 1, 0]).tolist() for x in (DATA, DATA[:1])]


def test_host_data_is_uploaded_on_request():
    np.testing.assert_array_equal(on_host(eager.transpose(DATA, perm=[1, 0], device="gpu")), DATA.T)
    channels_last = np.moveaxis(np.arange(24, dtype="f").reshape(1, 2, 4, 3), -1, 1)
    result = eager.cast(channels_last, dtype="int16", device="gpu")
    np.testing.assert_array_equal(on_host(result), channels_last)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda x: eager.add(x, DATA), r"0 is on gpu:0.*1 is on cpu.*\.to\("),
        (lambda x: eager.math.clamp(x, [0] * 4, DATA), "is on gpu:0.*is on cpu"),
        (lambda x: eager.neg(x, out=np.empty_like(DATA)), "gpu:0"),
        (lambda x: eager.neg(DATA, out=x), "gpu:0"),
        (lambda x: eager.normalize(x, mean=x), "'mean'.*on gpu:0.*as_cpu"),
    ],
)
def test_mixed_devices_are_refused(use, message):
    with pytest.raises(ArgumentError, match=message):
        use(on_gpu(DATA))


def test_a_call_runs_on_its_operands_gpu():
    need_two_gpus()
    second = on_gpu(DATA).to("gpu:1")
    result = eager.add(second, [1, 1, 1, 1])
    assert result.device == "gpu:1"
    np.testing.assert_array_equal(on_host(result), DATA + 1)
    with pytest.raises(ArgumentError, match=r"gpu:0.*gpu:1"):
        eager.add(on_gpu(DATA), second)


def test_an_input_that_only_gives_a_shape_does_not_choose_the_gpu():
    need_two_gpus()
    result = eager.full_like(on_gpu(DATA), on_gpu(DATA[1]).to("gpu:1"))
    assert result.device == "gpu:1"
    np.testing.assert_array_equal(on_host(result), np.full_like(DATA, DATA[1]))


@each_kind
@pytest.mark.parametrize("out_kind", [DLPackArray, InterfaceArray])
def test_out_is_written_in_the_order_of_its_own_stream(kind, out_kind):
    out = out_kind(np.zeros_like(DATA))
    assert eager.neg(kind(DATA), out=out) is out
    np.testing.assert_array_equal(out.read(), -DATA)


def test_out_may_be_strided_or_the_input():
    out = InterfaceArray(np.zeros((4, 3), "f"), shape=(3, 4), strides=(4, 12))
    eager.neg(on_gpu(DATA), out=out)
    eager.mul(out, 2, out=out)
    np.testing.assert_array_equal(out.read(), -2 * DATA.T)


def test_an_empty_out_is_resized():
    out = TensorGPU.empty()
    np.testing.assert_array_equal(on_host(eager.neg(on_gpu(DATA), out=out)), -DATA)
    with pytest.warns(stoker.ResizeWarning):
        eager.neg(on_gpu(DATA[0]), out=out)
    np.testing.assert_array_equal(on_host(out), -DATA[0])


@pytest.mark.parametrize("kind", [DLPackArray, InterfaceArray])
@pytest.mark.parametrize("wrap", [lambda array: array, TensorGPU])
def test_an_input_may_be_overwritten_on_its_stream_after_the_call(kind, wrap):
    array = kind(DATA)
    result = eager.neg(wrap(array))
    array.write(DATA + 1)
    np.testing.assert_array_equal(array.read(), DATA + 1)
    np.testing.assert_array_equal(on_host(result), -DATA)


def test_a_call_waits_only_if_its_stream_is_unknown():
    stream = Stream()
    own, named, alike = on_gpu(DATA), InterfaceArray(DATA, stream), InterfaceArray(DATA, stream)
    apart, unnamed = InterfaceArray(DATA), DLPackArray(DATA)

    def waits(*operands):
        on_host(eager.add(*operands))  # So that the pools have all that it needs.
        before = call_counts()["host_waits"]
        eager.add(*operands)
        return call_counts()["host_waits"] > before

    assert not any([waits(own, own), waits(own, [1]), waits(named, own), waits(named, alike)])
    assert all([waits(named, apart), waits(unnamed, 1), waits(TensorGPU(named), 1)])


@each_kind
def test_running_stats_agree_with_numpy(kind):
    rng = np.random.default_rng(0)
    samples = [rng.normal(1000, 2, (rows, 3)).astype("f") for rows in (40, 7, 19)]
    stats = stoker.RunningStats().update([kind(samples[0]), kind(samples[1])])
    stats.update(samples[2])
    whole = np.concatenate(samples, dtype="float64")
    np.testing.assert_allclose(stats.mean, whole.mean(0), rtol=1e-9)
    np.testing.assert_allclose(stats.stddev(), whole.std(0), rtol=1e-6)


def test_running_stats_move_to_the_gpu():
    stats = stoker.RunningStats().to("cuda")
    assert (stats.device, stats.dtype) == ("gpu:0", stoker.types.FLOAT64)
    np.testing.assert_allclose(stats.update(DATA).mean, DATA.mean(0))
    with pytest.raises(stoker.GpuError, match="gpu:99"):
        stats.to("gpu:99")
