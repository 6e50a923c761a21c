"""The `device` that `to` takes."""

from typing import Any

from ._errors import ArgumentError


def check_is_host(device: Any) -> None:
    """Accepts "cpu", and PyTorch's device of that name."""
    kind = str(device).partition(":")[0]
    if kind in ("gpu", "cuda"):
        raise ArgumentError(
            f"cannot move data to {device}: this build of Stoker has no GPU support"
        )
    if kind != "cpu":
        raise ArgumentError(
            f'expected a device such as "cpu", but got {device!r}; to change the dtype, use astype'
        )
