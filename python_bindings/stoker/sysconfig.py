"""Where a compiler finds this installation of Stoker, to build a plugin or a program."""

import os as _os

from . import _native
from ._errors import Error as _Error

__all__ = [
    "get_cmake_dir",
    "get_compile_flags",
    "get_include_dir",
    "get_include_flags",
    "get_lib_dir",
    "get_link_flags",
]


def get_lib_dir() -> str:
    """The folder of the shared library that this process uses."""
    return _os.path.dirname(_library())


def get_include_dir() -> str:
    """The folder that holds `stoker/plugin.h`."""
    return _beside_library("include")


def get_cmake_dir() -> str:
    """What `find_package(Stoker)` needs as `Stoker_DIR`."""
    return _beside_library("cmake")


def get_include_flags() -> list[str]:
    """The compiler's flags that find the headers, and keep its warnings out of them."""
    return ["-isystem", get_include_dir()]


def get_compile_flags() -> list[str]:
    """Those, and the other flags that GCC, Clang or nvcc needs to compile an operator."""
    return [*get_include_flags(), "-std=c++20"]


def get_link_flags() -> list[str]:
    """The flags that link the library. They go after the sources."""
    return [f"-L{get_lib_dir()}", f"-l:{_os.path.basename(_library())}"]


def _library() -> str:
    return _os.path.abspath(_native.library_path())


def _beside_library(name: str) -> str:
    folder = _os.path.join(get_lib_dir(), name)
    if not _os.path.isdir(folder):
        raise _Error(f"there is no {folder}; install Stoker again, with pip")
    return folder
