"""Joins the batches of several pipelines into one JAX array that spans devices."""

from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec, Sharding

from .._errors import ArgumentError

#: How many parts a global batch has, and a device for each of those in this process, in order.
Parts = tuple[int, dict[int, Any]]


def parts_of(sharding: Sharding) -> Parts:
    """How the sharding divides the first axis. Devices that hold the same rows share a part."""
    if not isinstance(sharding, Sharding):
        raise ArgumentError(f"'sharding' must be a jax.sharding.Sharding, not {sharding!r:.80}")
    # Whatever the mesh, this shape can be divided.
    shape = (sharding.num_devices,) * max(len(getattr(sharding, "spec", ())), 1)
    rows = sharding.shard_shape(shape)[0]
    local: dict[int, Any] = {}
    for device, index in _local_indices(sharding, shape).items():
        local.setdefault((index[0].start or 0) // rows, device)
    return shape[0] // rows, dict(sorted(local.items()))


def parts_on(devices: Sequence[Any]) -> Parts:
    """A part for each of the devices, of which every process has as many."""
    if not isinstance(devices, Sequence) or {type(each) for each in devices} != {jax.Device}:
        raise ArgumentError(f"'devices' must be a list of JAX devices, not {devices!r:.80}")
    first = jax.process_index() * len(devices)
    return jax.process_count() * len(devices), dict(enumerate(devices, start=first))


def check_pipeline_count(sharding: Sharding, count: int) -> None:
    wanted = len(parts_of(sharding)[1])
    if count != wanted and not (count == 1 and sharding.is_fully_addressable):
        raise ArgumentError(
            f"'sharding' puts {wanted} parts of a batch in this process, but there are {count} "
            "pipelines; give one for each part"
        )


def concatenate(batches: list[jax.Array], sharding: Sharding) -> jax.Array:
    """The global array of which this process has `batches`."""
    count, local = parts_of(sharding)
    rows, *rest = batches[0].shape
    shape = (rows * count if len(batches) == len(local) else rows, *rest)
    try:
        sharding.shard_shape(shape)
    except ValueError as error:
        raise ArgumentError(f"'sharding' cannot divide the shape {list(shape)}: {error}") from None
    if len(batches) != len(local):
        whole: jax.Array = jax.device_put(batches[0], sharding)
        return whole
    by_part = dict(zip(local, batches, strict=True))
    shards = []
    for device, (span, *others) in _local_indices(sharding, shape).items():
        batch = by_part[(span.start or 0) // rows]
        is_whole = all(other == slice(None) for other in others)
        shards.append(jax.device_put(batch if is_whole else batch[(slice(None), *others)], device))
    return jax.make_array_from_single_device_arrays(shape, sharding, shards)


def stack(batches: list[jax.Array], devices: Sequence[Any] | None) -> jax.Array:
    """The batches along a new first axis, each on a device of its own if there are enough."""
    if devices is None:
        devices = [next(iter(batch.devices())) for batch in batches]
        if len(set(devices)) < len(batches):
            devices = jax.local_devices()[: len(batches)]
    if len(devices) < len(batches):
        return jax.numpy.stack([jax.device_put(batch, devices[0]) for batch in batches])
    spec = PartitionSpec("pipelines")  # type: ignore[no-untyped-call]
    sharding = NamedSharding(Mesh(np.array(devices), ("pipelines",)), spec)
    shards = [jax.device_put(b[None], device) for b, device in zip(batches, devices, strict=True)]
    shape = (len(batches), *batches[0].shape)
    return jax.make_array_from_single_device_arrays(shape, sharding, shards)


def _local_indices(sharding: Sharding, shape: tuple[int, ...]) -> dict[Any, Any]:
    return dict(sharding.addressable_devices_indices_map(shape))
