"""Nodes, and the calls that make them."""

import os
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from . import _native, _values
from ._arithmetic import Arithmetic
from ._enums import DALIDataType
from ._errors import ArgumentError, calling_line
from ._node_metadata import Metadata
from ._text import never_raises, printable

if TYPE_CHECKING:
    from ._conditionals.branches import Conditional
    from ._sources import Source
    from ._workers.jobs import ExternalNode
    from .pipeline import Pipeline


class _Scopes(threading.local):
    def __init__(self) -> None:
        #: Those whose `with` blocks this thread is in, innermost last.
        self.pipelines: list[Pipeline] = []
        #: Those on nodes, in a branch of which it is, innermost last.
        self.conditionals: list[Conditional] = []
        #: Why conditionals have left variables without a value, by their names.
        self.unset: dict[str, str] = {}


scopes = _Scopes()


class DataNode(Arithmetic, Metadata):
    """One output of an operator: a value that each sample will have once the pipeline runs.

    Arithmetic, comparison and bitwise operators combine it, element by element, with nodes, numbers
    and arrays. It takes subscripts as a NumPy array does.
    """

    __module__ = "stoker.pipeline"

    def __init__(self, node: _native.DataNode, sources: frozenset["Source | ExternalNode"]) -> None:
        self._node = node
        self._sources = sources

    @property
    def name(self) -> str:
        """The `name` that the operator was given, or an empty string."""
        return self._node.before_transfers().name()

    @property
    def device(self) -> str:
        """Either "cpu" or "gpu"."""
        return "gpu" if self._node.is_on_gpu() else "cpu"

    def cpu(self) -> "DataNode":
        """This value on the host."""
        if self.device == "cpu":
            return self
        return DataNode(self._node.download(os.fsencode(calling_line())), self._sources)

    def gpu(self) -> "DataNode":
        """This value on the pipeline's GPU, where the operators that take it then run."""
        if self.device == "gpu":
            return self
        return DataNode(self._node.upload(os.fsencode(calling_line())), self._sources)

    def shape(self, *, dtype: Any = None, device: str = "cpu") -> "DataNode":
        """Each sample's extents, as int64 unless `dtype` is given, and by default on the host."""
        return call("shapes", [self], {"dtype": dtype, "device": device})[0]

    def __getitem__(self, key: Any) -> "DataNode":
        from ._subscript import subscript

        return subscript(self, key)

    def __iter__(self) -> NoReturn:
        # Python would otherwise subscript it with 0, 1, 2 and so on, without end.
        raise ArgumentError("a node cannot be iterated or unpacked; subscript it instead")

    def __bool__(self) -> NoReturn:
        raise ArgumentError(
            "a node has no truth value, since its samples exist only once the pipeline runs; for "
            "'if', 'and', 'or' and 'not', give pipeline_def enable_conditionals=True, which works "
            "in functions, other than generators, whose source file is at hand and unchanged"
        )

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise ArgumentError(
            "a node has no values until the pipeline runs, so it cannot be part of a list or an "
            "array; pass one node that holds all of a sample's values"
        )

    @never_raises
    def __repr__(self) -> str:
        maker = printable(self._node.before_transfers().label())
        name = "" if self.name.startswith("__") or not self.name else f" {self.name!r}"
        spec = _native.describe_output(self._node)
        values = "" if spec is None else f": {describe_spec(spec)}"
        return f"<DataNode{name} of {maker}{values}{' on the GPU' if self.device == 'gpu' else ''}>"


def describe_spec(spec: "_native.Spec") -> str:
    """Such as "uint8[?, ?, 3] HWC", where the extents that vary have question marks."""
    dtype, extents, layout = spec
    shape = ", ".join("?" if extent is None else str(extent) for extent in extents)
    return f"{DALIDataType(dtype)._native_name()}[{shape}] {printable(layout)}".rstrip()


def call(
    operator: str,
    inputs: Sequence[Any],
    arguments: Mapping[str, Any],
    draws_like: DataNode | None = None,
) -> list[DataNode]:
    """Adds one operator to the graph. Inputs that are not nodes become constants."""
    origin = calling_line()
    is_source = operator in ("constant", "external_source") or "readers." in operator
    if scopes.conditionals and not is_source:
        arguments = {**arguments, "_when": scopes.conditionals[-1].branch}
    converted: dict[str, _native.DataNode | _native.Tensor | bytes | list[bytes]] = {}
    nodes = []
    part = ""
    try:
        for number, value in enumerate(inputs):
            part = f"input {number}"
            if not isinstance(value, DataNode):
                value = constant(value, dtype=_values.input_dtype(operator, number, value))
            nodes.append(value)
        for name, value in arguments.items():
            part = f"argument '{name}'"
            if isinstance(value, DataNode):
                converted[name] = value._node
            elif value is not None and value is not DALIDataType.NO_TYPE:
                converted[name] = _values.as_argument(value)
    except ArgumentError as error:
        raise ArgumentError(f"{operator.lstrip('_')} ({origin}): {part}: {error}") from None

    outputs = _native.call(
        operator,
        [node._node for node in nodes],
        converted,
        os.fsencode(origin),
        None if draws_like is None else draws_like._node,
    )
    upstream = [*nodes, *(value for value in arguments.values() if isinstance(value, DataNode))]
    sources = frozenset().union(*(node._sources for node in upstream))
    results = [DataNode(output, sources) for output in outputs]
    if scopes.pipelines:
        scopes.pipelines[-1]._nodes.append(results[0])
    return results


def call_on_each(operator: str, inputs: Sequence[Any], arguments: Mapping[str, Any]) -> Any:
    """Like `call`, but a list of nodes as an input gives a list for each output.

    The calls for one list draw the same random numbers, which keeps an image and its mask aligned.
    """
    lists = [value for value in inputs if _is_list_of_inputs(value)]
    if not lists:
        outputs = call(operator, inputs, arguments)
        return outputs[0] if len(outputs) == 1 else outputs
    lengths = [len(value) for value in lists]
    if len(set(lengths) - {1}) > 1:
        raise ArgumentError(
            f"{operator} ({calling_line()}): the lists of inputs have the lengths {lengths}; give "
            "lists of one length"
        )
    calls: list[list[DataNode]] = []
    for index in range(max(lengths)):
        chosen = [v[index % len(v)] if _is_list_of_inputs(v) else v for v in inputs]
        calls.append(call(operator, chosen, arguments, calls[0][0] if calls else None))
    by_output = [list(nodes) for nodes in zip(*calls, strict=True)]
    return by_output[0] if len(by_output) == 1 else by_output


def constant(value: Any, **arguments: Any) -> DataNode:
    numbers = _values.as_numbers(value)
    if arguments.get("dtype") is None:
        arguments["dtype"] = _values.constant_dtype(value)
    return call("constant", [], {"value": numbers, **arguments})[0]


def as_node(value: Any) -> DataNode:
    return value if isinstance(value, DataNode) else constant(value)


def _is_list_of_inputs(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(isinstance(item, DataNode) for item in value)
