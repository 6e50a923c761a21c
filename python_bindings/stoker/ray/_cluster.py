"""Reaches Ray, which is optional, and which would start a cluster if it were called without one."""

import importlib
import os
from typing import Any

from .._errors import ArgumentError, Error


def library() -> Any:
    try:
        return importlib.import_module("ray")
    except ImportError as error:
        raise Error(
            f"stoker.ray needs Ray, which cannot be imported ({error}); run `pip install ray`"
        ) from None


def connection() -> tuple[int, str] | None:
    """Names this process's present connection to a cluster, if it has one."""
    ray = library()
    if not ray.is_initialized():
        return None
    return os.getpid(), ray.get_runtime_context().get_worker_id()


def require_cluster() -> None:
    if not library().is_initialized():
        raise ArgumentError(
            'this process is not connected to a Ray cluster; call ray.init(address="auto") to join '
            "one, or ray.init() to start one on this machine"
        )
    if library().util.client.ray.is_connected():
        raise ArgumentError(
            'batches cannot stream through Ray Client ("ray://"); run the trainer on a node of '
            "the cluster, as `ray job submit` does"
        )
