"""A producer and a consumer of DLPack capsules, written from the format's definition."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p

import numpy as np
from cuda_support import GpuArray

CPU, CUDA, PINNED, ROCM, MANAGED = 1, 2, 3, 10, 13
_KINDS = "iuf"
_NAME = b"dltensor"

_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
        ("context", c_void_p),
        ("deleter", c_void_p),
    )


# The capsules have no deleter, so what they point to is kept for good.
_described = []


def make_capsule(address, shape, dtype, device_type):
    extents = (c_int64 * len(shape))(*shape)
    code, bits = _KINDS.index(dtype.kind), 8 * dtype.itemsize
    _described.append(ManagedTensor(address, device_type, 0, len(shape), code, bits, 1, extents))
    return _new_capsule(ctypes.addressof(_described[-1]), _NAME, None)


def describe(capsule):
    """Valid while the capsule lives."""
    return ManagedTensor.from_address(_capsule_pointer(capsule, _NAME))


def read(capsule, stream):
    """Queues a read on `stream`, and returns a function that waits for its values."""
    tensor = describe(capsule)
    dtype = np.dtype(f"{_KINDS[tensor.code]}{tensor.bits // 8}")
    return stream.read(tensor.data + tensor.byte_offset, tensor.shape[: tensor.ndim], dtype)


class DLPackArray(GpuArray):
    device_type = CUDA

    def __dlpack_device__(self):
        return self.device_type, 0

    def __dlpack__(self, stream=None):
        self.stream.precede(stream)
        return make_capsule(self.memory.address, self.shape, self.dtype, self.device_type)
