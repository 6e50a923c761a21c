"""Loads plugins, puts their operators into `fn`, `ops` and `eager`, and remembers them."""

from __future__ import annotations

import keyword
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from . import _dali_names, _native, _operator_classes, _operator_functions, fn
from ._errors import ArgumentError
from ._namespaces import Namespace

_Member = tuple[Namespace, str, Callable[..., Any]]

_lock = threading.RLock()
#: For each plugin's whole path, whether its symbols are global.
_loaded: dict[str, bool] = {}


def loaded() -> list[tuple[str, bool]]:
    """What `load_all` needs to give another process the plugins of this one."""
    return list(_loaded.items())


def load_all(plugins: Iterable[tuple[str, bool]]) -> None:
    for path, global_symbols in plugins:
        load(path, global_symbols)


def load(path: str, global_symbols: bool) -> None:
    with _lock:
        offered = _native.open_plugin(os.fsencode(path), global_symbols)
        known = _operator_functions.public_schemas()  # Before the registry has the new ones.
        schemas = [schema for schema in offered if schema not in known]
        try:
            members = [member for schema in schemas for member in _members(schema)]
            _check_places(members)
        except ValueError as error:
            raise ArgumentError(f'cannot load the plugin "{path}": {error}') from None

        _native.load_plugin(os.fsencode(path))
        known += schemas
        for namespace, place, function in members:
            namespace.add(place, function)
        whole_path = os.path.realpath(path)
        _loaded[whole_path] = global_symbols or _loaded.get(whole_path, False)


def _members(schema: _native.OperatorSchema) -> Iterator[_Member]:
    from . import eager, ops  # They are slow to import, and every worker imports this module.

    name = schema["name"]
    parameters = [argument["name"] for argument in schema["arguments"]]
    for word in [*name.split("."), *parameters, *dict(schema["inputs"])]:
        if not word.isidentifier() or keyword.iskeyword(word):
            raise ValueError(
                f"its operator '{name}' uses {word!r}, which is no name in Python; rename it"
            )

    function = _operator_functions.graph_function(schema)
    yield fn._namespace, name, function
    yield ops._namespace, _dali_names.class_path(name), _operator_classes.make(name, function)
    if schema["is_stateless"]:
        yield eager._namespace, name, _operator_functions.eager_function(schema)


def _check_places(members: list[_Member]) -> None:
    """Python has names that the registry lacks: older ones, and operators written in Python."""
    wanted = set()
    for namespace, place, _ in members:
        whole_name = f"{namespace.name}.{place}"
        if not namespace.has_room_for(place) or whole_name in wanted:
            raise ValueError(
                f"the name {whole_name} is taken; rename that operator, best within a group of "
                "your own"
            )
        wanted.add(whole_name)
