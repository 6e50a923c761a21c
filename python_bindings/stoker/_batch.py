"""What a `Loader` yields."""

import functools
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _devices, _imports, _jax, _native, _torch
from ._errors import ArgumentError, suggestion
from ._tensor import Tensor, TensorCPU
from ._text import brief, never_raises, printable


class Origin(NamedTuple):
    """What a notebook needs to draw a loader's batches. It does not keep the pipeline running."""

    definition: _native.Definition
    #: The field of each output.
    names: tuple[str, ...]
    #: Those of each reader, by its number in the graph.
    class_names: dict[int, list[str]]


class Batch:
    """One step's tensors, as `batch.images` or `batch["images"]`.

    It unpacks like a tuple of its fields, `images, labels = batch`, and like a dict of them,
    `model(**batch)`. Both leave out `indices`, `valid` and the fields whose names begin with an
    underscore, which stay on the host.

    It is a pytree of PyTorch and JAX whose leaves are those fields, `indices` and `valid`. JAX has
    no place for Python objects, so a batch that JAX rebuilds has no underscore fields.
    """

    __module__ = "stoker"
    # The fields are the instance's dict, so reading one costs no call.
    __slots__ = ("__dict__", "_batch_converter", "_batch_indices", "_batch_origin", "_batch_valid")

    def __init__(self, fields: Mapping[str, Any], indices: Any, valid: Any) -> None:
        check_names(fields)
        register_pytrees()
        self.__dict__ = dict(fields)
        self._batch_indices, self._batch_valid = indices, valid
        #: Turns those two into the framework's tensors. Most steps never look at them.
        self._batch_converter: Callable[[Any], Any] | None = None
        self._batch_origin: Origin | None = None

    @property
    def size(self) -> int:
        """The number of samples, padding included."""
        return len(self._batch_indices)

    @property
    def indices(self) -> Any:
        """Each sample's index in its dataset."""
        self._batch_convert()
        return self._batch_indices

    @property
    def valid(self) -> Any:
        """For each sample, False if it is padding."""
        self._batch_convert()
        return self._batch_valid

    def keys(self) -> list[str]:
        """The names of the fields, but for those that begin with an underscore."""
        return [name for name in self.__dict__ if name[0] != "_"]

    def items(self) -> list[tuple[str, Any]]:
        return [item for item in self.__dict__.items() if item[0][0] != "_"]

    def to(self, device: Any, *, non_blocking: bool = True) -> "Batch":
        """A batch with the fields on `device`, in their dtypes.

        An upload does not wait for the GPU, whatever `non_blocking` says; a download does. NumPy
        arrays become `TensorGPU`s on a GPU.
        """
        fields = dict(self.__dict__)
        for name, value in self.items():
            fields[name] = _moved(name, value, device)
        return assemble(
            fields,
            self._batch_indices,
            self._batch_valid,
            self._batch_converter,
            self._batch_origin,
        )

    def __getitem__(self, name: str) -> Any:
        try:
            return self.__dict__[name]
        except KeyError:
            if name in ("indices", "valid"):
                return getattr(self, name)
            raise KeyError(_no_such_field(self, name)) from None

    def __setitem__(self, name: str, value: Any) -> None:
        check_names([name])
        self.__dict__[name] = value

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(_no_such_field(self, name))

    def __contains__(self, name: object) -> bool:
        return name in self.__dict__

    def __iter__(self) -> Iterator[Any]:
        return (value for _, value in self.items())

    def __reduce__(self) -> tuple[Any, ...]:
        return Batch, (self.__dict__, self.indices, self.valid)

    @never_raises
    def __repr__(self) -> str:
        fields = {**self.__dict__, "indices": self._batch_indices, "valid": self._batch_valid}
        return printable(f"Batch({', '.join(f'{k}={_describe(v)}' for k, v in fields.items())})")

    def _repr_html_(self) -> str | None:
        from ._drawing import notebook

        return notebook.of_batch(self)

    def _batch_convert(self) -> None:
        if (convert := self._batch_converter) is not None:
            self._batch_converter = None
            self._batch_indices = convert(self._batch_indices)
            self._batch_valid = convert(self._batch_valid)


def assemble(
    fields: dict[str, Any],
    indices: Any,
    valid: Any,
    converter: Callable[[Any], Any] | None,
    origin: Origin | None = None,
) -> Batch:
    """A batch whose names are known to be good."""
    batch = object.__new__(Batch)
    batch.__dict__ = fields
    batch._batch_indices = indices
    batch._batch_valid = valid
    batch._batch_converter = converter
    batch._batch_origin = origin
    return batch


