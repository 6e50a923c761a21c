"""The operators, as functions that add nodes to a graph.

They are generated from the C++ schemas: `help(fn.resize)` describes one. A list of nodes in place
of an input applies the operator to each, with the same random numbers, and returns a list.
"""

import importlib as _importlib
from functools import partial as _partial
from typing import Any as _Any

from .. import _absent, _dali_names, _namespaces, _native, _operator_functions

# Those that are written in Python, with the modules that have them.
_IN_PYTHON = {
    "readers.dataset": "_workers.dataset",
    "readers.mix": "_mix",
    "readers.tfrecord": "_tfrecord_reader",
    "readers.parquet": "_parquet.reader",
    "python_function": "_workers.python_function",
    "external_source": "_external_source",
}


def _from_schema(path: str) -> _Any:
    return _operator_functions.graph_function(_native.describe_operator(path))


def _from_python(path: str) -> _Any:
    module = _importlib.import_module(f"..{_IN_PYTHON[path]}", __name__)
    return getattr(module, path.rpartition(".")[2])


_namespace = _namespaces.Namespace(__name__, lambda path: _absent.explain(f"fn.{path}"))
for _path in _native.operator_names():
    if not _path.startswith("_"):
        _namespace.add_lazily(_path, _partial(_from_schema, _path))
for _path in _IN_PYTHON:
    _namespace.add_lazily(_path, _partial(_from_python, _path))

for _old, _current in _dali_names.OLD_NAMES.items():
    _namespace.alias(_old, _current)
# So that an operator which is missing can be told from the others of its group.
for _path in _dali_names.OPERATORS:
    _namespace.make_place(_path)
