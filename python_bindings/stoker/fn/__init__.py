"""The operators, as functions that add nodes to a graph.

They are generated from the C++ schemas: `help(fn.resize)` describes one. A list of nodes in place
of an input applies the operator to each, with the same random numbers, and returns a list.
"""

from typing import Any as _Any

from .. import (
    _absent,
    _dali_names,
    _external_source,
    _mix,
    _namespaces,
    _operator_functions,
    _tfrecord_reader,
)
from .._parquet import reader as _parquet
from .._workers import dataset as _dataset
from .._workers import python_function as _python_function

_namespace = _namespaces.Namespace(__name__, lambda path: _absent.explain(f"fn.{path}"))
for _schema in _operator_functions.public_schemas():
    _namespace.add(_schema["name"], _operator_functions.graph_function(_schema))

_namespace.add("readers.dataset", _dataset.dataset)
_namespace.add("readers.mix", _mix.mix)
_namespace.add("readers.tfrecord", _tfrecord_reader.tfrecord)
_namespace.add("readers.parquet", _parquet.parquet)
_namespace.add("python_function", _python_function.python_function)
_namespace.add("external_source", _external_source.external_source)

for _old, _current in _dali_names.OLD_NAMES.items():
    _namespace.alias(_old, _current)
# So that an operator which is missing can be told from the others of its group.
for _path in _dali_names.OPERATORS:
    _namespace.make_place(_path)


def __getattr__(name: str) -> _Any:
    raise _namespace.missing(name)