def check_names(names: Iterable[Any]) -> None:
    seen = set()
    for name in names:
        if not isinstance(name, str) or not name:
            raise ArgumentError(f"a field's name must be a string that is not empty, not {name!r}")
        if name in dir(Batch) or (name.startswith("__") and name.endswith("__")):
            raise ArgumentError(
                f"a field cannot be called '{name}', which is an attribute of every Batch; choose "
                "another name"
            )
        if name in seen:
            raise ArgumentError(f"two fields are called '{name}'; give each its own name")
        seen.add(name)


def _no_such_field(batch: Batch, name: Any) -> str:
    names = list(batch.__dict__)
    ending = suggestion(name, names) if isinstance(name, str) else ""
    return f"the batch has no field {name!r}{ending or f'; its fields are {names}'}"


def _describe(value: Any) -> str:
    if isinstance(value, list):
        return f"list[{len(value)}]"
    if isinstance(value, Tensor):
        return repr(value)
    if not (hasattr(value, "shape") and hasattr(value, "dtype")) or callable(value.shape):
        return brief(value)
    is_elsewhere = _torch.is_tensor(value) and value.device.type != "cpu"
    return f"{value.dtype}{list(value.shape)}{f' on {value.device}' if is_elsewhere else ''}"


def _moved(name: str, value: Any, device: Any) -> Any:
    if _torch.is_tensor(value):
        return _torch.to(value, device)
    if _jax.is_array(value):
        return _jax.to(value, device)
    if isinstance(value, np.ndarray):
        return value if _devices.gpu_index(device) is None else TensorCPU(value).to(device)
    if isinstance(value, Tensor):
        return as_numpy(value.to(device))
    raise ArgumentError(
        f"the field '{name}' is a {type(value).__name__}, which cannot be moved; begin its name "
        "with an underscore to leave it on the host"
    )


def as_numpy(tensor: Tensor) -> Any:
    """An array if NumPy can view the tensor, and else the tensor."""
    is_viewable = tensor._gpu_index() is None and tensor.dtype.name != "BFLOAT16"
    return np.asarray(tensor) if is_viewable else tensor


class _Structure:
    """What a pytree keeps of a batch beside the leaves. Only the names tell two trees apart."""

    def __init__(self, names: Iterable[str], host_fields: dict[str, Any]) -> None:
        self.names = tuple(names)
        self.host_fields = host_fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Structure) and self.names == other.names

    def __hash__(self) -> int:
        return hash(self.names)

    def __repr__(self) -> str:
        return repr(self.names)


def _leaves(batch: Batch) -> dict[str, Any]:
    return {**dict(batch.items()), "indices": batch.indices, "valid": batch.valid}


def _rebuild(structure: _Structure, leaves: Iterable[Any]) -> Batch:
    *values, indices, valid = leaves
    fields = dict(zip(structure.names, values, strict=True))
    return assemble(fields | structure.host_fields, indices, valid, None)


def _register_with_torch() -> None:
    pytree = sys.modules["torch"].utils._pytree

    def flatten_with_keys(batch: Batch) -> tuple[list[tuple[Any, Any]], _Structure]:
        host_fields = {name: value for name, value in vars(batch).items() if name[0] == "_"}
        leaves = [(pytree.GetAttrKey(name), leaf) for name, leaf in _leaves(batch).items()]
        return leaves, _Structure(batch.keys(), host_fields)

    def flatten(batch: Batch) -> tuple[list[Any], _Structure]:
        leaves, structure = flatten_with_keys(batch)
        return [leaf for _, leaf in leaves], structure

    pytree.register_pytree_node(
        Batch,
        flatten,
        lambda leaves, structure: _rebuild(structure, leaves),
        serialized_type_name="stoker.Batch",
        flatten_with_keys_fn=flatten_with_keys,
    )


def _register_with_jax() -> None:
    tree_util = sys.modules["jax"].tree_util

    def flatten_with_keys(batch: Batch) -> tuple[list[tuple[Any, Any]], _Structure]:
        if isinstance(batch.indices, np.ndarray):
            _jax.narrow(batch.indices)  # Raises if `jit` would lose an index.
        leaves = [(tree_util.GetAttrKey(name), leaf) for name, leaf in _leaves(batch).items()]
        # `jit` caches structures, so objects kept in one would turn up in later batches.
        return leaves, _Structure(batch.keys(), {})

    tree_util.register_pytree_with_keys(Batch, flatten_with_keys, _rebuild)


@functools.cache
def register_pytrees() -> None:
    """Makes `Batch` a pytree of the libraries that are imported, now or later."""
    _imports.when_imported("torch", _register_with_torch)
    _imports.when_imported("jax", _register_with_jax)
