"""A pipeline's `py_` arguments. They are apart from `_workers`, which few pipelines import."""

from dataclasses import dataclass
from typing import Any

from . import _options
from ._errors import ArgumentError

_START_METHODS = ("fork", "forkserver", "spawn")
_MOST_WORKERS = 1024


@dataclass(frozen=True)
class Settings:
    count: int = 1
    start_method: str = "fork"
    timeout: float | None = 300.0

    @staticmethod
    def checked(count: Any, start_method: Any, timeout: Any) -> "Settings":
        count = _options.integer_within("py_num_workers", count, 0, _MOST_WORKERS)
        if not isinstance(start_method, str) or start_method not in _START_METHODS:
            raise ArgumentError(
                f'\'py_start_method\' must be "fork", "forkserver" or "spawn", not {start_method!r}'
            )
        if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
            raise ArgumentError(
                f"'py_timeout' must be a positive number of seconds or None, not {timeout!r}"
            )
        return Settings(count, start_method, timeout)
