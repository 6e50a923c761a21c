"""What must happen once in a process, around the loading of the native module."""

import atexit
import contextlib
import ctypes
import os
import sys

_CUDA_RUNTIME = "libcudart.so.13"


def _prefer_installed_cuda_runtime() -> None:
    """Keeps the wheel's CUDA runtime from taking the place of a newer one that PyTorch needs.

    A process has one library of that name, and NVIDIA's licence does not allow renaming it.
    """
    if not os.path.exists(f"{os.path.dirname(__file__)}.libs/{_CUDA_RUNTIME}"):
        return
    candidates = [
        (_CUDA_RUNTIME, os.RTLD_NOLOAD),
        *((f"{folder}/nvidia/cu13/lib/{_CUDA_RUNTIME}", 0) for folder in sys.path if folder),
        (_CUDA_RUNTIME, 0),
    ]
    for library, mode in candidates:
        with contextlib.suppress(OSError):
            ctypes.CDLL(library, mode)
            return


@atexit.register
def _flush_jpeg_index() -> None:
    """The library does so by itself, but too late for a warning to reach Python."""
    if (native := sys.modules.get(f"{__package__}._native")) is not None:
        from ._errors import forward_native_warnings

        native.flush_jpeg_index()
        forward_native_warnings()


_prefer_installed_cuda_runtime()
