"""Makes a documented Python function from an operator's schema."""

from __future__ import annotations

import ast
import functools
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from . import _arithmetic, _eager_call, _graph, _native
from ._enums import DALIDataType, DALIImageType, DALIInterpType, NamedValue

_ENUMS: tuple[type[NamedValue], ...] = (DALIDataType, DALIImageType, DALIInterpType)
_SEED_DOC = "Replaces the pipeline's seed for this call. Calls with equal seeds draw equal numbers."


@functools.cache
def public_schemas() -> list[_native.OperatorSchema]:
    """Always the same list, which loading a plugin extends."""
    names = [name for name in _native.operator_names() if not name.startswith("_")]
    return [_native.describe_operator(name) for name in names]


def graph_function(schema: _native.OperatorSchema) -> Callable[..., Any]:
    def function(*inputs: Any, **arguments: Any) -> Any:
        return _graph.call_on_each(schema["name"], inputs, arguments)

    return _described(function, schema, ["name", "device"])


def eager_function(schema: _native.OperatorSchema) -> Callable[..., Any]:
    has_layout = any(argument["name"] == "layout" for argument in schema["arguments"])

    def function(*inputs: Any, out: Any = None, **arguments: Any) -> Any:
        layout = None if has_layout else arguments.pop("layout", None)
        return _eager_call.run(schema["name"], inputs, arguments, layout, out)

    return _described(function, schema, ["out"] if has_layout else ["layout", "out"])


def eager_arithmetic(operation: str, doc: str) -> Callable[..., Any]:
    def function(
        *operands: Any, device: str | None = None, layout: str | None = None, out: Any = None
    ) -> Any:
        inputs, arguments = _arithmetic.prepare_call(operation, operands)
        return _eager_call.run("_arithmetic", inputs, arguments | {"device": device}, layout, out)

    function.__doc__ = doc
    return function


def _described(
    function: Callable[..., Any], schema: _native.OperatorSchema, common: list[str]
) -> Callable[..., Any]:
    function.__doc__ = _docstring(schema)
    function.__signature__ = _signature(schema, common)  # type: ignore[attr-defined]
    return function


def _members(argument: _native.ArgumentSchema) -> dict[str, NamedValue]:
    """The values of `stoker.types` that an argument takes, by their native names."""
    for enum in _ENUMS:
        members = {member._native_name(): member for member in enum if member >= 0}
        if sorted(members) == sorted(argument["choices"]):
            return members
    return {}


def _default(argument: _native.ArgumentSchema) -> Any:
    if not argument["default"]:
        return inspect.Parameter.empty
    if argument["kind"] == "str" and argument["default"].startswith('"'):
        return argument["default"][1:-1]  # Nothing in it is escaped.
    try:
        value = ast.literal_eval(argument["default"])
    except (ValueError, SyntaxError):  # Infinity and NaN have no literals.
        is_number = argument["kind"] == "float" and not argument["is_list"]
        return float(argument["default"]) if is_number else argument["default"]
    return _members(argument).get(value, value) if isinstance(value, str) else value


def _type_name(argument: _native.ArgumentSchema) -> str:
    name = argument["kind"]
    if members := _members(argument):
        name = type(next(iter(members.values()))).__name__
    elif name == "enum":
        name = " | ".join(f'"{choice}"' for choice in argument["choices"])
    if argument["is_list"]:
        name = f"{name} or list of {name}"
    return f"{name}, or a node" if argument["is_per_sample"] else name


def _signature(schema: _native.OperatorSchema, common: list[str]) -> inspect.Signature:
    parameter = inspect.Parameter
    parameters = [
        parameter(
            name,
            parameter.POSITIONAL_ONLY,
            default=parameter.empty if index < schema["min_inputs"] else None,
        )
        for index, (name, _) in enumerate(schema["inputs"])
    ]
    keywords = {argument["name"]: _default(argument) for argument in schema["arguments"]}
    keywords.update(dict.fromkeys(["seed", *common] if schema["is_random"] else common))
    # An input may have the name of an argument that it replaces.
    parameters = [p.replace(name=f"{p.name}_") if p.name in keywords else p for p in parameters]
    if schema["max_inputs"] > len(parameters):
        parameters.append(parameter("more", parameter.VAR_POSITIONAL))
    parameters += [parameter(k, parameter.KEYWORD_ONLY, default=v) for k, v in keywords.items()]
    return inspect.Signature([*parameters, parameter("hints", parameter.VAR_KEYWORD)])


def _section(title: str, entries: list[tuple[str, str]]) -> list[str]:
    lines = [
        textwrap.fill(f"{name}: {doc}", 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for name, doc in entries
    ]
    return ["\n".join([f"{title}:", *lines])] if lines else []


def _docstring(schema: _native.OperatorSchema) -> str:
    arguments = [(f"{a['name']} ({_type_name(a)})", a["doc"]) for a in schema["arguments"]]
    if schema["is_random"]:
        arguments.append(("seed (int)", _SEED_DOC))
    parts = [textwrap.fill(paragraph, 96) for paragraph in schema["doc"].split("\n\n")]
    parts += _section("Inputs", schema["inputs"])
    parts += _section("Args", arguments)
    parts += _section("Returns", schema["outputs"])
    if schema["hints"]:
        parts.append(textwrap.fill(f"Accepted and ignored: {', '.join(schema['hints'])}.", 96))
    return "\n\n".join(parts)
