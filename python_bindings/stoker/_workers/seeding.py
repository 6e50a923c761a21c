"""Seeds the global generators of Python, NumPy and PyTorch, quickly enough to do it per sample."""

import contextlib
import ctypes
import functools
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .. import _native

_WORDS = 624
_INT_BYTES = 4
# Keeps NumPy's twister from repeating Python's.
_NUMPY_KEY = 0x5851F42D4C957F2D


def seeder() -> Callable[[int], None]:
    """A function that seeds all three from 64 bits."""
    # NumPy lets a program replace its global generator.
    return _seeder(np.random.mtrand._rand._bit_generator)


@contextlib.contextmanager
def generators_kept() -> Iterator[None]:
    """Puts the generators back as they were."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    generator = _torch_generator()
    torch_state = None if generator is None else generator.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        if generator is not None:
            generator.set_state(torch_state)


@functools.lru_cache(maxsize=1)
def _seeder(bit_generator: Any) -> Callable[[int], None]:
    seed_python, seed_numpy = _python_seeder(), _numpy_seeder(bit_generator)
    generator = None

    def seed_all(seed: int) -> None:
        nonlocal generator
        seed_python(seed)
        seed_numpy(seed ^ _NUMPY_KEY)
        if generator is None:
            generator = _torch_generator()
        if generator is not None:
            # `torch.manual_seed` also visits every kind of device, for 100 times the cost.
            generator.manual_seed(seed)

    return seed_all


def _torch_generator() -> Any:
    return getattr(sys.modules.get("torch"), "default_generator", None)


def _holds(address: int, words: Any) -> bool:
    return ctypes.string_at(address, _WORDS * _INT_BYTES) == np.array(words, np.uint32).tobytes()


def _python_seeder() -> Callable[[int], None]:
    """CPython's generator is an object header, a position and the words. That is checked here."""
    instance = getattr(random, "_inst", None)
    start = object.__basicsize__
    if (
        sys.implementation.name != "cpython"
        or type(instance) is not random.Random
        or random.Random.__basicsize__ < start + (_WORDS + 1) * _INT_BYTES
    ):
        return random.seed
    position = id(instance) + start
    *words, index = instance.getstate()[1]
    if ctypes.c_int.from_address(position).value != index or not _holds(
        position + _INT_BYTES, words
    ):
        return random.seed
    fill = _native.TwisterSeeder(position + _INT_BYTES, position).seed

    def seed_python(seed: int) -> None:
        fill(seed)
        instance.gauss_next = None  # type: ignore[attr-defined]

    return seed_python


def _numpy_seeder(bit_generator: Any) -> Callable[[int], None]:
    if type(bit_generator) is not np.random.MT19937 or not _holds(
        words := bit_generator.ctypes.state_address, bit_generator.state["state"]["key"]
    ):
        return lambda seed: np.random.seed([seed & 0xFFFFFFFF, seed >> 32])
    twister = _native.TwisterSeeder(words, words + _WORDS * _INT_BYTES)
    was_used, fill = twister.was_used, twister.seed

    def seed_numpy(seed: int) -> None:
        if was_used():
            np.random.seed(0)  # Forgets the spare normal number that it may hold.
        fill(seed)

    return seed_numpy
