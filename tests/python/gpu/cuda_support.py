"""Another library's side of CUDA, played through ctypes: streams, memory and arrays."""

import ctypes
import functools
import weakref
from ctypes import byref, c_int, c_size_t, c_void_p

import numpy as np
import pytest

from stoker import _native
from stoker.tensors import TensorCPU

_NON_BLOCKING, _COPY_BY_ADDRESS = 1, 4
_STALL_MICROSECONDS = 30_000
_COUNTS = ["launches", "uploads", "uploaded_bytes", "downloads", "downloaded_bytes"]
_COUNTS += ["device_copies", "pageable_transfers", "allocations", "frees"]
_COUNTS += ["device_synchronizations", "host_waits"]


@functools.cache
def runtime():
    return ctypes.CDLL("libcudart.so.13")


def call(function, *arguments):
    assert getattr(runtime(), function)(*arguments) == 0, function


def _made_by(function, *arguments):
    made = c_void_p()
    call(function, byref(made), *arguments)
    return made.value


def is_emulated():
    return hasattr(runtime(), "stoker_emulator_call_counts")


def call_counts():
    if not is_emulated():
        pytest.skip("only the stand-in counts calls")
    counts = (ctypes.c_int64 * len(_COUNTS))()
    runtime().stoker_emulator_call_counts(counts)
    return dict(zip(_COUNTS, counts, strict=True))


def current_device():
    index = c_int()
    call("cudaGetDevice", byref(index))
    return index.value


def need_two_gpus():
    if _native.gpu_count() < 2:
        pytest.skip("there is only one GPU")


def on_gpu(array, layout=None):
    return TensorCPU(array, layout).to("gpu")


def on_host(data):
    return np.asarray(data.as_cpu())


class Memory:
    """Bytes on the GPU, or pinned ones on the host."""

    def __init__(self, size, pinned=False):
        self.address = _made_by("cudaMallocHost" if pinned else "cudaMalloc", c_size_t(size or 1))
        weakref.finalize(self, self._free, "cudaFreeHost" if pinned else "cudaFree", self.address)

    def view(self, shape, dtype):
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        raw = (ctypes.c_char * size).from_address(self.address)
        return np.frombuffer(raw, dtype).reshape(shape)

    @staticmethod
    def _free(function, address):
        call("cudaDeviceSynchronize")
        call(function, c_void_p(address))


class Stream:
    """Its copies start late, so that whoever fails to wait for them is found out."""

    def __init__(self, handle=None):
        self.cuda_stream = handle or _made_by("cudaStreamCreateWithFlags", _NON_BLOCKING)
        self._handle = c_void_p(self.cuda_stream)
        self._staging = []

    def stall(self):
        # The stand-in needs none: it runs nothing until something waits for it.
        if not is_emulated():
            sleep = ctypes.CDLL(None).usleep
            call("cudaLaunchHostFunc", self._handle, sleep, c_void_p(_STALL_MICROSECONDS))

    def write(self, address, values):
        staging = self._stage(values.nbytes)
        staging.view(values.shape, values.dtype)[...] = values
        self.stall()
        self._copy(address, staging.address, values.nbytes)

    def read(self, address, shape, dtype):
        """Queues a read, and returns a function that waits for its values."""
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        staging = self._stage(size)
        self._copy(staging.address, address, size)

        def result():
            call("cudaStreamSynchronize", self._handle)
            return staging.view(shape, dtype).copy()

        return result

    def precede(self, other_handle):
        event = c_void_p(_made_by("cudaEventCreate"))
        call("cudaEventRecord", event, self._handle)
        call("cudaStreamWaitEvent", c_void_p(other_handle), event, 0)
        call("cudaEventDestroy", event)

    def _stage(self, size):
        self._staging.append(Memory(size, pinned=True))
        return self._staging[-1]

    def _copy(self, to, source, size):
        addresses = c_void_p(to), c_void_p(source)
        call("cudaMemcpyAsync", *addresses, c_size_t(size), _COPY_BY_ADDRESS, self._handle)


class GpuArray:
    """Dense memory whose values are still on their way, on a stream of its own."""

    def __init__(self, values, stream=None):
        self.shape, self.dtype = values.shape, values.dtype
        self.memory = Memory(values.nbytes)
        self.stream = stream or Stream()
        self.write(values)

    def write(self, values):
        self.stream.write(self.memory.address, values)

    def read(self):
        return self.stream.read(self.memory.address, self.shape, self.dtype)()


class InterfaceArray(GpuArray):
    """Keyword arguments replace entries of its `__cuda_array_interface__`."""

    def __init__(self, values, on=None, **entries):
        super().__init__(values, on)
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (self.memory.address, False),
            "stream": self.stream.cuda_stream,
        } | entries


def import_on_hardware(name):
    if is_emulated():
        pytest.skip(f"{name} needs a real GPU")
    return pytest.importorskip(name)
