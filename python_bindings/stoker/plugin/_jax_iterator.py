"""DALI's iterator for JAX."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import jax

from .. import _jax, _options
from .._enums import DALIDataType
from .._errors import ArgumentError
from ..pipeline import Pipeline, pipeline_def
from ..tensors import TensorList
from . import _jax_sharding
from ._iterator import LastBatchPolicy, _DaliBaseIterator


class DALIGenericIterator(_DaliBaseIterator):
    """Yields, for each step of an epoch, one dict of JAX arrays.

    With one pipeline an array is its batch. With several, it has a new first axis that counts the
    pipelines, as `jax.pmap` takes it. With `sharding`, the batches are instead joined along their
    first axis into one global array.

    Args:
        sharding: Where the parts of each array go. Give a pipeline for each part of the first axis
            that this process holds, in that order, or in a single process just one.

    The others are those of `plugin.pytorch.DALIGenericIterator`, except that there is no `PARTIAL`.
    """

    __module__ = "stoker.plugin.jax"

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        output_map: Sequence[str],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
        sharding: jax.sharding.Sharding | None = None,
    ) -> None:
        if last_batch_policy is LastBatchPolicy.PARTIAL:
            raise ArgumentError(
                "JAX compiles for each shape, so its iterator has no PARTIAL; use FILL or DROP, or "
                'a stoker.Loader with framework="jax", whose batches say which samples are valid'
            )
        self._set_output_map(output_map)
        self._sharding = sharding
        #: Where the pipelines' batches go, without a sharding.
        self._pmap_devices: Sequence[Any] | None = None
        if sharding is not None:
            count = len(pipelines) if isinstance(pipelines, Sequence) else 1
            _jax_sharding.check_pipeline_count(sharding, count)
        super().__init__(
            pipelines,
            size,
            reader_name,
            auto_reset,
            None,
            last_batch_padded,
            last_batch_policy,
            prepare_first_batch,
        )

    def __next__(self) -> dict[str, jax.Array]:
        named = [self._convert_each(outputs, _as_array) for outputs in self._get_outputs()]
        return {key: self._join(key, [each[key] for each in named]) for key in self.output_map}

    def _join(self, key: str, parts: list[jax.Array]) -> jax.Array:
        if len({(part.shape, part.dtype) for part in parts}) > 1:
            found = ", ".join(f"{part.dtype}{list(part.shape)}" for part in parts)
            raise ArgumentError(
                f"output '{key}': the pipelines' batches must agree in dtype and shape, but are "
                f"{found}; pad them to a fixed shape"
            )
        if self._sharding is not None:
            return _jax_sharding.concatenate(parts, self._sharding)
        return parts[0] if len(parts) == 1 else _jax_sharding.stack(parts, self._pmap_devices)


def data_iterator(
    pipeline_fn: Callable[..., Any] | None = None,
    output_map: Sequence[str] = (),
    size: int = -1,
    reader_name: str | None = None,
    auto_reset: bool | str | None = False,
    last_batch_padded: bool = False,
    last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
    prepare_first_batch: bool = True,
    sharding: jax.sharding.Sharding | None = None,
    devices: Sequence[Any] | None = None,
) -> Any:
    """Turns a function that returns nodes into one that returns a `DALIGenericIterator`.

    That one takes the function's own arguments, those of `Pipeline`, and `checkpoints`, a list
    that an iterator's `checkpoints()` returned.

    With `sharding`, or with `devices` for `jax.pmap`, there is a pipeline for each part of the
    batch that this process holds. `batch_size` then counts the samples of all parts in all
    processes, and the function is given `shard_id` and `num_shards`.
    """
    if sharding is not None and devices is not None:
        raise ArgumentError("give 'sharding' or 'devices', not both")
    options: dict[str, Any] = {
        "output_map": output_map,
        "size": size,
        "reader_name": reader_name,
        "auto_reset": auto_reset,
        "last_batch_padded": last_batch_padded,
        "last_batch_policy": last_batch_policy,
        "prepare_first_batch": prepare_first_batch,
        "sharding": sharding,
    }
    if pipeline_fn is None:
        return functools.partial(data_iterator, devices=devices, **options)

    @functools.wraps(pipeline_fn)
    def make_iterator(
        *args: Any, checkpoints: Sequence[bytes] | None = None, **kwargs: Any
    ) -> DALIGenericIterator:
        settings = _settings_of_pipelines(pipeline_fn, kwargs, sharding, devices)
        if checkpoints is not None:
            if isinstance(checkpoints, bytes | str) or len(checkpoints) != len(settings):
                raise ArgumentError(
                    f"'checkpoints' must be a list with one for each of {len(settings)} pipelines"
                )
            settings = [s | {"checkpoint": c} for s, c in zip(settings, checkpoints, strict=True)]
        pipelines = [pipeline_def(pipeline_fn)(*args, **each) for each in settings]
        iterator = DALIGenericIterator(pipelines, **options)
        iterator._pmap_devices = devices
        return iterator

    return make_iterator


def _settings_of_pipelines(
    function: Callable[..., Any], given: dict[str, Any], sharding: Any, devices: Any
) -> list[dict[str, Any]]:
    parameters = inspect.signature(function).parameters
    if sharding is None and devices is None:
        return [{"device_id": 0} | given if "device_id" in parameters else given]
    if devices is None:
        count, local = _jax_sharding.parts_of(sharding)
    else:
        count, local = _jax_sharding.parts_on(devices)
    if chosen := sorted(given.keys() & {"device_id", "num_shards", "shard_id"}):
        raise ArgumentError(f"'sharding' or 'devices' decides '{chosen[0]}', so leave that out")
    if count > 1 and not {"num_shards", "shard_id"} <= parameters.keys():
        raise ArgumentError(
            f"{function.__name__}() must have the parameters 'shard_id' and 'num_shards', and give "
            f"them to its reader, or all {count} parts of a batch would be the same samples"
        )
    total = _options.count("batch_size", given.get("batch_size"))
    if total is None or total % count:
        raise ArgumentError(f"'batch_size' must be a multiple of the {count} shards, not {total}")
    settings = []
    for number, device in local.items():
        shard = {"shard_id": number, "num_shards": count}
        gpu = device.local_hardware_id if device.platform == "gpu" else None
        own = {name: value for name, value in shard.items() if name in parameters}
        settings.append(given | own | {"batch_size": total // count, "device_id": gpu})
    return settings


def _as_array(key: str, output: TensorList) -> Any:
    if output.device == "cpu" and output.dtype != DALIDataType.BFLOAT16:
        return _jax.from_numpy(output.as_array())
    return _jax.from_stoker(output.as_tensor())
